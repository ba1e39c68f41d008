// What a recording lost, and what ExecuTorch's Inspector would make of it.
#ifndef ETF_EVENTS_CHECK_H
#define ETF_EVENTS_CHECK_H

#include "base/notes.h"
#include "events/inspector.h"
#include "runs/runs.h"

// What the Inspector loads, and then gets wrong.
typedef enum etf_misreading {
  ETF_MISREADS_REPEATS,
  ETF_MISREADS_STRIDES,
  ETF_MISREADS_FOREIGN_CLOCK,
  ETF_MISREADS_WRAP,
  ETF_MISREADS_BACKWARDS,
  ETF_MISREADS_MERGED_VALUES,
  ETF_MISREADING_COUNT
} etf_misreading;

extern const etf_obstacle_text etf_misreading_texts[ETF_MISREADING_COUNT];

typedef struct etf_check {
  const etf_trace *trace;
  uint64_t runs, obstacles[ETF_OBSTACLE_COUNT], misreadings[ETF_MISREADING_COUNT];
  bool has_rows; // That the Inspector could show.
  etf_notes notes;
  bool has_values, has_obstacles, has_losses;
} etf_check;

// Free its notes whatever this returns.
etf_status etf_check_trace(etf_check *check, const etf_trace *trace, const etf_selection *selection,
                           etf_error *error);

#endif
