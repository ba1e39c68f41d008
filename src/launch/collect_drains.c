// Adds to each drain the runs that were still in its tracer's log.
#include "launch/collect.h"

#include "events/rewrite.h"
#include "launch/log_stream.h"
#include "read/headers.h"
#include "record/tagged.h"
#include "terminal/output.h"

#include <errno.h>
#include <stdlib.h>

// A member's drain, as its process left it.
typedef struct left_drain {
  etf_drain_config config; // `first_number` is that of its last file.
  char *last_path;
  uint32_t last_bytes; // 0 if that has no batch.
  etf_drain_state state;
  etf_file_id last_id;
} left_drain;

static etf_status look_at_last_file(left_drain *left, etf_error *error) {
  etf_input input;
  left->last_path =
      etf_required_path(etf_drain_file_path(left->config.path, left->config.first_number));
  const etf_status status = etf_input_open(&input, left->last_path, error);
  const etf_drained_file file = etf_peek_drained(etf_input_bytes(&input));
  left->last_bytes = (uint32_t)file.dump.size_bytes;
  left->state = (etf_drain_state)file.tag.state;
  left->last_id = input.id;
  etf_input_close(&input);
  if (status == ETF_OK && left->last_bytes && file.tag.recording != left->config.recording)
    return ETF_FAIL(error, ETF_ERROR_EXISTS, "%s belongs to another recording", left->last_path);
  return status;
}

// Reads the log, less what its drain has.
static etf_status open_undrained(etf_input *input, const left_drain *left, etf_trace **trace,
                                 etf_error *error) {
  etf_log_header *log = (etf_log_header *)input->data;
  const etf_drain_progress *progress =
      etf_peek_member(etf_input_bytes(input))
          ? etf_log_find_in_preamble(log, ETF_TAG_DRAIN_PROGRESS, sizeof *progress)
          : NULL;
  if (!progress)
    return ETF_FAIL(error, ETF_ERROR_FORMAT, "its log does not say what was drained");
  const bool has_last_batch = progress->file_bytes &&
                              progress->file_number == left->config.first_number &&
                              progress->file_bytes == left->last_bytes;
  if (has_last_batch)
    log->tail = progress->tail;
  etf_losses_subtract(&log->facts.losses,
                      has_last_batch ? &progress->losses : &progress->drained_losses);
  return etf_trace_open_memory(log, ETF_MIN(log->size_bytes, input->size_bytes), trace, error);
}

// Also takes off a torn batch, whose runs are still in the log.
static etf_status end_last_file(const left_drain *left, etf_drain_state state, etf_error *error) {
  const int file = etf_file_reopen(left->last_path, left->last_id);
  etf_status status = ETF_ERROR_IO;
  if (file >= 0) {
    etf_file_cut(file, left->last_bytes);
    status = etf_drain_mark_file(file, left->last_bytes, state);
    etf_file_close(file);
  }
  return status == ETF_OK ? ETF_OK : ETF_FAIL(error, status, "%s", strerror(errno));
}

static etf_status add_undrained(left_drain *left, const etf_trace *trace, etf_error *error) {
  if (left->last_bytes && !etf_trace_has_content(trace))
    return left->state == ETF_DRAIN_CLOSED ? ETF_OK : end_last_file(left, ETF_DRAIN_CLOSED, error);
  etf_status status = ETF_OK;
  if (left->last_bytes) {
    status = end_last_file(left, ETF_DRAIN_CONTINUED, error);
    left->config.first_number++;
  } else {
    etf_file_remove(left->last_path);
  }
  etf_drain *drain = NULL;
  if (status == ETF_OK && (status = etf_drain_open(&drain, &left->config)) != ETF_OK)
    etf_error_set(error, "%s", strerror(errno));
  if (status == ETF_OK)
    status = etf_rewrite_to_drain(trace, &(etf_rewrite){.drops_cut_runs = true}, drain, error);
  etf_drain_free(drain);
  return status;
}

static bool finish_drain(const etf_member_log *log, etf_drain_config config) {
  char *path = etf_required_path(etf_member_path(config.path, log->number));
  left_drain left = {.config = config};
  left.config.path = path;
  etf_input input = {0};
  etf_trace *trace = NULL;
  etf_error error;
  etf_status status = look_at_last_file(&left, &error);
  // A log that could not grow is stale: its tracer went on in memory.
  if (status == ETF_OK && log->is_cut_short) {
    if (left.state != ETF_DRAIN_CLOSED)
      status = ETF_FAIL(&error, ETF_ERROR_IO, "they reached no file");
  } else if (status == ETF_OK && (status = etf_input_read(&input, log->path, &error)) == ETF_OK &&
             (status = open_undrained(&input, &left, &trace, &error)) == ETF_OK) {
    status = add_undrained(&left, trace, &error);
  }
  if (status != ETF_OK)
    etf_warn("%s lacks its last runs: %s. Its tracer's log is %s", path, error.message, log->path);
  etf_trace_close(trace);
  etf_input_close(&input);
  free(left.last_path);
  free(path);
  return status == ETF_OK;
}

// For a tracer that was not allowed to make a drain.
static bool drain_whole_log(const etf_member_log *log, etf_drain_config config) {
  char *path = etf_required_path(etf_member_path(config.path, log->number));
  config.path = path;
  config.expected_blocks = etf_add_up_logs(log, 1).blocks;
  etf_drain *drain = NULL;
  etf_error error;
  etf_status status = etf_drain_open(&drain, &config);
  if (status == ETF_OK)
    status = etf_stream_logs(log, 1, drain, &(etf_gaps){0}, &error);
  else
    etf_error_set(&error, "%s", strerror(errno));
  if (status != ETF_OK)
    etf_warn("%s was not written: %s. Its tracer's log is %s", path, error.message, log->path);
  etf_drain_free(drain);
  free(path);
  return status == ETF_OK;
}

bool etf_collect_drains(etf_collection *collection, const char *drain_path, uint64_t file_bytes) {
  etf_member_logs logs = etf_find_member_logs(collection);
  const etf_listing files = etf_list_or_die(drain_path, true);
  collection->lacks_runs = collection->unsaved_tracers;
  bool is_whole = true;
  size_t next = 0;
  for (const etf_member_log *log = logs.items; log != ETF_END_OF(logs); log++) {
    const etf_path_numbers *last = NULL;
    for (; next < files.count && files.items[next].member <= log->number; next++)
      last = files.items[next].member == log->number ? &files.items[next] : NULL;
    // One that has no file of its drain died before its first run.
    if (!log->has_drain)
      is_whole &=
          drain_whole_log(log, (etf_drain_config){drain_path, file_bytes, collection->recording});
    else if (last && !log->is_live)
      is_whole &= finish_drain(
          log, (etf_drain_config){drain_path, file_bytes, collection->recording, last->file});
  }
  free(files.items);
  etf_member_logs_free(&logs);
  return is_whole;
}
