// Every finished run is in a mapped log, so nothing here depends on how a process ended.
#include "cli/collect.h"

#include "cli/numbered_dumps.h"
#include "cli/output.h"
#include "host/member.h"
#include "os/memory.h"
#include "read/headers.h"
#include "read/listing.h"
#include "read/trace.h"
#include "record/tagged.h"
#include "render/rewrite.h"

#include <errno.h>
#include <stdlib.h>

typedef struct member_log {
  char *path;
  unsigned number;
  bool is_live, is_cut_short;
} member_log;

typedef ETF_ARRAY(member_log) member_logs;

static char *required(char *path) {
  if (!path)
    etf_die("out of memory");
  return path;
}

static etf_listing list(const char *path, bool drained) {
  etf_listing listing;
  if (etf_list_recording(&listing, path, drained) != ETF_OK)
    etf_die("out of memory");
  return listing;
}

// A process that was killed as it made its log has left a file without one.
static member_logs find_logs(const etf_collection *collection) {
  const etf_listing listing = list(collection->logs, false);
  member_logs logs = {0};
  for (size_t i = 0; i < listing.count; i++) {
    char *path = required(etf_listed_path(collection->logs, listing.items[i]));
    etf_input input;
    etf_error error;
    const etf_member_tag *tag = etf_input_open(&input, path, &error) == ETF_OK
                                    ? etf_peek_member(etf_input_bytes(&input))
                                    : NULL;
    if (!tag || tag->recording != collection->recording)
      free(path);
    else if (!ETF_APPEND(logs,
                         (member_log){path, listing.items[i].member, etf_pages_file_is_in_use(path),
                                      tag->is_cut_short != 0}))
      etf_die("out of memory");
    etf_input_close(&input);
  }
  free(listing.items);
  return logs;
}

static void free_logs(member_logs *logs) {
  for (size_t i = 0; i < logs->count; i++)
    free(logs->items[i].path);
  free(logs->items);
}

static etf_status open_logs(const member_logs *logs, etf_trace **trace, etf_error *error) {
  const char **paths = (const char **)calloc(logs->count, sizeof *paths);
  if (!paths)
    return ETF_NO_MEMORY(error);
  for (size_t i = 0; i < logs->count; i++)
    paths[i] = logs->items[i].path;
  const etf_status status = etf_trace_open(paths, logs->count, trace, error);
  free((void *)paths);
  return status;
}

static etf_status write_one_dump(const etf_trace *trace, const char *output, etf_error *error) {
  uint64_t size_bytes = 0;
  for (size_t i = 0; i < trace->dumps.count; i++)
    size_bytes += trace->dumps.items[i].size_bytes;
  if (size_bytes > ETF_MAX_DUMP_BYTES)
    return ETF_FAIL(error, ETF_ERROR_TOO_LARGE,
                    "a dump holds 2 GiB; name a file, which can be split");
  etf_output_open(output);
  const etf_stream stream = etf_output_stream();
  const etf_status status =
      etf_rewrite_trace(trace, &(etf_rewrite){.drops_cut_runs = true}, &stream, error);
  if (status == ETF_OK)
    return etf_output_try_close(error);
  etf_output_discard();
  return status;
}

static etf_status write_numbered_dumps(const etf_trace *trace, const char *output,
                                       etf_error *error) {
  etf_numbered_dumps dumps;
  etf_status status = etf_numbered_dumps_open(&dumps, output, error);
  if (status == ETF_OK)
    status =
        etf_rewrite_to_drain(trace, &(etf_rewrite){.drops_cut_runs = true}, dumps.drain, error);
  if (status == ETF_OK)
    etf_numbered_dumps_announce(&dumps);
  etf_numbered_dumps_free(&dumps);
  return status;
}

static bool has_losses(const etf_trace *trace) {
  return memcmp(&trace->info.losses, &(etf_losses){0}, sizeof(etf_losses)) != 0;
}

static bool has_content(const etf_trace *trace) {
  return trace->info.block_count || has_losses(trace);
}

bool etf_collect_output(etf_collection *collection, const char *output) {
  member_logs logs = find_logs(collection);
  etf_trace *trace = NULL;
  etf_error error;
  etf_status status = logs.count ? open_logs(&logs, &trace, &error) : ETF_OK;
  if (status == ETF_OK && !(trace && has_content(trace))) {
    collection->lacks_runs = true;
    etf_warn("%s was not written, since no tracer left a run or a load", output);
  } else if (status == ETF_OK) {
    collection->lacks_runs = collection->unsaved_tracers || trace->gaps.unsaved_tracers;
    trace->gaps.unsaved_tracers += collection->unsaved_tracers + collection->has_live_process;
    status = write_one_dump(trace, output, &error);
    collection->is_in_one_file = status == ETF_OK && etf_can_be_numbered(output);
    if (status == ETF_ERROR_TOO_LARGE && etf_can_be_numbered(output))
      status = write_numbered_dumps(trace, output, &error);
  }
  if (status != ETF_OK)
    etf_warn("%s was not written, and what was recorded is in %s: %s", output, collection->logs,
             error.message);
  etf_trace_close(trace);
  free_logs(&logs);
  return status == ETF_OK;
}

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
  left->last_path = required(etf_drain_file_path(left->config.path, left->config.first_number));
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
  if (left->last_bytes && !has_content(trace))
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

static bool finish_drain(const member_log *log, etf_drain_config config) {
  char *path = required(etf_member_path(config.path, log->number));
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

bool etf_collect_drains(etf_collection *collection, const char *drain_path, uint64_t file_bytes) {
  member_logs logs = find_logs(collection);
  const etf_listing files = list(drain_path, true);
  collection->lacks_runs = collection->unsaved_tracers;
  bool is_whole = true;
  size_t next = 0;
  for (const member_log *log = logs.items; log != ETF_END_OF(logs); log++) {
    const etf_path_numbers *last = NULL;
    for (; next < files.count && files.items[next].member <= log->number; next++)
      last = files.items[next].member == log->number ? &files.items[next] : NULL;
    // One without a drain died before its first run.
    if (last && !log->is_live)
      is_whole &= finish_drain(
          log, (etf_drain_config){drain_path, file_bytes, collection->recording, last->file});
  }
  free(files.items);
  free_logs(&logs);
  return is_whole;
}

void etf_mark_unsaved_tracers(const etf_collection *collection, const char *drain_path) {
  etf_status status = collection->unsaved_tracers ? ETF_ERROR_EXISTS : ETF_OK;
  for (unsigned number = 0; status == ETF_ERROR_EXISTS; number++) {
    char *log = required(etf_member_path(collection->logs, number));
    char *drain = drain_path ? required(etf_member_path(drain_path, number)) : NULL;
    etf_member member = {.recording = collection->recording, .number = number};
    etf_recorder recorder;
    status = etf_recorder_open_member(
        &recorder, &(etf_host_config){.log_path = log, .drain_path = drain}, &member);
    if (status == ETF_OK) {
      etf_member_tag *tag = etf_log_find_in_preamble(recorder.log, ETF_TAG_MEMBER, sizeof *tag);
      tag->is_cut_short = collection->unsaved_tracers;
      etf_recorder_close(&recorder);
    }
    etf_drain_free(member.drain);
    free(log);
    free(drain);
  }
}
