// The columns of a model's memory.
#include "plan/memory.h"
#include "runs/places.h"

#define SUMMARY(field, key, type) ETF_COLUMN(etf_memory_summary, field, key, NULL, type)
static const etf_column summaries[] = {
    SUMMARY(method, "method", ETF_TEXT),
    SUMMARY(planned_bytes, "planned_bytes", ETF_SIZE),
    SUMMARY(arena_list, "arena_bytes", ETF_LITERAL),
    SUMMARY(peak_bytes, "peak_bytes", ETF_SIZE),
    SUMMARY(peak_instruction, "peak_instruction", ETF_INDEX),
    SUMMARY(peak_operator, "peak_operator", ETF_TEXT),
    SUMMARY(peak_layer.module, "peak_module", ETF_TEXT),
    SUMMARY(above_peak_bytes, "above_peak_bytes", ETF_SIZE),
    SUMMARY(above_peak_percent, "above_peak_percent", ETF_PERCENT),
    SUMMARY(weight_bytes, "weight_bytes", ETF_SIZE),
    SUMMARY(state_bytes, "state_bytes", ETF_SIZE),
    SUMMARY(delegate_bytes, "delegate_bytes", ETF_SIZE),
    SUMMARY(unplanned_bytes, "unplanned_bytes", ETF_SIZE),
    SUMMARY(ram_bytes, "ram_bytes", ETF_SIZE),
    SUMMARY(flash_bytes, "flash_bytes", ETF_SIZE),
    SUMMARY(method_allocator_bytes, "method_allocator_bytes", ETF_SIZE),
    SUMMARY(scratch_bytes, "scratch_bytes", ETF_SIZE),
    SUMMARY(device_bytes, "device_bytes", ETF_SIZE),
    SUMMARY(external_bytes, "external_bytes", ETF_SIZE),
    SUMMARY(trace_buffer_bytes, "trace_buffer_bytes", ETF_SIZE),
    SUMMARY(pointer_bits, "pointer_bits", ETF_COUNT),
    SUMMARY(measured_peak_bytes, "measured_peak_bytes", ETF_SIZE),
    SUMMARY(measured_growth_bytes, "measured_growth_bytes", ETF_SIZE),
    SUMMARY(measured_file_bytes, "measured_file_bytes", ETF_SIZE),
    SUMMARY(measured_packed_bytes, "measured_packed_bytes", ETF_SIZE),
    SUMMARY(measured_rest_bytes, "measured_rest_bytes", ETF_SIZE),
    SUMMARY(has_bounds, "has_dynamic_shapes", ETF_FLAG),
    SUMMARY(is_unsure, "has_unsure_lifetimes", ETF_FLAG)};
const etf_columns etf_memory_summary_columns = ETF_COLUMNS(summaries);

#define LIVE(...) ETF_COLUMN(etf_live_row, __VA_ARGS__)
static const etf_column live[] = {LIVE(method, "method", NULL, ETF_TEXT),
                                  LIVE(instruction, "instruction", "instr", ETF_INDEX),
                                  LIVE(title, "operator", "operator", ETF_TEXT),
                                  LIVE(live_bytes, "live_bytes", "live", ETF_SIZE),
                                  LIVE(percent, "live_percent", NULL, ETF_PERCENT),
                                  ETF_LAYER_COLUMNS(etf_live_row)};
const etf_columns etf_live_columns = ETF_COLUMNS(live);

const etf_shown etf_live_shown[] = {{"instruction"},
                                    {"operator"},
                                    {"module"},
                                    {"live_bytes"},
                                    {"live_percent", "", .as_bar = true},
                                    {0}};

#define ROW(...) ETF_COLUMN(etf_memory_row, __VA_ARGS__)
static const etf_column rows[] = {ROW(method, "method", NULL, ETF_TEXT),
                                  ROW(kind, "kind", "kind", ETF_WORD),
                                  ROW(size_bytes, "bytes", "size", ETF_SIZE),
                                  ROW(tensor, "tensor", "tensor", ETF_TEXT),
                                  ROW(name, "name", "name", ETF_TEXT),
                                  ROW(first_instruction, "first_instruction", "from", ETF_INDEX),
                                  ROW(last_instruction, "last_instruction", "to", ETF_INDEX),
                                  ROW(is_at_peak, "at_peak", "at peak", ETF_FLAG),
                                  ROW(arena, "arena", NULL, ETF_INDEX),
                                  ROW(offset, "offset", NULL, ETF_INDEX),
                                  ROW(title, "operator", "operator", ETF_TEXT),
                                  ETF_LAYER_COLUMNS(etf_memory_row),
                                  ROW(file, "file", "in", ETF_WORD)};
const etf_columns etf_memory_columns = ETF_COLUMNS(rows);

const etf_shown etf_peak_tensors_shown[] = {
    {"kind", "at the peak"}, {"bytes"},    {"tensor"}, {"first_instruction"},
    {"last_instruction"},    {"operator"}, {"module"}, {0}};
const etf_shown etf_tensors_shown[] = {
    {"kind"},     {"bytes"},  {"tensor"}, {"first_instruction"}, {"last_instruction"}, {"at_peak"},
    {"operator"}, {"module"}, {0}};
const etf_shown etf_data_shown[] = {{"kind", "data"}, {"bytes"},  {"file"},
                                    {"tensor"},       {"name"},   {"first_instruction", "instr"},
                                    {"operator"},     {"module"}, {0}};
const etf_shown etf_unclaimed_data_shown[] = {{"kind", "data of no one method"}, {"bytes"}, {0}};
