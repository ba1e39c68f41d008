// What an event in a delegate's own clock means, where its backend's convention tells.
#ifndef ETF_RUNS_FOREIGN_H
#define ETF_RUNS_FOREIGN_H

#include "runs/runs.h"

typedef struct etf_foreign_event {
  etf_text title;        // What events like it are grouped under. It is part of the name.
  etf_text compute_unit; // Core ML's choice; or absent.
  const char *unit;      // Null if it is not known.
  double us_per_unit;    // NaN unless the unit is time.
  bool is_total;         // It contains other events, or counts something else than work.
  bool is_estimate;
  bool is_numbered; // Its name means nothing outside its own call.
} etf_foreign_event;

// From "aten_relu_default:OpId_26 (cycles)", without the number, which changes between exports.
// Absent for any other name.
etf_text etf_qnn_node_name(etf_text event_name);

etf_foreign_event etf_foreign_event_of(const etf_runs *runs, const etf_node *node);

#endif
