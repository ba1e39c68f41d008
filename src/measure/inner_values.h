// The values within one of XNNPACK's calls, from a patched copy of it. Failures end the program.
#ifndef ETF_MEASURE_INNER_VALUES_H
#define ETF_MEASURE_INNER_VALUES_H

#include "tensors/elements.h"

#include <etfast/recorder.h>

ETF_BEGIN_DECLS

// The runner's own backend, which stands between the runtime and XNNPACK. The names are equally
// long.
#define ETF_INNER_VALUES_BACKEND "EtfastXnnpack1"

typedef struct etf_inner_call etf_inner_call;

etf_inner_call *etf_inner_call_open(etf_text blob);
void etf_inner_call_close(etf_inner_call *call);

// The copy's blob. It is empty if the original was not understood.
etf_text etf_inner_call_blob(const etf_inner_call *call);

// Takes the call's own arguments, and gives all those of the copy, each with room for its bytes.
// They last until the next call of this. It returns 0 if the arguments are not the graph's.
size_t etf_inner_call_prepare(etf_inner_call *call, const etf_tensor_view *own, size_t count,
                              etf_tensor_view **all);

// Once the copy has run, and the arguments have their new sizes. It passes each value on, as floats
// in PyTorch's plain layout.
typedef void etf_inner_value_taker(void *context, const char *name, const etf_tensor_view *value);
void etf_inner_call_give(etf_inner_call *call, etf_inner_value_taker *take, void *context);

// Of the bytes of the call's own outputs.
uint64_t etf_inner_call_hash(const etf_inner_call *call);

// Stores what was seen of the call, and releases the copy's outputs. The recorder may be null.
void etf_inner_call_finish(etf_inner_call *call, etf_recorder *recorder, uint32_t instruction,
                           bool has_run, bool agrees);

ETF_END_DECLS

#endif
