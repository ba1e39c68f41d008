// Where a model's memory goes: its planned arenas, what lives in them, and the data that it keeps.
// Sizes are at the bounds of dynamic shapes. One that is not known is ETF_ABSENT.
#ifndef ETF_PLAN_MEMORY_H
#define ETF_PLAN_MEMORY_H

#include "base/notes.h"
#include "model/dataflow.h"
#include "model/describe.h"
#include "runs/runs.h"

// Of a method; or of all that were selected, when they are loaded together.
typedef struct etf_memory_summary {
  etf_text method, arena_list;
  int64_t planned_bytes, peak_bytes, peak_instruction, above_peak_bytes;
  double above_peak_percent;
  etf_text peak_operator;
  etf_layer peak_layer;
  int64_t weight_bytes, state_bytes, delegate_bytes, unplanned_bytes;
  int64_t ram_bytes, flash_bytes, method_allocator_bytes, pointer_bits, scratch_bytes;
  int64_t device_bytes, external_bytes, xnnpack_bytes, trace_buffer_bytes;
  int64_t measured_peak_bytes, measured_growth_bytes;
  int64_t measured_file_bytes, measured_packed_bytes, measured_rest_bytes;
  bool has_bounds, is_unsure;
} etf_memory_summary;

typedef struct etf_live_row {
  etf_text method, title;
  int64_t instruction, live_bytes;
  double percent; // Of the arenas.
  etf_layer layer;
} etf_live_row;

// A tensor in an arena, or data that lasts as long as the method.
typedef struct etf_memory_row {
  etf_text method, name, tensor;
  const char *kind, *file;
  int64_t size_bytes, arena, offset, first_instruction, last_instruction;
  etf_text title;  // Of the instruction that makes it, or else first uses it.
  etf_layer layer; // Likewise.
  bool is_at_peak;
  size_t number; // Keeps equal sizes in order.
} etf_memory_row;

typedef ETF_ARRAY(etf_memory_row) etf_memory_rows;

// Its lists are in the order of the methods, and its text points into the model.
typedef struct etf_memory {
  etf_memory_summary summary;
  ETF_ARRAY(etf_memory_summary) methods;
  ETF_ARRAY(etf_live_row) instructions;
  etf_memory_rows tensors; // Those at the peak first, and then the largest.
  etf_memory_rows data;    // The largest first.
  etf_notes notes;         // A note's group is its method's place in `methods`.
  etf_describer describer;
} etf_memory;

extern const etf_columns etf_memory_summary_columns, etf_live_columns, etf_memory_columns;
extern const etf_shown etf_peak_tensors_shown[], etf_tensors_shown[], etf_data_shown[],
    etf_unclaimed_data_shown[], etf_methods_shown[], etf_live_shown[];

// The model is the selection's; `trace` may be null, and `pointer_bits` 0 for the likely ones.
// Free the result whatever this returns.
etf_status etf_memory_build(etf_memory *memory, const etf_trace *trace,
                            const etf_selection *selection, uint32_t pointer_bits,
                            etf_error *error);
void etf_memory_free(etf_memory *memory);

#endif
