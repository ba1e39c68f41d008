// The columns of `etfast events`, and of Python's frames.
#include "events/event_rows.h"
#include "runs/places.h"

#define EVENT(field, key, ...) ETF_COLUMN(etf_event_row, field, key, NULL, __VA_ARGS__)
static const etf_column columns[] = {
    EVENT(number, "event", ETF_INDEX, .is_never_absent = true),
    EVENT(block, "block", ETF_INDEX, .is_never_absent = true, .fits_32_bits = true),
    EVENT(run, "run", ETF_INDEX, .fits_32_bits = true),
    EVENT(label, "label", ETF_TEXT),
    EVENT(thread, "thread", ETF_TEXT),
    EVENT(kind_name, "kind", ETF_WORD),
    EVENT(name, "name", ETF_TEXT),
    EVENT(chain, "chain", ETF_INDEX, .fits_32_bits = true),
    EVENT(instruction, "instruction", ETF_INDEX, .fits_32_bits = true),
    EVENT(delegate_id, "delegate_id", ETF_INDEX, .fits_32_bits = true),
    EVENT(parent, "parent", ETF_INDEX),
    EVENT(start, "start_ticks", ETF_TICKS),
    EVENT(end, "end_ticks", ETF_TICKS),
    EVENT(duration_us, "duration_us", ETF_DURATION),
    EVENT(self_us, "self_us", ETF_DURATION),
    EVENT(foreign, "foreign_clock", ETF_FLAG, .is_never_absent = true),
    EVENT(event.metadata, "metadata", ETF_BYTES),
    EVENT(allocation_bytes, "allocation_bytes", ETF_COUNT),
    EVENT(value, "value", ETF_TEXT),
    EVENT(method, "method", ETF_TEXT),
    EVENT(method_number, "method_number", ETF_INDEX, .fits_32_bits = true),
    EVENT(shapes, "input_shapes", ETF_LITERAL),
    ETF_LAYER_COLUMNS(etf_event_row),
    EVENT(model, "model", ETF_TEXT)};
const etf_columns etf_event_columns = ETF_COLUMNS(columns);
