// A tag that is not known is skipped, and so is a section that names no block of its part.
#include "read/trace.h"

#include "base/text.h"
#include "read/context.h"

#include <stdlib.h>

bool etf_take_section(etf_text *sections, etf_section *section) {
  etf_footer_section stored;
  if (sections->size_bytes < sizeof stored)
    return false;
  memcpy(&stored, sections->data, sizeof stored);
  if (stored.payload_bytes > sections->size_bytes - sizeof stored)
    return false;
  *section = (etf_section){
      stored.tag, stored.block, {sections->data + sizeof stored, stored.payload_bytes}};
  *sections = etf_text_from(*sections, sizeof stored + stored.payload_bytes);
  return true;
}

// Fields that the payload lacks are zero.
static void read_payload(const etf_section *section, void *to, size_t size_bytes) {
  memset(to, 0, size_bytes);
  memcpy(to, section->payload.data, ETF_MIN(size_bytes, section->payload.size_bytes));
}

bool etf_read_block_section(etf_block_sections sections, uint32_t tag, void *to,
                            size_t size_bytes) {
  for (const etf_block_section *one = sections.next; one != sections.end; one++)
    if (one->tag == tag) {
      read_payload(&(etf_section){.payload = one->payload}, to, size_bytes);
      return true;
    }
  return false;
}

static void add_gaps(etf_gaps *gaps, const etf_section *section) {
  if (section->tag == ETF_TAG_MEMBER) {
    etf_member_tag member;
    read_payload(section, &member, sizeof member);
    gaps->unsaved_tracers += member.is_cut_short;
  } else if (section->tag == ETF_TAG_DRAIN) {
    etf_drain_tag drain;
    read_payload(section, &drain, sizeof drain);
    gaps->unclosed_drains += drain.state == ETF_DRAIN_OPEN;
  } else if (section->tag == ETF_TAG_GAPS) {
    etf_gaps more;
    read_payload(section, &more, sizeof more);
    gaps->damaged_dumps += more.damaged_dumps;
    gaps->unclosed_drains += more.unclosed_drains;
    gaps->torn_batches += more.torn_batches;
    gaps->missing_files += more.missing_files;
    gaps->unsaved_tracers += more.unsaved_tracers;
    gaps->uncounted_dumps += more.uncounted_dumps;
  }
}

static void add_peak_memory(etf_trace *trace, const etf_section *section) {
  etf_peak_memory_tag peak;
  read_payload(section, &peak, sizeof peak);
  if (peak.kib[ETF_AFTER_RUNNING] >= trace->peak_memory.kib[ETF_AFTER_RUNNING])
    trace->peak_memory = peak;
}

static void add_peaks(etf_trace *trace, const etf_section *section) {
  etf_peaks_tag peaks;
  read_payload(section, &peaks, sizeof peaks);
  size_t i = 0;
  while (i < trace->peaks_count && trace->peaks[i].threads != peaks.threads)
    i++;
  if (i == ETF_MAX_PEAKS)
    return;
  const double rate = peaks.mflop_per_s, earlier = trace->peaks[i].mflop_per_s;
  trace->lacks_some_peaks |= earlier > 0 && (rate > 1.5 * earlier || earlier > 1.5 * rate);
  if (rate <= earlier)
    return;
  trace->peaks[i] = peaks;
  trace->peaks_count += i == trace->peaks_count;
}

// The blocks that one footer's part covers, counted in the dump.
typedef struct batch {
  etf_text sections;
  size_t first_block, block_count;
} batch;

static uint32_t earlier_bytes_of(etf_text sections) {
  etf_drain_tag drain = {0};
  for (etf_section section; etf_take_section(&sections, &section);)
    if (section.tag == ETF_TAG_DRAIN)
      read_payload(&section, &drain, sizeof drain);
  return drain.earlier_bytes;
}

// Steps to the batch that a drained file had before this one.
static bool step_back(const etf_dump *dump, batch *at) {
  // The file's size counts its prefix. Each footer lies before the last, so the walk ends.
  const size_t end = (size_t)earlier_bytes_of(at->sections) - 4;
  etf_footer_end last;
  etf_footer_part part;
  if (end < sizeof last || end >= (size_t)((const uint8_t *)at->sections.data - dump->data))
    return false;
  memcpy(&last, dump->data + end - sizeof last, sizeof last);
  if (last.magic != ETF_FOOTER_MAGIC || last.footer_bytes > end ||
      last.footer_bytes < sizeof part + sizeof last)
    return false;
  memcpy(&part, dump->data + end - last.footer_bytes, sizeof part);
  if (part.section_bytes > last.footer_bytes - sizeof part - sizeof last ||
      part.facts.block_count > at->first_block)
    return false;
  *at = (batch){
      {(const char *)dump->data + end - sizeof last - part.section_bytes, part.section_bytes},
      at->first_block - part.facts.block_count,
      part.facts.block_count};
  return true;
}

// Batches may come from different processes, each with a context of its own.
static bool add_batch(etf_trace *trace, batch from) {
  for (etf_section section; etf_take_section(&from.sections, &section);) {
    if (section.tag == ETF_TAG_CONTEXT && section.payload.size_bytes <= ETF_MAX_CONTEXT_BYTES)
      etf_context_add(trace, section.payload);
    const etf_block_section found = {trace->info.block_count + from.first_block + section.block,
                                     section.tag, section.payload};
    const size_t count = trace->block_sections.count;
    const bool is_in_order = !count || trace->block_sections.items[count - 1].block <= found.block;
    if (section.block < from.block_count && is_in_order &&
        !ETF_APPEND(trace->block_sections, found))
      return false;
  }
  return true;
}

etf_status etf_trace_add_sections(etf_trace *trace, const etf_part *part, etf_error *error) {
  const etf_dump *dump = &trace->dumps.items[part->dump];
  const size_t blocks_left = dump->blocks.count - part->first_in_dump;
  batch at = {part->sections, part->first_in_dump, ETF_MIN(part->facts.block_count, blocks_left)};
  bool is_drained = false, has_peaks = false;
  etf_section section;
  for (etf_text sections = part->sections; etf_take_section(&sections, &section);) {
    add_gaps(&trace->gaps, &section);
    if (section.tag == ETF_TAG_PEAK_MEMORY)
      add_peak_memory(trace, &section);
    if (section.tag == ETF_TAG_PEAKS)
      add_peaks(trace, &section);
    has_peaks |= section.tag == ETF_TAG_PEAKS;
    is_drained |= section.tag == ETF_TAG_DRAIN && !part->thread;
  }
  trace->lacks_some_peaks |= !has_peaks;
  if (is_drained)
    at.first_block = dump->blocks.count - at.block_count;
  ETF_ARRAY(batch) batches = {0};
  bool ok;
  do
    ok = ETF_APPEND(batches, at);
  while (ok && is_drained && step_back(dump, &at));
  while (ok && batches.count)
    ok = add_batch(trace, batches.items[--batches.count]);
  free(batches.items);
  return ok ? ETF_OK : ETF_NO_MEMORY(error);
}
