// The process's peak resident memory while a model is loaded and run, without etfast's own log.
#ifndef ETF_MEASURE_PEAK_MEMORY_H
#define ETF_MEASURE_PEAK_MEMORY_H

#include "format/tags.h"

#include <etfast/recorder.h>

typedef struct etf_peak_watch {
  etf_recorder *recorder;
  etf_peak_memory_tag now;
  uint32_t method;    // The one that is loaded next, as the tag numbers it.
  uint32_t log_bytes; // What the log held in memory at the last look.
  bool is_spoilt;     // Something else has been loaded, which the system's figure holds too.
} etf_peak_watch;

// The recorder must be fresh.
void etf_peak_watch_open(etf_peak_watch *watch, etf_recorder *recorder, bool is_spoilt);

// Call it at each of the three moments in turn. Of several methods, the highest is kept.
void etf_peak_watch_note(etf_peak_watch *watch, size_t moment);

// Call it after each run. It notes the peak if the log has grown.
void etf_peak_watch_follow(etf_peak_watch *watch);

#endif
