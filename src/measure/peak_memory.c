// The log's preamble has the place for it from the start, so that a crash keeps what is known.
#include "measure/peak_memory.h"

#include "os/system.h"
#include "record/tagged.h"

void etf_peak_watch_open(etf_peak_watch *watch, etf_recorder *recorder, bool is_spoilt) {
  *watch = (etf_peak_watch){recorder, .is_spoilt = is_spoilt};
  etf_log_add_to_preamble(recorder, ETF_TAG_PEAK_MEMORY, &watch->now, sizeof watch->now);
}

static uint32_t peak_without_log_kib(etf_peak_watch *watch) {
  watch->log_bytes = watch->recorder->host.touched;
  const uint64_t peak_kib = etf_system_peak_memory_kib();
  return (uint32_t)(peak_kib - ETF_MIN(watch->log_bytes / 1024, peak_kib));
}

void etf_peak_watch_note(etf_peak_watch *watch, size_t moment) {
  if (moment == ETF_BEFORE_LOADING) {
    watch->is_spoilt |= watch->now.method != 0;
    watch->is_spoilt &= !etf_system_restart_peak_memory();
    watch->now = (etf_peak_memory_tag){.method = watch->method};
  }
  if (watch->is_spoilt)
    return;
  // The log may have grown since an earlier peak, which would then seem lower.
  uint32_t kib = peak_without_log_kib(watch);
  for (size_t i = 0; i <= moment; i++)
    kib = ETF_MAX(kib, watch->now.kib[i]);
  watch->now.kib[moment] = kib;
  etf_peak_memory_tag *stored =
      etf_log_find_in_preamble(watch->recorder->log, ETF_TAG_PEAK_MEMORY, sizeof *stored);
  if (stored && watch->now.kib[ETF_AFTER_RUNNING] >= stored->kib[ETF_AFTER_RUNNING])
    *stored = watch->now;
}

void etf_peak_watch_follow(etf_peak_watch *watch) {
  if (!watch->now.kib[ETF_AFTER_RUNNING] || watch->log_bytes != watch->recorder->host.touched)
    etf_peak_watch_note(watch, ETF_AFTER_RUNNING);
}
