// What a trace owns, and finding its blocks.
#include "read/trace.h"

#include <stdlib.h>

etf_status etf_trace_keep(etf_trace *trace, uint8_t *data, size_t size_bytes, etf_error *error) {
  if (ETF_APPEND(trace->inputs, (etf_input){data, size_bytes, false}))
    return ETF_OK;
  free(data);
  return ETF_NO_MEMORY(error);
}

void etf_trace_close(etf_trace *trace) {
  if (!trace)
    return;
  for (size_t i = 0; i < trace->inputs.count; i++)
    etf_input_close(&trace->inputs.items[i]);
  free(trace->inputs.items);
  free(trace->dumps.items);
  free(trace->parts.items);
  free(trace->block_sections.items);
  free(trace->recording_ends.items);
  free(trace->unfinished.items);
  free(trace);
}

const etf_trace_info *etf_trace_describe(const etf_trace *trace) {
  return &trace->info;
}

bool etf_trace_block(const etf_trace *trace, size_t index, etf_block *block) {
  if (index >= trace->info.block_count)
    return false;
  // The last part that starts at or before the block: empty ones come before it.
  size_t low = 0, high = trace->parts.count;
  while (high - low > 1) {
    size_t middle = low + (high - low) / 2;
    if (trace->parts.items[middle].first_block <= index)
      low = middle;
    else
      high = middle;
  }
  const etf_part *part = &trace->parts.items[low];
  etf_dump_block(&trace->dumps.items[part->dump], part->first_in_dump + index - part->first_block,
                 block);
  block->has_footer = part->has_footer;
  block->thread = part->thread;
  block->thread_name = part->thread_name;
  block->tick_hz = part->facts.tick_hz;
  block->clock_bits = part->facts.clock_bits;
  return true;
}

bool etf_trace_has_gaps(const etf_trace *trace) {
  const etf_gaps *gaps = &trace->gaps;
  return gaps->damaged_dumps || gaps->unclosed_drains || gaps->torn_batches ||
         gaps->missing_files || gaps->unsaved_tracers;
}

etf_block_sections etf_trace_sections(const etf_trace *trace, size_t block) {
  const etf_block_section *all = trace->block_sections.items;
  const size_t count = trace->block_sections.count;
  size_t first = 0;
  for (size_t high = count; first < high;) {
    const size_t middle = first + (high - first) / 2;
    if (all[middle].block < block)
      first = middle + 1;
    else
      high = middle;
  }
  size_t end = first;
  while (end < count && all[end].block == block)
    end++;
  return count ? (etf_block_sections){all + first, all + end} : (etf_block_sections){0};
}
