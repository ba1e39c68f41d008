// The columns of a model's memory.
#include "plan/memory.h"
#include "runs/places.h"

#define SUMMARY(field, key, ...) ETF_COLUMN(etf_memory_summary, field, key, NULL, __VA_ARGS__)
static const etf_column summaries[] = {
    SUMMARY(method, "method", ETF_TEXT),
    SUMMARY(planned_bytes, "planned_bytes", ETF_SIZE,
            .meaning = "The size of all arenas that the memory planner laid out."),
    SUMMARY(arena_list, "arena_bytes", ETF_LITERAL,
            .meaning = "A list with the size of each arena."),
    SUMMARY(peak_bytes, "peak_bytes", ETF_SIZE,
            .meaning = "The most bytes that are live at one instruction."),
    SUMMARY(peak_instruction, "peak_instruction", ETF_INDEX, .meaning = "That instruction."),
    SUMMARY(peak_operator, "peak_operator", ETF_TEXT, .meaning = "Its operator."),
    SUMMARY(peak_layer.module, "peak_module", ETF_TEXT, .meaning = "Its module."),
    SUMMARY(above_peak_bytes, "above_peak_bytes", ETF_SIZE,
            .meaning = "How much larger the plan is than the peak."),
    SUMMARY(above_peak_percent, "above_peak_percent", ETF_PERCENT,
            .meaning = "The same as a share of the peak."),
    SUMMARY(weight_bytes, "weight_bytes", ETF_SIZE, .meaning = "The constants that kernels read."),
    SUMMARY(state_bytes, "state_bytes", ETF_SIZE,
            .meaning = "The part of the plan that lasts from run to run."),
    SUMMARY(delegate_bytes, "delegate_bytes", ETF_SIZE,
            .meaning = "What delegates store in the file, with their weights."),
    SUMMARY(unplanned_bytes, "unplanned_bytes", ETF_SIZE,
            .meaning = "The inputs and outputs that have no place in the arenas."),
    SUMMARY(ram_bytes, "ram_bytes", ETF_SIZE,
            .meaning = "The arenas, the method allocator, the scratch memory and the unplanned "
                       "tensors together."),
    SUMMARY(flash_bytes, "flash_bytes", ETF_SIZE,
            .meaning = "The `.pte` file, and the weights in a `.ptd` file."),
    SUMMARY(method_allocator_bytes, "method_allocator_bytes", ETF_SIZE,
            .meaning = "What ExecuTorch takes from the method allocator."),
    SUMMARY(scratch_bytes, "scratch_bytes", ETF_SIZE,
            .meaning = "What Ethos-U takes from the temporary allocator."),
    SUMMARY(device_bytes, "device_bytes", ETF_SIZE,
            .meaning = "The arenas in an accelerator's own memory."),
    SUMMARY(external_bytes, "external_bytes", ETF_SIZE, .meaning = "The weights in a `.ptd` file."),
    SUMMARY(trace_buffer_bytes, "trace_buffer_bytes", ETF_SIZE,
            .meaning = "The buffer that the adapter needs for one run with detail."),
    SUMMARY(pointer_bits, "pointer_bits", ETF_COUNT,
            .meaning = "The size of a pointer that these figures assume."),
    SUMMARY(measured_peak_bytes, "measured_peak_bytes", ETF_SIZE,
            .meaning = "The process's peak resident memory under `etfast run`."),
    SUMMARY(measured_growth_bytes, "measured_growth_bytes", ETF_SIZE,
            .meaning = "How much of that came after loading began."),
    SUMMARY(measured_file_bytes, "measured_file_bytes", ETF_SIZE,
            .meaning = "The part of the growth that is pages of the model's files."),
    SUMMARY(measured_packed_bytes, "measured_packed_bytes", ETF_SIZE,
            .meaning = "The part that is XNNPACK's packed copy of the weights."),
    SUMMARY(measured_rest_bytes, "measured_rest_bytes", ETF_SIZE,
            .meaning = "The growth that neither those two nor the plan explain."),
    SUMMARY(has_bounds, "has_dynamic_shapes", ETF_FLAG,
            .meaning = "Whether some tensors count at their bounds."),
    SUMMARY(is_unsure, "has_unsure_lifetimes", ETF_FLAG,
            .meaning = "Whether the peak may be off, as with a branch or a loop.")};
const etf_columns etf_memory_summary_columns = ETF_COLUMNS(summaries);

const etf_shown etf_methods_shown[] = {{"method", "method"},
                                       {"planned_bytes", "planned"},
                                       {"peak_bytes", "peak"},
                                       {"method_allocator_bytes", "allocator"},
                                       {"weight_bytes", "weights"},
                                       {"delegate_bytes", "delegates"},
                                       {0}};

#define LIVE(...) ETF_COLUMN(etf_live_row, __VA_ARGS__)
static const etf_column live[] = {
    LIVE(method, "method", NULL, ETF_TEXT),
    LIVE(instruction, "instruction", "instr", ETF_INDEX),
    LIVE(title, "operator", "operator", ETF_TEXT),
    LIVE(live_bytes, "live_bytes", "live", ETF_SIZE,
         .meaning = "The bytes that are live at the instruction."),
    LIVE(percent, "live_percent", NULL, ETF_PERCENT, .meaning = "Their share of the arenas."),
    ETF_LAYER_COLUMNS(etf_live_row)};
const etf_columns etf_live_columns = ETF_COLUMNS(live);

const etf_shown etf_live_shown[] = {{"instruction"},
                                    {"operator"},
                                    {"module"},
                                    {"live_bytes"},
                                    {"live_percent", "", .as_bar = true},
                                    {0}};

#define ROW(...) ETF_COLUMN(etf_memory_row, __VA_ARGS__)
static const etf_column rows[] = {
    ROW(method, "method", NULL, ETF_TEXT),
    ROW(kind, "kind", "kind", ETF_WORD,
        .meaning = "`input`, `output`, `activation`, `scratch`, `state`, `weight` or `delegate`."),
    ROW(size_bytes, "bytes", "size", ETF_SIZE, .meaning = "Its size."),
    ROW(tensor, "tensor", "tensor", ETF_TEXT, .meaning = "Its dtype and shape."),
    ROW(name, "name", "name", ETF_TEXT),
    ROW(first_instruction, "first_instruction", "from", ETF_INDEX,
        .meaning = "The instruction that makes it, or else first reads it. `operator` and `module` "
                   "are that instruction's."),
    ROW(last_instruction, "last_instruction", "to", ETF_INDEX,
        .meaning = "The instruction that last reads it."),
    ROW(is_at_peak, "at_peak", "at peak", ETF_FLAG, .meaning = "Whether it is live at the peak."),
    ROW(arena, "arena", NULL, ETF_INDEX, .meaning = "The arena that holds it."),
    ROW(offset, "offset", NULL, ETF_INDEX, .meaning = "Its place in that arena, in bytes."),
    ROW(title, "operator", "operator", ETF_TEXT),
    ETF_LAYER_COLUMNS(etf_memory_row),
    ROW(file, "file", "in", ETF_WORD,
        .meaning = "Whether the data is in the `.pte` or the `.ptd` file.")};
const etf_columns etf_memory_columns = ETF_COLUMNS(rows);

const etf_shown etf_peak_tensors_shown[] = {{"kind", "at the peak"},
                                            {"bytes"},
                                            {"tensor"},
                                            {"first_instruction", .is_optional = true},
                                            {"last_instruction", .is_optional = true},
                                            {"operator", .is_optional = true},
                                            {"module"},
                                            {0}};
const etf_shown etf_tensors_shown[] = {
    {"kind"},     {"bytes"},  {"tensor"}, {"first_instruction"}, {"last_instruction"}, {"at_peak"},
    {"operator"}, {"module"}, {0}};
const etf_shown etf_data_shown[] = {{"kind", "data"},
                                    {"bytes"},
                                    {"file"},
                                    {"tensor"},
                                    {"name", .is_optional = true},
                                    {"first_instruction", "instr", .is_optional = true},
                                    {"operator", .is_optional = true},
                                    {"module"},
                                    {0}};
const etf_shown etf_unclaimed_data_shown[] = {{"kind", "data of no one method"}, {"bytes"}, {0}};
