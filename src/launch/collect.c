// Every finished run is in a mapped log, so nothing here depends on how a process ended.
#include "launch/collect.h"

#include "events/rewrite.h"
#include "host/member.h"
#include "launch/log_stream.h"
#include "launch/numbered_dumps.h"
#include "record/tagged.h"
#include "terminal/output.h"

#include <errno.h>
#include <stdlib.h>

static etf_status open_logs(const etf_member_logs *logs, etf_trace **trace, etf_error *error) {
  const char **paths = (const char **)calloc(logs->count, sizeof *paths);
  if (!paths)
    return ETF_NO_MEMORY(error);
  for (size_t i = 0; i < logs->count; i++)
    paths[i] = logs->items[i].path;
  const etf_status status = etf_trace_open(paths, logs->count, trace, error);
  free((void *)paths);
  return status;
}

static etf_status write_from_memory(etf_collection *collection, const etf_member_logs *logs,
                                    const char *output, etf_error *error) {
  etf_trace *trace = NULL;
  etf_status status = logs->count ? open_logs(logs, &trace, error) : ETF_OK;
  if (status == ETF_OK && !(trace && etf_trace_has_content(trace))) {
    collection->lacks_runs = true;
    etf_warn("%s was not written, since no tracer left a run or a load", output);
  } else if (status == ETF_OK) {
    collection->lacks_runs = collection->unsaved_tracers || trace->gaps.unsaved_tracers;
    trace->gaps.unsaved_tracers += collection->unsaved_tracers + collection->has_live_process;
    status = etf_fits_one_dump(trace)
                 ? etf_output_trace(output, trace, &(etf_rewrite){.drops_cut_runs = true}, error)
                 : ETF_FAIL(error, ETF_ERROR_TOO_LARGE,
                            "a dump holds 2 GiB; name a file, which can be split");
    collection->is_in_one_file = status == ETF_OK && etf_can_be_numbered(output);
  }
  etf_trace_close(trace);
  return status;
}

static etf_status write_log_by_log(etf_collection *collection, const etf_member_logs *logs,
                                   uint64_t blocks, const char *output, etf_error *error) {
  etf_numbered_dumps dumps;
  etf_gaps gaps = {.unsaved_tracers = collection->unsaved_tracers + collection->has_live_process};
  etf_status status = etf_numbered_dumps_open(&dumps, output, blocks, error);
  if (status == ETF_OK)
    status = etf_stream_logs(logs->items, logs->count, dumps.drain, &gaps, error);
  collection->lacks_runs = gaps.unsaved_tracers > collection->has_live_process;
  if (status != ETF_OK)
    etf_numbered_dumps_remove(&dumps);
  else if (etf_numbered_dumps_become_output(&dumps))
    collection->is_in_one_file = true;
  else
    etf_numbered_dumps_announce(&dumps);
  etf_numbered_dumps_free(&dumps);
  return status;
}

// In memory the logs become one compact dump, and only that can go to a stream.
bool etf_collect_output(etf_collection *collection, const char *output) {
  enum { MOST_BYTES_IN_MEMORY = 16 << 20 };
  etf_member_logs logs = etf_find_member_logs(collection);
  const etf_log_totals totals = etf_add_up_logs(logs.items, logs.count);
  etf_error error;
  const etf_status status =
      totals.record_bytes > MOST_BYTES_IN_MEMORY && etf_can_be_numbered(output)
          ? write_log_by_log(collection, &logs, totals.blocks, output, &error)
          : write_from_memory(collection, &logs, output, &error);
  if (status != ETF_OK)
    etf_warn("%s was not written, and what was recorded is in %s: %s", output, collection->logs,
             error.message);
  etf_member_logs_free(&logs);
  return status == ETF_OK;
}

void etf_mark_unsaved_tracers(const etf_collection *collection, const char *drain_path) {
  etf_status status = collection->unsaved_tracers ? ETF_ERROR_EXISTS : ETF_OK;
  for (unsigned number = 0; status == ETF_ERROR_EXISTS; number++) {
    char *log = etf_required_path(etf_member_path(collection->logs, number));
    char *drain = drain_path ? etf_required_path(etf_member_path(drain_path, number)) : NULL;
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
