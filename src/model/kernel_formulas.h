// Which formula gives a kernel's work.
#ifndef ETF_MODEL_KERNEL_FORMULAS_H
#define ETF_MODEL_KERNEL_FORMULAS_H

#include "base/text.h"

typedef enum etf_formula {
  ETF_FORMULA_NONE,
  ETF_FORMULA_WHOLE,       // It reads or writes all of each tensor.
  ETF_FORMULA_NO_DATA,     // It touches none.
  ETF_FORMULA_PART,        // It reads as many elements of its first as it writes.
  ETF_FORMULA_SKIPS_FIRST, // It needs only that one's shape.
  ETF_FORMULA_LOOKUP,      // It reads a row of each table for each index.
  ETF_FORMULA_UPDATE,      // It copies values into a part of a larger tensor.
  ETF_FORMULA_QUANTIZE,
  ETF_FORMULA_CONVERT, // A copy, which may change the dtype or the dim order.
  ETF_FORMULA_LAYOUT,
  ETF_FORMULA_PRODUCT,
  ETF_FORMULA_CONVOLUTION,
  ETF_FORMULA_TRANSPOSED_CONVOLUTION,
  ETF_FORMULA_ATTENTION
} etf_formula;

// Arguments go by their place in the call.
typedef struct etf_kernel_formula {
  etf_formula formula;
  bool suits_xnnpack;
  uint8_t left, right;     // A heavy one's input and weight; or its queries and keys.
  uint8_t position, mask;  // Attention's.
  uint8_t switch_argument; // A bool that means transposed, or heads before tokens; 0 for none.
} etf_kernel_formula;

// By a name such as "aten::add".
etf_kernel_formula etf_kernel_formula_of(etf_text name);

#endif
