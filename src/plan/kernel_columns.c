// The columns of a model's kernels.
#include "plan/kernels.h"

#define KERNEL(...) ETF_COLUMN(etf_kernel_row, __VA_ARGS__)
static const etf_column columns[] = {
    KERNEL(name, "name", "operator", ETF_TEXT),
    KERNEL(key, "kernel_key", NULL, ETF_TEXT, .meaning = "The key that a selective build takes."),
    KERNEL(types, "tensors", "tensors: dtype(dim order)", ETF_TEXT,
           .meaning = "The dtype and dim order of each tensor argument."),
    KERNEL(instructions, "instructions", "uses", ETF_COUNT,
           .meaning = "How many instructions use it."),
    KERNEL(calls, "calls", NULL, ETF_COUNT, .meaning = "Its calls in the dumps."),
    KERNEL(total_us, "total_us", "time", ETF_DURATION, .meaning = "Its time in the dumps."),
    KERNEL(share_percent, "share_percent", "share", ETF_PERCENT,
           .meaning = "Its share of the time."),
    KERNEL(reached, "reached", "reached", ETF_WORD,
           .meaning = "Whether any recorded run reached it."),
    KERNEL(layer.module, "module", NULL, ETF_TEXT),
    KERNEL(layer.type, "module_type", NULL, ETF_TEXT),
    KERNEL(layer.source, "source", NULL, ETF_TEXT),
    KERNEL(modules, "modules", "in the modules", ETF_TEXT, .meaning = "The modules that use it.")};
const etf_columns etf_kernel_columns = ETF_COLUMNS(columns);
