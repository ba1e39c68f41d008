// The columns of a model's kernels.
#include "plan/kernels.h"

#define KERNEL(...) ETF_COLUMN(etf_kernel_row, __VA_ARGS__)
static const etf_column columns[] = {
    KERNEL(name, "name", "operator", ETF_TEXT),
    KERNEL(key, "kernel_key", NULL, ETF_TEXT),
    KERNEL(types, "tensors", "tensors: dtype(dim order)", ETF_TEXT),
    KERNEL(instructions, "instructions", "uses", ETF_COUNT),
    KERNEL(calls, "calls", NULL, ETF_COUNT),
    KERNEL(total_us, "total_us", "time", ETF_DURATION),
    KERNEL(share_percent, "share_percent", "share", ETF_PERCENT),
    KERNEL(reached, "reached", "reached", ETF_WORD),
    KERNEL(layer.module, "module", NULL, ETF_TEXT),
    KERNEL(layer.type, "module_type", NULL, ETF_TEXT),
    KERNEL(layer.source, "source", NULL, ETF_TEXT),
    KERNEL(modules, "modules", "in the modules", ETF_TEXT)};
const etf_columns etf_kernel_columns = ETF_COLUMNS(columns);
