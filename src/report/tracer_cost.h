// What the tracer cost a group's runs with detail, and where in them that cost lies.
#ifndef ETF_REPORT_TRACER_COST_H
#define ETF_REPORT_TRACER_COST_H

#include "report/report.h"

// Where a run's time goes.
typedef struct etf_split {
  double kernels_us, delegates_us, framework_us;
} etf_split;

// What a group's runs say about it. A zeroed one is empty.
typedef struct etf_tracer_evidence {
  double runs, spans, kernels, delegates, inner, delegate_events; // Sums over the runs with detail.
  double last_plain_us;
  etf_samples added_shares; // Of each run with detail: how much of it the run before did not take.
  etf_samples empty_span_us, inside_shares;
} etf_tracer_evidence;

// Runs must come in their order. False when memory runs out.
bool etf_tracer_evidence_add(etf_tracer_evidence *evidence, const etf_run_row *run);
void etf_tracer_evidence_free(etf_tracer_evidence *evidence);

// Sets the summary's figures on the tracer, for which its latencies and its typical run must be
// known. Returns the tracer's part of `typical`, which is zero if that is not known.
etf_split etf_find_tracer_cost(etf_summary *summary, etf_tracer_evidence *evidence,
                               etf_split typical, double tick_hz);

#endif
