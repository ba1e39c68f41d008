// The log's preamble has the place for it from the start, so that a crash keeps what is known.
#include "cli/peak_memory.h"

#include "os/system.h"
#include "record/tagged.h"

void etf_peak_watch_open(etf_peak_watch *watch, etf_recorder *recorder, bool is_spoilt) {
  *watch = (etf_peak_watch){recorder, .is_spoilt = is_spoilt};
  etf_log_add_to_preamble(recorder, ETF_TAG_PEAK_MEMORY, &watch->now, sizeof watch->now);
}

void etf_peak_watch_note(etf_peak_watch *watch, size_t moment) {
  if (moment == ETF_BEFORE_LOADING) {
    watch->now = (etf_peak_memory_tag){.method = watch->method};
    watch->is_spoilt &= !etf_system_restart_peak_memory();
  }
  if (watch->is_spoilt)
    return;
  watch->now.kib[moment] = (uint32_t)etf_system_peak_memory_kib();
  watch->is_spoilt = moment == ETF_AFTER_RUNNING;
  etf_peak_memory_tag *stored =
      etf_log_find_in_preamble(watch->recorder->log, ETF_TAG_PEAK_MEMORY, sizeof *stored);
  if (stored && watch->now.kib[ETF_AFTER_RUNNING] >= stored->kib[ETF_AFTER_RUNNING])
    *stored = watch->now;
}
