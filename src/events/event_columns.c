// The columns of `etfast events`, and of Python's frames.
#include "events/event_rows.h"
#include "runs/places.h"

#define EVENT(field, key, ...) ETF_COLUMN(etf_event_row, field, key, NULL, __VA_ARGS__)
static const etf_column columns[] = {
    EVENT(number, "event", ETF_INDEX, .is_never_absent = true,
          .meaning = "The event's number, from 0."),
    EVENT(block, "block", ETF_INDEX, .is_never_absent = true, .fits_32_bits = true,
          .meaning = "The number of its block."),
    EVENT(run, "run", ETF_INDEX, .fits_32_bits = true),
    EVENT(label, "label", ETF_TEXT),
    EVENT(thread, "thread", ETF_TEXT),
    EVENT(kind_name, "kind", ETF_WORD,
          .meaning = "What it is, such as a span, a logged value or an allocation."),
    EVENT(name, "name", ETF_TEXT),
    EVENT(chain, "chain", ETF_INDEX, .fits_32_bits = true),
    EVENT(instruction, "instruction", ETF_INDEX, .fits_32_bits = true),
    EVENT(delegate_id, "delegate_id", ETF_INDEX, .fits_32_bits = true,
          .meaning = "The id that a delegate gave it."),
    EVENT(parent, "parent", ETF_INDEX, .meaning = "The `event` of the span around it."),
    EVENT(start, "start_ticks", ETF_TICKS, .meaning = "When it started, in the clock's ticks."),
    EVENT(end, "end_ticks", ETF_TICKS, .meaning = "When it ended."),
    EVENT(duration_us, "duration_us", ETF_DURATION, .meaning = "Its time."),
    EVENT(self_us, "self_us", ETF_DURATION,
          .meaning = "Its time without the spans within it. It is null for `Method::execute` in a "
                     "run without detail."),
    EVENT(foreign, "foreign_clock", ETF_FLAG, .is_never_absent = true,
          .meaning = "Whether it is in a delegate's own clock."),
    EVENT(event.metadata, "metadata", ETF_BYTES,
          .meaning = "A delegate's metadata, in hexadecimal."),
    EVENT(allocation_bytes, "allocation_bytes", ETF_COUNT, .meaning = "The size of an allocation."),
    EVENT(value, "value", ETF_TEXT, .meaning = "A description of a logged value."),
    EVENT(method, "method", ETF_TEXT),
    EVENT(
        method_number, "method_number", ETF_INDEX, .fits_32_bits = true,
        .meaning =
            "A number for the method, if the dump tells methods apart only by their instructions."),
    EVENT(shapes, "input_shapes", ETF_LITERAL),
    ETF_LAYER_COLUMNS(etf_event_row),
    EVENT(model, "model", ETF_TEXT)};
const etf_columns etf_event_columns = ETF_COLUMNS(columns);
