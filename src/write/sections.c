// The writer knows no tag: it copies each payload as it is.
#include "write/sections.h"

#include "format/etdump.h"

#if ETF_HAS_OS
static const etf_record *preamble_record(const etf_view *view, uint32_t at) {
  return (const etf_record *)(view->log + ETF_PREAMBLE_BEGIN + at);
}

uint32_t etf_whole_part_section_bytes(const etf_view *view) {
  uint32_t total = 0;
  for (size_t i = 0; i < ETF_COUNT_OF(view->extra_records); i++)
    if (view->extra_records[i])
      total += ETF_SECTION_BYTES(etf_record_bytes((const etf_record *)view->extra_records[i]));
  for (uint32_t at = 0, size_bytes; at < etf_preamble_bytes(&view->header); at += size_bytes) {
    size_bytes = etf_record_bytes(preamble_record(view, at));
    total += ETF_SECTION_BYTES(size_bytes);
  }
  return total;
}

uint32_t etf_section_bytes(const etf_view *view) {
#else
const char etf_sections_anchor = 0;

uint32_t etf_board_section_bytes(const etf_view *view) {
#endif
  uint32_t total = etf_whole_part_section_bytes(view);
  if (view->header.version == 1)
    return total;
  etf_walk walk;
  etf_walk_begin(&walk, &view->header, view->log);
  for (const etf_block_record *block; (block = etf_walk_block(&walk));)
    total += block->section_bytes;
  return total;
}

// Returns the section's size.
static uint32_t put_section(etf_output *out, const etf_record *record, uint32_t block) {
  const etf_tagged_record *tagged = (const etf_tagged_record *)record;
  const etf_footer_section section = {
      tagged->tag, etf_record_bytes(record) - (uint32_t)sizeof *tagged, block, 0};
  etf_put_words(out, &section, sizeof section);
  etf_put_words(out, tagged + 1, section.payload_bytes);
  return ETF_SECTION_BYTES(etf_record_bytes(record));
}

void etf_put_sections(etf_output *out, const etf_view *view) {
#if ETF_HAS_OS
  for (uint32_t at = 0; at < etf_preamble_bytes(&view->header);
       at += etf_record_bytes(preamble_record(view, at)))
    put_section(out, preamble_record(view, at), ETF_WHOLE_PART);
#endif
  etf_walk walk;
  etf_walk_begin(&walk, &view->header, view->log);
  for (const etf_block_record *block; (block = etf_walk_block(&walk));) {
    uint32_t bytes_left = block->section_bytes;
    for (const etf_record *record; bytes_left && (record = etf_walk_record(&walk));)
      if (etf_record_kind(record) == ETF_RECORD_TAGGED)
        bytes_left -= put_section(out, record, walk.blocks_seen - 1);
  }
#if ETF_HAS_OS
  for (size_t i = 0; i < ETF_COUNT_OF(view->extra_records); i++)
    if (view->extra_records[i])
      put_section(out, (const etf_record *)view->extra_records[i], ETF_WHOLE_PART);
#endif
}
