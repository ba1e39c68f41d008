// A logged tensor as a NumPy file.
#ifndef ETF_RENDER_NPY_H
#define ETF_RENDER_NPY_H

#include "base/printer.h"
#include "tensors/tensors.h"

// In logical order. Floats that NumPy lacks become float32, exactly; packed types stay bytes.
void etf_print_npy(etf_printer *out, const etf_tensor_row *row);

#endif
