// Replays the events into a recorder for each thread, and lets the one writer do the rest.
#include "events/rewrite.h"

#include "os/system.h"
#include "read/trace.h"
#include "record/log.h"
#include "record/names.h"
#include "record/tagged.h"
#include "write/dump.h"

#include <etfast/control.h>
#include <etfast/host.h>

#include <errno.h>
#include <stdlib.h>

enum { MAX_THREADS = 4096, BATCH_BYTES = 16 << 20 };

typedef struct replayer {
  etf_rewrite *rewrite;
  const etf_stream *stream; // Either this,
  etf_drain *drain;         // or this.
  size_t next_part;
  etf_text context;
  etf_peak_memory_tag peak_memory;
  const etf_peaks_tag *peaks;
  size_t peaks_count;
  ETF_ARRAY(etf_recorder *) recorders; // One for each stretch of blocks from one thread.
  etf_recorder *recorder;
  etf_block last_block;
  etf_printer mended;
  bool failed;
} replayer;

static uint32_t intern(replayer *r, etf_text name) {
  if (!name.data)
    return 0;
  if (r->rewrite->for_inspector && !etf_text_is_utf8(name)) {
    r->mended.bytes.count = 0;
    while (name.size_bytes) {
      const char *from = name.data;
      if (etf_text_take_character(&name) == ETF_NOT_UTF8)
        etf_print(&r->mended, "\xef\xbf\xbd");
      else
        etf_print_bytes(&r->mended, from, (size_t)(name.data - from));
    }
    if (r->mended.error)
      return ETF_LOST_NAME_ID;
    name = etf_printed(&r->mended);
  }
  return etf_names_intern_bytes(r->recorder, name.data, name.size_bytes);
}

static void replay_span(replayer *r, const etf_event *event) {
  uint32_t name = intern(r, event->name);
  if (event->kind == ETF_EVENT_SPAN && !event->metadata.size_bytes) {
    etf_detail_append(r->recorder, name, event->chain, (uint32_t)event->instruction,
                      event->start_ticks, event->end_ticks);
    return;
  }
  uint32_t id_name = intern(r, event->delegate_name);
  etf_delegate_record *record =
      event->metadata.size_bytes > ETF_MAX_RECORD_BYTES
          ? NULL
          : etf_log_reserve_delegate(r->recorder, ETF_RECORD_DELEGATE | ETF_HEAD_SUPPLIED,
                                     event->metadata.data, (uint32_t)event->metadata.size_bytes);
  r->failed |= !record;
  if (!record)
    return;
  record->span = (etf_span_record){record->span.head,  name,
                                   event->chain,       (uint32_t)event->instruction,
                                   event->start_ticks, event->end_ticks};
  record->id = event->delegate_id;
  record->id_name = id_name;
  etf_log_commit_delegate(r->recorder, record->metadata_bytes);
}

static void store_scalar(const etf_stored_value *value, uint8_t *to) {
  const float narrow = (float)value->number;
  memcpy(to, value->kind == ETF_VALUE_DOUBLE ? (const void *)&value->number : &value->integer, 8);
  if (value->kind == ETF_VALUE_FLOAT)
    memcpy(to, &narrow, sizeof narrow);
}

static void replay_value(replayer *r, const etf_event *event) {
  const etf_stored_value *value = &event->value;
  uint64_t size_bytes = sizeof(etf_value_record) + (!etf_kind_has_tensors(value->kind) ? 8 : 0);
  etf_stored_tensor tensor;
  for (size_t i = 0; etf_value_tensor(value, i, &tensor); i++)
    size_bytes += ETF_TENSOR_RECORD_BYTES(tensor.rank);
  const etf_value_record fields = {
      ETF_HEAD(ETF_RECORD_VALUE, size_bytes),
      intern(r, event->name),
      event->chain,
      (uint32_t)event->instruction,
      event->delegate_id,
      intern(r, event->delegate_name),
      (uint8_t)value->tag,
      (uint8_t)value->kind,
      (uint8_t)(value->has_output_flag ? ETF_OUTPUT_FALSE + value->is_output : ETF_OUTPUT_ABSENT),
      0,
      (uint32_t)value->tensor_count};
  etf_value_record *record = size_bytes <= ETF_MAX_RECORD_BYTES
                                 ? etf_log_reserve(r->recorder, (uint32_t)size_bytes)
                                 : NULL;
  r->failed |= !record;
  if (!record)
    return;
  *record = fields;
  if (!etf_kind_has_tensors(value->kind))
    store_scalar(value, (uint8_t *)(record + 1));
  etf_tensor_record *stored = (etf_tensor_record *)(record + 1);
  for (size_t i = 0; etf_value_tensor(value, i, &tensor);
       i++, stored = (etf_tensor_record *)etf_next_tensor(stored)) {
    *stored = (etf_tensor_record){(uint32_t)tensor.dtype, tensor.rank, tensor.offset};
    memcpy(stored->dims, tensor.sizes, 8 * (size_t)tensor.rank);
    memcpy(stored->dims + tensor.rank, tensor.strides, 8 * (size_t)tensor.rank);
  }
  r->recorder->log->has_values = true;
  etf_log_commit(r->recorder, (uint32_t)size_bytes, etf_value_table_bytes(record));
}

static const char *terminated_name(replayer *r, etf_text name) {
  const uint32_t id = intern(r, name.data ? name : etf_text_of(""));
  // Not the log's own copy, since the log may move.
  r->mended.bytes.count = 0;
  etf_print(&r->mended, etf_name_at(r->recorder->log, id)->text);
  etf_print_bytes(&r->mended, "", 1);
  return r->mended.error ? "" : r->mended.bytes.items;
}

static void replay_sections(replayer *r, etf_block_sections sections) {
  for (const etf_block_section *one = sections.next; one != sections.end; one++)
    if (one->payload.size_bytes <= ETF_MAX_METADATA_BYTES)
      etf_log_add_tagged(r->recorder, one->tag, one->payload.data,
                         (uint32_t)one->payload.size_bytes);
}

static void replay_block(replayer *r, const etf_block *block, etf_block_sections sections) {
  etf_set_bundled_input_index(r->recorder, block->bundled_input_index);
  etf_block_begin(r->recorder, terminated_name(r, block->name), ETF_BLOCK_RUN);
  replay_sections(r, sections);
  etf_text name;
  for (uint32_t id = 1; etf_block_allocator(block, id, &name); id++)
    etf_allocator_add(r->recorder, terminated_name(r, name));
  etf_event event;
  for (size_t i = 0; etf_block_event(block, i, &event); i++) {
    etf_obstacle obstacle =
        r->rewrite->for_inspector ? etf_event_obstacle(&event) : ETF_OBSTACLE_NONE;
    if (obstacle && obstacle != ETF_OBSTACLE_NOT_UTF8)
      continue;
    if (event.kind == ETF_EVENT_ALLOCATION)
      etf_allocation_log(r->recorder, event.allocator_id, event.allocation_bytes);
    else if (event.kind == ETF_EVENT_VALUE)
      replay_value(r, &event);
    else if (event.kind != ETF_EVENT_UNKNOWN)
      replay_span(r, &event);
    else
      r->rewrite->left_out[ETF_OBSTACLE_UNKNOWN_EVENT]++;
  }
}

static etf_status add_recorder(replayer *r) {
  if (r->recorders.count == MAX_THREADS)
    return ETF_ERROR_TOO_LARGE;
  etf_recorder *recorder = calloc(1, sizeof *recorder);
  if (!recorder || !ETF_APPEND(r->recorders, recorder)) {
    free(recorder);
    return ETF_ERROR_MEMORY;
  }
  r->recorder = recorder;
  etf_status status =
      etf_recorder_open(recorder, &(etf_host_config){.clock_mode = ETF_CLOCK_EXACT});
  if (status == ETF_OK && r->context.data && r->context.size_bytes <= ETF_MAX_CONTEXT_BYTES)
    etf_log_add_to_preamble(recorder, ETF_TAG_CONTEXT, r->context.data,
                            (uint32_t)r->context.size_bytes);
  if (status == ETF_OK && r->peak_memory.kib[ETF_AFTER_LOADING])
    etf_log_add_to_preamble(recorder, ETF_TAG_PEAK_MEMORY, &r->peak_memory, sizeof r->peak_memory);
  for (size_t i = 0; status == ETF_OK && i < r->peaks_count; i++)
    etf_log_add_to_preamble(recorder, ETF_TAG_PEAKS, &r->peaks[i], sizeof r->peaks[i]);
  return status == ETF_OK ? etf_track_open_spans(recorder) : status;
}

// Blocks must be asked about in order.
static bool was_cut(replayer *r, const etf_trace *trace, const etf_runs *runs) {
  const etf_part *parts = trace->parts.items;
  while (r->next_part < trace->parts.count && parts[r->next_part].first_block <= runs->index)
    r->next_part++;
  const size_t end =
      r->next_part < trace->parts.count ? parts[r->next_part].first_block : trace->info.block_count;
  return parts[r->next_part - 1].facts.open_span_count && runs->index + 1 == end && runs->run < 0 &&
         !runs->is_load;
}

static etf_status choose_recorder(replayer *r, const etf_block *block) {
  if (r->drain && r->recorder->log->cursor >= BATCH_BYTES) {
    etf_view view;
    etf_view_take(r->recorder, &view);
    const etf_status status = etf_drain_take_all(r->drain, &view, false);
    etf_recorder_reset(r->recorder);
    return status;
  }
  const bool same_thread = block->thread == r->last_block.thread &&
                           etf_text_same(block->thread_name, r->last_block.thread_name);
  return same_thread || r->drain || !r->rewrite->block_count ? ETF_OK : add_recorder(r);
}

static etf_status take_over_facts(replayer *r, const etf_runs *runs) {
  // A rate that the footer does not know stays unknown.
  const bool keeps_footer = runs->block.has_footer && !(r->rewrite->selection.tick_hz > 0);
  const uint64_t tick_hz = keeps_footer ? runs->block.tick_hz : (uint64_t)runs->tick_hz;
  const uint32_t thread_name = intern(r, runs->block.thread_name);
  etf_log_facts *facts = &r->recorder->log->facts;
  if (facts->block_count && facts->tick_hz != tick_hz)
    return ETF_FAIL(runs->error, ETF_ERROR_ARGUMENT,
                    "the dumps' clocks have different rates, so they cannot be one dump");
  // This clock is never read: it only carries the rate.
  etf_set_clock(r->recorder, etf_monotonic_ns, tick_hz, ETF_CLOCK_EXACT);
  facts->clock_bits = runs->block.clock_bits;
  facts->thread_name = thread_name;
  return ETF_OK;
}

static etf_status replay(replayer *r, const etf_trace *trace, etf_error *error) {
  etf_rewrite *rewrite = r->rewrite;
  etf_runs runs;
  etf_runs_begin(&runs, trace, &rewrite->selection, error);
  while (!r->failed && etf_runs_next(&runs)) {
    if ((rewrite->drops_cut_runs && was_cut(r, trace, &runs)) ||
        (rewrite->for_inspector && !etf_count_obstacles(&runs.block, rewrite->left_out)))
      continue;
    if ((runs.status = choose_recorder(r, &runs.block)) != ETF_OK ||
        (runs.status = take_over_facts(r, &runs)) != ETF_OK)
      break;
    r->last_block = runs.block;
    replay_block(r, &runs.block, etf_trace_sections(trace, runs.index));
    r->failed |= etf_recorder_status(r->recorder) != ETF_OK;
    rewrite->block_count++;
  }
  etf_status status = etf_runs_end(&runs);
  if (r->mended.error)
    return ETF_ERROR_MEMORY;
  return r->failed ? ETF_ERROR_TOO_LARGE : status;
}

static uint32_t take_over_open_spans(replayer *r, const etf_trace *trace) {
  const size_t count = ETF_MIN(trace->unfinished.count, ETF_MAX_OPEN_SPANS);
  for (size_t i = 0; i < count; i++) {
    const etf_unfinished_span *span = &trace->unfinished.items[trace->unfinished.count - count + i];
    const etf_open_span open = {intern(r, span->name), span->chain, (uint32_t)span->instruction, 0};
    ((etf_open_span *)(r->recorder->log + 1))[i] = open;
  }
  return (uint32_t)count;
}

static etf_status write_views(const replayer *r, etf_view *views, size_t count) {
  if (r->drain) {
    const etf_status status = etf_drain_take_all(r->drain, views, true);
    return status == ETF_OK ? etf_drain_set_closed(r->drain, true) : status;
  }
  etf_dump_plan plan;
  const etf_status status = etf_dump_lay_out(&plan, views, count);
  return status == ETF_OK ? etf_dump_to_stream(&plan, r->stream) : status;
}

// Losses, gaps and a crash stay on record, whichever runs were chosen.
static etf_status write_rest(replayer *r, const etf_trace *trace) {
  const uint32_t open_count = take_over_open_spans(r, trace);
  const size_t count = r->recorders.count;
  etf_view *views = calloc(count + 1, sizeof *views);
  if (!views)
    return ETF_ERROR_MEMORY;
  for (size_t i = 0; i < count; i++)
    etf_view_take(r->recorders.items[i], &views[i]);
  struct {
    etf_tagged_record head;
    etf_gaps gaps;
  } record = {{ETF_HEAD(ETF_RECORD_TAGGED, sizeof record), ETF_TAG_GAPS}, trace->gaps};
  etf_view *last = &views[count ? count - 1 : 0];
  last->header.facts.open_span_count = open_count;
  last->header.facts.losses = trace->info.losses;
  if (etf_trace_has_gaps(trace) || trace->gaps.uncounted_dumps)
    last->extra_records[0] = &record.head;
  const etf_status status = write_views(r, views, count);
  free(views);
  return status;
}

static etf_status rebuild(const etf_trace *trace, replayer *r, etf_error *error) {
  r->context = trace->context;
  r->peak_memory = trace->peak_memory;
  r->peaks = trace->peaks;
  r->peaks_count = etf_trace_peaks_count(trace);
  etf_status status = add_recorder(r);
  if (status == ETF_OK && (status = replay(r, trace, error)) == ETF_OK)
    status = write_rest(r, trace);
  for (size_t i = 0; i < r->recorders.count; i++) {
    etf_recorder_close(r->recorders.items[i]);
    free(r->recorders.items[i]);
  }
  free((void *)r->recorders.items);
  free(r->mended.bytes.items);
  if (status == ETF_ERROR_TOO_LARGE)
    return ETF_FAIL(error, status,
                    "too much for one dump, which holds 2 GiB and names of up to 65,535 bytes; "
                    "choose fewer with --only-runs");
  if (r->drain && (status == ETF_ERROR_IO || status == ETF_ERROR_EXISTS))
    return ETF_FAIL(error, status, "%s", strerror(errno));
  return status == ETF_ERROR_MEMORY ? ETF_NO_MEMORY(error) : status;
}

static bool changes_nothing(const etf_trace *trace, const etf_rewrite *rewrite) {
  const etf_selection *selection = &rewrite->selection;
  const bool selects = selection->block || selection->method || selection->skip ||
                       selection->runs.count || selection->tick_hz > 0;
  return !selects && !rewrite->for_inspector &&
         !(rewrite->drops_cut_runs && trace->unfinished.count) && trace->dumps.count == 1 &&
         trace->dumps.items[0].has_prefix && !etf_trace_has_gaps(trace);
}

etf_status etf_rewrite_trace(const etf_trace *trace, etf_rewrite *rewrite, const etf_stream *to,
                             etf_error *error) {
  if (!changes_nothing(trace, rewrite))
    return rebuild(trace, &(replayer){.rewrite = rewrite, .stream = to}, error);
  // One whole dump is copied, which also keeps any fields of a later schema.
  const etf_dump *dump = trace->dumps.items;
  return to->write(to->context, dump->data - 4, (size_t)dump->size_bytes + 4);
}

etf_status etf_rewrite_to_drain(const etf_trace *trace, etf_rewrite *rewrite, etf_drain *drain,
                                etf_error *error) {
  return rebuild(trace, &(replayer){.rewrite = rewrite, .drain = drain}, error);
}
