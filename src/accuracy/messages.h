// What `etfast accuracy` and python/etfast/_reference.py send each other, run by run.
#ifndef ETF_ACCURACY_MESSAGES_H
#define ETF_ACCURACY_MESSAGES_H

#include <stdint.h>

typedef enum etf_logged_kind {
  ETF_LOGGED_END,
  ETF_LOGGED_INPUT,
  ETF_LOGGED_KERNEL,
  ETF_LOGGED_INNER,
  ETF_LOGGED_EDGE,
  ETF_LOGGED_OUTPUT
} etf_logged_kind;

// A value of the runtime's. Its 64-bit sizes, its name and its elements in plain order follow.
typedef struct etf_logged_head {
  int32_t kind, instruction, handle, has_range, is_quantized, dtype, rank, name_bytes;
} etf_logged_head;

typedef enum etf_answer_kind {
  ETF_ANSWER_END,
  ETF_ANSWER_FAILURE,
  ETF_ANSWER_ROW,
  ETF_ANSWER_NO_FLOAT_WEIGHTS,
  // The rest are pairs: a reference, and what is measured against it.
  ETF_PAIR_MODEL_OUTPUT,    // The float model's output, and the runtime's.
  ETF_PAIR_OWN,             // The float layer's, on the runtime's inputs, and the runtime's.
  ETF_PAIR_BACKEND,         // The same, but with the layer as it was exported.
  ETF_PAIR_OUTPUT_ROUNDING, // A tensor of the layer's, before and after it is quantized.
  ETF_PAIR_INPUT_ROUNDING,
  ETF_PAIR_WEIGHT_ROUNDING,
  ETF_PAIR_IMPACT, // The float model's output, without and with this layer's error.
  ETF_ANSWER_KINDS
} etf_answer_kind;

// A pair goes on with `count` 64-bit sizes, and two arrays of float32. The others have `count`
// bytes of texts, each ended by a zero. Rows count from 0, and a slot tells a row's pairs of a kind
// apart.
typedef struct etf_answer_head {
  int32_t kind, row, slot, channel_axis, count, unused;
  double low, high;
} etf_answer_head;

#endif
