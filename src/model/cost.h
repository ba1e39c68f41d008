// The work that one call of an operator must do, from the shapes in the model. A figure is NaN
// where a shape is only a bound, or where no formula is known.
#ifndef ETF_MODEL_COST_H
#define ETF_MODEL_COST_H

#include "model/dataflow.h"
#include "model/xnn_graph.h"

#include <math.h>

typedef enum etf_work_kind {
  ETF_WORK_UNKNOWN,
  ETF_WORK_LIGHT, // Copies, elementwise operators, pooling and the like. They count no flops.
  ETF_WORK_HEAVY, // Convolutions, matrix products and attention.
  ETF_WORK_QUANTIZE,
  ETF_WORK_DTYPE,
  ETF_WORK_LAYOUT,
  ETF_WORK_DELEGATE // A whole call.
} etf_work_kind;

static inline bool etf_is_conversion(etf_work_kind kind) {
  return kind == ETF_WORK_QUANTIZE || kind == ETF_WORK_DTYPE || kind == ETF_WORK_LAYOUT;
}

// What heavy operators multiply. Each has its own peak. A set of them has several bits.
enum { ETF_IN_FLOAT32 = 1, ETF_IN_16_BITS = 2, ETF_IN_INTEGERS = 4, ETF_IN_OTHER = 8 };

typedef enum etf_constancy {
  ETF_VARIES,
  ETF_FOLDABLE,        // Its inputs follow from constants alone.
  ETF_WEIGHT_TRANSPOSE // Lowering adds these, so they can be folded only after it.
} etf_constancy;

typedef struct etf_cost {
  double flops;                  // A multiply-add is two.
  double bytes;                  // Each tensor once, and only the part of it that is needed.
  double weight_bytes;           // Of a heavy operator's constants, whatever the other shapes are.
  double most_bytes, most_flops; // At the bounds, unless the sizes that ran are known.
  double rows, columns, depth;   // Of a matrix product's result, and of the sums in it; or 0.
  etf_work_kind kind;
  unsigned arithmetic;
  etf_constancy constancy;
  bool has_float_weights, is_convolution;
  bool is_at_bounds; // Of a call of XNNPACK's: the sizes within it are not known.
  bool copies_as_is; // It expands a tensor to the shape that it has.
  bool updates_cache,
      handles_cache;  // A large state that it writes a part of; a tensor of that size.
  bool suits_xnnpack; // XNNPACK has an operator for this kernel.
  // Of the method, for an instruction; of its call, for an event of XNNPACK's.
  bool reads_input, writes_output;
  bool follows_delegate, precedes_delegate; // In the flow of data, however far away.
  bool continues_delegate;                  // A call reads what its backend wrote just before.
} etf_cost;

#define ETF_UNKNOWN_COST ((etf_cost){NAN, NAN, NAN, NAN, NAN})

etf_cost etf_kernel_cost(const etf_dataflow *flow, const etf_step *step);

// An event of XNNPACK's, which is number `ordinal` of the `count` that its node became.
typedef struct etf_xnn_part {
  etf_text name;
  uint32_t node; // ETF_NONE if it is not known.
  size_t ordinal, count;
} etf_xnn_part;

etf_cost etf_xnn_event_cost(const etf_xnn_graph *graph, etf_xnn_part part, bool is_dynamic);
// Its bytes are those that enter and leave the call, and its weights.
etf_cost etf_xnn_call_cost(const etf_xnn_graph *graph, bool is_dynamic);

// Works each method out when it is first asked for. Zero it, and set the first two.
typedef struct etf_costs {
  const etf_program *program;
  etf_text
      sizes; // The payload of an ETF_TAG_SIZES, for the one method that is asked for; or absent.
  etf_cost *of_instruction;
  etf_xnn_graph *graphs; // By instruction too.
  bool *has_method;
  size_t graph_items;
} etf_costs;

// Null when memory runs out. It lasts as long as the costs.
const etf_cost *etf_instruction_cost(etf_costs *costs, const etf_method *method,
                                     const etf_instruction *instruction);
// Of an event within an instruction whose cost has been asked for.
etf_cost etf_part_cost(const etf_costs *costs, const etf_instruction *instruction,
                       etf_xnn_part part);
void etf_costs_free(etf_costs *costs);

#endif
