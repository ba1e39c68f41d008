// Finds raw logs, among dumps or alone, and turns each into a dump.
#include "read/finders.h"

#include "read/headers.h"
#include "record/tagged.h"
#include "write/dump.h"

#include <stdlib.h>

// A log can outgrow one dump. Its losses and open spans go with the last.
etf_status etf_trace_add_log(etf_trace *trace, etf_log_header *log, etf_error *error) {
  etf_view rest = {*log, (uint8_t *)log, 0};
  do {
    etf_view view = rest;
    uint32_t fit = view.header.facts.block_count =
        etf_dump_blocks_that_fit(&rest, ETF_MAX_DUMP_BYTES);
    if (fit < rest.header.facts.block_count) {
      view.header.facts.losses = (etf_losses){0};
      view.header.facts.open_span_count = 0;
    }
    etf_dump_plan plan;
    if ((!fit && rest.header.facts.block_count) || etf_dump_lay_out(&plan, &view, 1) != ETF_OK)
      return ETF_FAIL(error, ETF_ERROR_TOO_LARGE,
                      "one run of this log is larger than the 2 GiB that a dump can hold");
    uint8_t *dump = malloc(plan.size_bytes);
    if (!dump)
      return ETF_NO_MEMORY(error);
    etf_dump_to_memory(&plan, dump);
    etf_status status = etf_trace_keep(trace, dump, plan.size_bytes, error);
    etf_text bytes = {(const char *)dump, plan.size_bytes};
    if (status != ETF_OK || (status = etf_find_dumps(trace, &bytes, error)) != ETF_OK)
      return status;
    etf_view_drop_front(&rest, fit);
  } while (rest.header.facts.block_count);
  return ETF_OK;
}

static etf_status load_log(etf_trace *trace, const uint8_t *data, etf_log_header header,
                           etf_error *error) {
  etf_log_header *log;
  etf_status status = etf_log_copy(data, header, &log, error);
  if (status == ETF_OK)
    status = etf_trace_add_log(trace, log, error);
  trace->follows_member_log = status == ETF_OK && etf_log_find_in_preamble(log, ETF_TAG_MEMBER, 0);
  free(log);
  return status;
}

// A log that was streamed has no gap between its records and its names; a buffer's image has.
static bool was_streamed(const etf_log_header *log) {
  return (log->cursor < log->tail ? log->wrap_at : log->cursor) + log->names_bytes ==
         log->size_bytes;
}

static etf_status find_logs(etf_trace *trace, etf_text *rest, etf_error *error) {
  const uint64_t magic = ETF_LOG_MAGIC;
  const uint8_t *data = (const uint8_t *)rest->data, *end = data + rest->size_bytes;
  etf_status found = ETF_SKIPPED;
  for (const uint8_t *at = data; (at = memmem(at, (size_t)(end - at), &magic, sizeof magic));) {
    etf_log_header header = {0};
    size_t left = (size_t)(end - at);
    memcpy(&header, at, ETF_MIN(left, sizeof header));
    const bool is_known = header.version == 1 || header.version == ETF_LOG_VERSION;
    bool sound = is_known && etf_log_header_is_sound(&header);
    // Firmware holds the magic as a constant, so inside an image only a sound header counts.
    if (!sound && at != data) {
      at++;
      continue;
    }
    if (left >= sizeof header && !is_known)
      return ETF_FAIL(
          error, ETF_ERROR_FORMAT,
          "a raw log of version %u, and this etfast reads up to version %d; use a later one",
          (unsigned)header.version, ETF_LOG_VERSION);
    const bool overruns = header.size_bytes > left || left < sizeof header;
    // A member's file may have grown by another log since its size was taken.
    if (overruns && trace->follows_member_log) {
      trace->gaps.torn_batches++;
      found = ETF_OK;
      break;
    }
    if (overruns)
      return ETF_FAIL(error, ETF_ERROR_FORMAT,
                      "cut short: the raw log has %s bytes, the file holds %s; save the recorder's "
                      "whole buffer",
                      ETF_GROUPED(ETF_MAX(header.size_bytes, sizeof header)), ETF_GROUPED(left));
    if (!sound)
      return ETF_FAIL(error, ETF_ERROR_FORMAT, "damaged: the raw log's header contradicts itself");
    trace->form = trace->form ? trace->form : "a raw log";
    if ((found = load_log(trace, at, header, error)) != ETF_OK)
      break;
    at += header.size_bytes;
    if (was_streamed(&header)) {
      *rest = (etf_text){(const char *)at, (size_t)(end - at)};
      return ETF_OK;
    }
  }
  if (found == ETF_OK)
    *rest = (etf_text){0};
  return found;
}

// Logs are looked for first: a static buffer holds both, and its log has all that its dump has.
etf_status etf_find_binary(etf_trace *trace, etf_text rest, etf_error *error) {
  etf_status found = ETF_SKIPPED;
  while (rest.size_bytes) {
    etf_status status = etf_starts_as_dump(rest) ? ETF_SKIPPED : find_logs(trace, &rest, error);
    if (status == ETF_SKIPPED)
      status = etf_find_dumps(trace, &rest, error);
    if (status != ETF_OK)
      return status == ETF_SKIPPED ? found : status;
    found = ETF_OK;
  }
  return found;
}

etf_status etf_read_decoded(etf_trace *trace, uint8_t *data, size_t size_bytes, etf_error *error) {
  etf_status status = etf_trace_keep(trace, data, size_bytes, error);
  if (status != ETF_OK)
    return status;
  return etf_find_binary(trace, (etf_text){(const char *)data, size_bytes}, error);
}
