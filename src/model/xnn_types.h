// XNNPACK's kinds of node, and the operators that it can make of each as it loads a graph.
#ifndef ETF_MODEL_XNN_TYPES_H
#define ETF_MODEL_XNN_TYPES_H

#include "base/text.h"

enum {
  ETF_XNN_HEAVY = 1,       // A convolution or matrix product: always just one operator.
  ETF_XNN_MAY_VANISH = 2,  // It is often fused into a neighbour.
  ETF_XNN_ELEMENTWISE = 4, // A range on its output may become a Clamp; it may join a table lookup.
  ETF_XNN_COPIES_INPUTS = 8, // One Copy for each.
  ETF_XNN_CONVOLUTION = 16,
  ETF_XNN_TRANSPOSED = 32, // Of a convolution.
  ETF_XNN_ATTENTION = 64,
  ETF_XNN_CONVERTS = 128,
  ETF_XNN_SLICES = 256,
  ETF_XNN_PERMUTES = 512,
  ETF_XNN_RESHAPES = 1024,
  ETF_XNN_POOLS = 2048
};

typedef struct etf_xnn_type {
  const char *operators; // Their names up to the bracket, each between two "|".
  uint16_t traits;
  uint8_t first_input, input_count, output; // The numbers of the fields with their values' ids.
  const char
      *made_of; // Words, between spaces, of which the model's operator has one; null for any.
} etf_xnn_type;

// By the tag of the schema's XNodeUnion. Null for one of a later schema.
const etf_xnn_type *etf_xnn_type_of(uint32_t tag);

// Whether an event of that name is a convolution or a matrix product.
bool etf_xnn_is_heavy_event(etf_text name);

#endif
