// Replays the events into a recorder for each thread, and lets the one writer do the rest.
#include "render/rewrite.h"

#include "os/system.h"
#include "read/trace.h"
#include "record/log.h"
#include "record/names.h"
#include "write/dump.h"

#include <etfast/control.h>
#include <etfast/host.h>

#include <stdlib.h>

enum { MAX_THREADS = 4096 };

typedef struct replayer {
  etf_rewrite *rewrite;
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
  return etf_name_at(r->recorder->log, intern(r, name.data ? name : etf_text_of("")))->text;
}

static void replay_block(replayer *r, const etf_block *block) {
  etf_set_bundled_input_index(r->recorder, block->bundled_input_index);
  etf_block_begin(r->recorder, terminated_name(r, block->name), ETF_BLOCK_RUN);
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
  return status == ETF_OK ? etf_track_open_spans(recorder) : status;
}

static etf_status replay(replayer *r, const etf_trace *trace, etf_error *error) {
  etf_rewrite *rewrite = r->rewrite;
  etf_runs runs;
  etf_runs_begin(&runs, trace, &rewrite->selection, error);
  while (!r->failed && etf_runs_next(&runs)) {
    if (rewrite->for_inspector && !etf_count_obstacles(&runs.block, rewrite->left_out))
      continue;
    bool same_thread = runs.block.thread == r->last_block.thread &&
                       etf_text_same(runs.block.thread_name, r->last_block.thread_name);
    if (rewrite->block_count && !same_thread && (runs.status = add_recorder(r)) != ETF_OK)
      break;
    r->last_block = runs.block;
    etf_log_facts *facts = &r->recorder->log->facts;
    // A rate that the footer does not know stays unknown.
    const bool keeps_footer = runs.block.has_footer && !(rewrite->selection.tick_hz > 0);
    uint64_t tick_hz = keeps_footer ? runs.block.tick_hz : (uint64_t)runs.tick_hz;
    if (facts->block_count && facts->tick_hz != tick_hz)
      runs.status = ETF_FAIL(error, ETF_ERROR_ARGUMENT,
                             "the dumps' clocks have different rates, so they cannot be one dump");
    // This clock is never read: it only carries the rate.
    etf_set_clock(r->recorder, etf_monotonic_ns, tick_hz, ETF_CLOCK_EXACT);
    facts->clock_bits = runs.block.clock_bits;
    facts->thread_name = intern(r, runs.block.thread_name);
    replay_block(r, &runs.block);
    r->failed |= etf_recorder_status(r->recorder) != ETF_OK;
    rewrite->block_count++;
  }
  etf_status status = etf_runs_end(&runs);
  if (r->mended.error)
    return ETF_ERROR_MEMORY;
  return r->failed ? ETF_ERROR_TOO_LARGE : status;
}

// Losses and a crash stay on record, whichever runs were chosen.
static etf_status write_dump(replayer *r, const etf_trace *trace, const etf_stream *to) {
  size_t count = r->recorders.count,
         open_count = ETF_MIN(trace->unfinished.count, ETF_MAX_OPEN_SPANS);
  for (size_t i = 0; i < open_count; i++) {
    const etf_unfinished_span *span =
        &trace->unfinished.items[trace->unfinished.count - open_count + i];
    ((etf_open_span *)(r->recorder->log + 1))[i] =
        (etf_open_span){intern(r, span->name), span->chain, (uint32_t)span->instruction, 0};
  }
  etf_view *views = calloc(count + 1, sizeof *views);
  if (!views)
    return ETF_ERROR_MEMORY;
  for (size_t i = 0; i < count; i++) {
    etf_view_take(r->recorders.items[i], &views[i]);
    if (i + 1 == count) {
      views[i].header.facts.open_span_count = (uint32_t)open_count;
      views[i].header.facts.losses = trace->info.losses;
    }
  }
  etf_dump_plan plan;
  etf_status status = etf_dump_lay_out(&plan, views, count);
  if (status == ETF_OK)
    status = etf_dump_to_stream(&plan, to);
  free(views);
  return status;
}

static etf_status rebuild(const etf_trace *trace, etf_rewrite *rewrite, const etf_stream *to,
                          etf_error *error) {
  replayer r = {.rewrite = rewrite};
  etf_status status = add_recorder(&r);
  if (status == ETF_OK && (status = replay(&r, trace, error)) == ETF_OK)
    status = write_dump(&r, trace, to);
  for (size_t i = 0; i < r.recorders.count; i++) {
    etf_recorder_close(r.recorders.items[i]);
    free(r.recorders.items[i]);
  }
  free((void *)r.recorders.items);
  free(r.mended.bytes.items);
  if (status == ETF_ERROR_TOO_LARGE)
    return ETF_FAIL(error, status,
                    "too much for one dump, which holds 2 GiB and names of up to 65,535 bytes; "
                    "choose fewer with --runs");
  return status == ETF_ERROR_MEMORY ? ETF_NO_MEMORY(error) : status;
}

etf_status etf_rewrite_trace(const etf_trace *trace, etf_rewrite *rewrite, const etf_stream *to,
                             etf_error *error) {
  const etf_selection *selection = &rewrite->selection;
  const etf_dump *dump = trace->dumps.items;
  if (trace->dumps.count > 1 || !dump->has_prefix || rewrite->for_inspector || selection->block ||
      selection->skip || selection->runs.count || selection->tick_hz > 0)
    return rebuild(trace, rewrite, to, error);
  // One whole dump is copied, which also keeps any fields of a later schema.
  return to->write(to->context, dump->data - 4, (size_t)dump->size_bytes + 4);
}
