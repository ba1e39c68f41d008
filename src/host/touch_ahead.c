// A thread is worth its start only to a model of tiny operators. Any other may well need all cores,
// and hardly notices a page fault.
#include "host/touch_ahead.h"

#include "os/memory.h"
#include "os/system.h"

#include <etfast/host.h>

enum {
  LEAST_LOG_BYTES = 1 << 20,
  // A log grows fast if it takes less than that long for that many bytes.
  PACE_NS = 32000000,
  PACE_BYTES = 256 << 10,
  // A step is an eighth of the log, within these bounds, and the lead at most two steps.
  LEAST_STEP_BYTES = 256 << 10,
  MOST_STEP_BYTES = 4 << 20
};

void etf_set_background_growth(etf_recorder *recorder, bool is_allowed) {
  recorder->host.touches_alone = !is_allowed;
  etf_touch_ahead_stop(&recorder->host);
}

static void follow_pace(etf_detail_host *host, uint32_t cursor) {
  if (cursor >= host->paced_cursor && cursor - host->paced_cursor < PACE_BYTES)
    return;
  const uint64_t now_ns = etf_monotonic_ns();
  host->grows_fast =
      cursor > host->paced_cursor &&
      (now_ns - host->paced_ns) / ((cursor - host->paced_cursor) / PACE_BYTES) < PACE_NS;
  host->paced_cursor = cursor;
  host->paced_ns = now_ns;
}

uint32_t etf_touch_ahead_wanted_bytes(etf_recorder *recorder, uint64_t run_bytes) {
  etf_detail_host *host = &recorder->host;
  const etf_log_header *log = recorder->log;
  // A ring and a drain use their pages again.
  if (host->touches_alone || !host->mapping_bytes || host->drain ||
      recorder->records_end != log->size_bytes)
    return 0;
  follow_pace(host, log->cursor);
  const uint32_t step_bytes = ETF_MIN(ETF_MAX(log->cursor / 8, LEAST_STEP_BYTES), MOST_STEP_BYTES);
  const bool is_wanted = host->grows_fast && !host->toucher && log->cursor >= LEAST_LOG_BYTES &&
                         host->touched < log->cursor + run_bytes + step_bytes;
  return is_wanted ? step_bytes : 0;
}

void etf_touch_ahead_start(etf_recorder *recorder, uint32_t size_bytes) {
  etf_detail_host *host = &recorder->host;
  host->toucher_begin = host->touched;
  host->toucher_end = ETF_MIN(host->touched + size_bytes, host->mapping_bytes);
  if (host->toucher_begin < host->toucher_end)
    host->toucher = etf_toucher_start((uint8_t *)recorder->log + host->toucher_begin,
                                      host->toucher_end - host->toucher_begin);
  // After a refusal, the next try waits for the next look at the pace.
  host->grows_fast = host->toucher != NULL;
}

static void take_progress(etf_detail_host *host) {
  const uint32_t reached = host->toucher_begin + (uint32_t)etf_toucher_done_bytes(host->toucher);
  host->touched = ETF_MAX(host->touched, reached);
}

void etf_touch_ahead_stop(etf_detail_host *host) {
  if (!host->toucher)
    return;
  take_progress(host);
  etf_toucher_stop(host->toucher);
  host->toucher = NULL;
}

void etf_touch_ahead_collect(etf_detail_host *host) {
  if (!host->toucher)
    return;
  take_progress(host);
  // A thread that was overtaken may be waiting for a busy core, and the caller must not.
  if (host->touched >= host->toucher_end && etf_toucher_has_ended(host->toucher))
    etf_touch_ahead_stop(host);
}
