// The kernels that a model needs, by operator and kernel key, and the time that traces spent in
// each.
#ifndef ETF_PLAN_KERNELS_H
#define ETF_PLAN_KERNELS_H

#include "model/describe.h"
#include "runs/runs.h"

typedef struct etf_kernel_row {
  etf_text name, key, types; // No key for an operator that is declared and never called.
  etf_layer layer;           // What all its instructions share.
  etf_text modules;          // Of any of them, with commas between.
  int64_t instructions, calls;
  double total_us, share_percent; // NaN without a trace.
  const char *reached;            // "yes", "no", or null without a trace.
} etf_kernel_row;

typedef struct etf_kernels {
  ETF_ARRAY(etf_kernel_row) rows; // Slowest first, then by name.
  etf_describer describer;
} etf_kernels;

extern const etf_columns etf_kernel_columns;

// The model is the selection's; `trace` may be null. Free the list whatever this returns.
etf_status etf_kernels_list(etf_kernels *kernels, const etf_trace *trace,
                            const etf_selection *selection, etf_error *error);
void etf_kernels_free(etf_kernels *kernels);

#endif
