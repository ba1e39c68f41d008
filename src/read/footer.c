// Reads etfast's footer. A dump without one, or with a later version of it, reads all the same.
#include "read/trace.h"

#include "base/text.h"

static bool read_name(const etf_dump *dump, uint32_t names_end, uint32_t id, etf_text *name) {
  *name = (etf_text){0};
  if (!id)
    return true;
  if (id > names_end || id < 4)
    return false;
  uint32_t length = etf_load32(dump->data + names_end - id);
  *name = (etf_text){(const char *)dump->data + names_end - id + 4, length};
  return length < id - 4 && length <= ETF_MAX_NAME_BYTES;
}

static etf_status add_part(etf_trace *trace, etf_part part, etf_error *error) {
  etf_losses_add(&trace->info.losses, &part.facts.losses);
  trace->gaps.uncounted_dumps += !part.has_footer;
  part.dump = trace->dumps.count - 1;
  part.first_block = trace->info.block_count + part.first_in_dump;
  trace->info.thread_count = ETF_MAX(trace->info.thread_count, part.thread + 1);
  return ETF_APPEND(trace->parts, part) ? etf_trace_add_sections(trace, &part, error)
                                        : ETF_NO_MEMORY(error);
}

static bool sections_are_whole(etf_text sections) {
  etf_section section;
  while (etf_take_section(&sections, &section)) {
  }
  return !sections.size_bytes;
}

typedef struct footer_reader {
  etf_trace *trace;
  const etf_dump *dump;
  uint32_t version, at, limit;
  etf_error *error;
} footer_reader;

// The footer's next bytes, or null if it has fewer.
static const uint8_t *take(footer_reader *reader, size_t size_bytes) {
  if (reader->limit - reader->at < size_bytes)
    return NULL;
  reader->at += (uint32_t)size_bytes;
  return reader->dump->data + reader->at - size_bytes;
}

static etf_status read_open_span(footer_reader *reader, uint32_t names_end, size_t thread) {
  etf_open_span open;
  const uint8_t *stored = take(reader, sizeof open);
  if (!stored)
    return ETF_ERROR_FORMAT;
  memcpy(&open, stored, sizeof open);
  etf_unfinished_span span = {
      .chain = open.chain, .instruction = (int32_t)open.instruction, .thread = thread};
  if (!read_name(reader->dump, names_end, open.name, &span.name))
    return ETF_ERROR_FORMAT;
  reader->trace->budget.text_bytes -= (int64_t)span.name.size_bytes;
  return ETF_APPEND(reader->trace->unfinished, span) ? ETF_OK : ETF_NO_MEMORY(reader->error);
}

static etf_status read_part(footer_reader *reader, etf_part *part) {
  etf_footer_part stored;
  const uint32_t at = reader->at;
  if (!take(reader, sizeof stored))
    return ETF_ERROR_FORMAT;
  memcpy(&stored, reader->dump->data + at, sizeof stored);
  part->facts = stored.facts;
  const uint32_t names_end = at - stored.names_back;
  if (stored.names_back > at || stored.facts.open_span_count > ETF_MAX_OPEN_SPANS ||
      !read_name(reader->dump, names_end, stored.facts.thread_name, &part->thread_name))
    return ETF_ERROR_FORMAT;
  for (uint32_t i = 0; i < stored.facts.open_span_count; i++) {
    etf_status status = read_open_span(reader, names_end, part->thread);
    if (status != ETF_OK)
      return status;
  }
  const size_t section_bytes = reader->version == 1 ? 0 : stored.section_bytes;
  part->sections = (etf_text){(const char *)take(reader, section_bytes), section_bytes};
  return part->sections.data && sections_are_whole(part->sections) ? ETF_OK : ETF_ERROR_FORMAT;
}

static etf_status read_parts(etf_trace *trace, const etf_dump *dump, etf_footer_end end,
                             etf_error *error) {
  footer_reader reader = {trace,
                          dump,
                          end.version,
                          dump->size_bytes - end.footer_bytes,
                          dump->size_bytes - (uint32_t)sizeof end,
                          error};
  size_t first_in_dump = 0, longest_thread_name = 0;
  for (size_t thread = 0; thread < end.part_count; thread++) {
    etf_part part = {.first_in_dump = first_in_dump, .thread = thread, .has_footer = true};
    etf_status status = read_part(&reader, &part);
    if (status != ETF_OK || (status = add_part(trace, part, error)) != ETF_OK)
      return status;
    longest_thread_name = ETF_MAX(longest_thread_name, part.thread_name.size_bytes);
    // The last part has all blocks that are left, which lets a drained file grow.
    first_in_dump += ETF_MIN(part.facts.block_count, dump->blocks.count - first_in_dump);
  }
  trace->budget.text_bytes -=
      (int64_t)(longest_thread_name * (dump->event_count + dump->blocks.count + end.part_count));
  if (trace->budget.text_bytes < 0)
    return ETF_FAIL(error, ETF_ERROR_TOO_LARGE,
                    "its footer repeats far more text than a file of this size holds");
  return ETF_OK;
}

static etf_status read_footer(etf_trace *trace, const etf_dump *dump, etf_error *error) {
  etf_footer_end end = {0};
  if (dump->size_bytes >= sizeof end)
    memcpy(&end, dump->data + dump->size_bytes - sizeof end, sizeof end);
  if (end.magic != ETF_FOOTER_MAGIC || !etf_is_known_footer(end.version)) {
    trace->has_newer_footer |= end.magic == ETF_FOOTER_MAGIC;
    return add_part(trace, (etf_part){0}, error);
  }
  bool plausible =
      end.part_count && end.footer_bytes >= sizeof end && end.footer_bytes <= dump->size_bytes;
  etf_status status = plausible ? read_parts(trace, dump, end, error) : ETF_ERROR_FORMAT;
  return status == ETF_ERROR_FORMAT
             ? ETF_FAIL(error, status, "damaged: its footer points outside the dump")
             : status;
}

etf_status etf_trace_add_dump(etf_trace *trace, const etf_dump *dump, etf_error *error) {
  if (!ETF_APPEND(trace->dumps, *dump))
    return ETF_NO_MEMORY(error);
  etf_status status = read_footer(trace, dump, error);
  trace->info.dump_count++;
  trace->info.block_count += dump->blocks.count;
  trace->info.event_count += dump->event_count;
  trace->info.unfinished = trace->unfinished.items;
  trace->info.unfinished_count = trace->unfinished.count;
  return status;
}
