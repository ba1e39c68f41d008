// Reads etfast's footer. A dump without one, or with a later version of it, reads all the same.
#include "read/trace.h"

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
  uint64_t sums[sizeof(etf_losses) / 8], counts[sizeof(etf_losses) / 8];
  memcpy(sums, &trace->info.losses, sizeof sums);
  memcpy(counts, &part.facts.losses, sizeof counts);
  for (size_t i = 0; i < ETF_COUNT_OF(sums); i++)
    sums[i] += counts[i];
  memcpy(&trace->info.losses, sums, sizeof sums);
  part.dump = trace->dumps.count - 1;
  part.first_block = trace->info.block_count + part.first_in_dump;
  trace->info.thread_count = ETF_MAX(trace->info.thread_count, part.thread + 1);
  return ETF_APPEND(trace->parts, part) ? ETF_OK : ETF_NO_MEMORY(error);
}

static etf_status read_parts(etf_trace *trace, const etf_dump *dump, etf_footer_end end,
                             etf_error *error) {
  uint32_t at = dump->size_bytes - end.footer_bytes,
           limit = dump->size_bytes - (uint32_t)sizeof end;
  size_t first_in_dump = 0, longest_thread_name = 0;
  for (size_t thread = 0; thread < end.part_count; thread++) {
    etf_footer_part stored;
    if (limit - at < sizeof stored)
      return ETF_ERROR_FORMAT;
    memcpy(&stored, dump->data + at, sizeof stored);
    uint32_t names_end = at - stored.names_back;
    etf_part part = {.first_in_dump = first_in_dump,
                     .thread = thread,
                     .has_footer = true,
                     .facts = stored.facts};
    if (stored.names_back > at ||
        !read_name(dump, names_end, stored.facts.thread_name, &part.thread_name))
      return ETF_ERROR_FORMAT;
    if (stored.facts.open_span_count > ETF_MAX_OPEN_SPANS)
      return ETF_ERROR_FORMAT;
    longest_thread_name = ETF_MAX(longest_thread_name, part.thread_name.size_bytes);
    at += (uint32_t)sizeof stored;
    for (uint32_t i = 0; i < stored.facts.open_span_count;
         i++, at += (uint32_t)sizeof(etf_open_span)) {
      etf_open_span open;
      etf_text name;
      if (limit - at < sizeof open)
        return ETF_ERROR_FORMAT;
      memcpy(&open, dump->data + at, sizeof open);
      if (!read_name(dump, names_end, open.name, &name))
        return ETF_ERROR_FORMAT;
      trace->budget.text_bytes -= (int64_t)name.size_bytes;
      if (!ETF_APPEND(trace->unfinished,
                      (etf_unfinished_span){name, open.chain, (int32_t)open.instruction, thread}))
        return ETF_NO_MEMORY(error);
    }
    if (add_part(trace, part, error) != ETF_OK)
      return ETF_ERROR_MEMORY;
    // The last part has all blocks that are left, which lets a drained file grow.
    first_in_dump += ETF_MIN(stored.facts.block_count, dump->blocks.count - first_in_dump);
  }
  trace->budget.text_bytes -=
      (int64_t)(longest_thread_name * (dump->event_count + dump->blocks.count + end.part_count));
  return trace->budget.text_bytes >= 0
             ? ETF_OK
             : ETF_FAIL(error, ETF_ERROR_TOO_LARGE,
                        "its footer repeats far more text than a file of this size holds");
}

static etf_status read_footer(etf_trace *trace, const etf_dump *dump, etf_error *error) {
  etf_footer_end end = {0};
  if (dump->size_bytes >= sizeof end)
    memcpy(&end, dump->data + dump->size_bytes - sizeof end, sizeof end);
  if (end.magic != ETF_FOOTER_MAGIC || end.version != ETF_FOOTER_VERSION) {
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
