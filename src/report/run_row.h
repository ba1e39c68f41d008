// What a report keeps of each run.
#ifndef ETF_REPORT_RUN_ROW_H
#define ETF_REPORT_RUN_ROW_H

#include "report/summary.h"

// A run's spans, by where their cost lies. Those that are none of these are the framework's.
typedef struct etf_span_counts {
  uint32_t kernels, delegates; // The outermost of each, whose cost lies partly inside them.
  uint32_t inner;              // Within those.
  uint32_t delegate_events;    // A delegate has timed them itself.
} etf_span_counts;

typedef struct etf_run_row {
  etf_group group;
  etf_text thread;
  size_t block;
  etf_xnnpack_cost xnnpack;
  int64_t run, spans;
  double latency_us, kernels_us, delegates_us, framework_us, unplaced_us;
  etf_span_counts work_spans;
  float empty_span_us, inside_empty_span_us; // As the recorder measured them; or 0.
  uint32_t label_index, recording;
  int64_t usage[ETF_USAGE_COUNTS];
  uint32_t cpu_us;
  int64_t core;
  double clock_mhz, top_clock_mhz, temperature_c;
  const char *stall_cause;
  etf_tokens_tag tokens;
  int64_t position;
  int quarter; // Of a step of decoding: 0 for the first, 1 for the last, or else -1.
  bool has_detail, has_values, has_inner_values, is_recorded;
  bool is_stalled, is_untypical; // A cold first run is untypical, and has not stalled.
} etf_run_row;

#endif
