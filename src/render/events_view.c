// Events, a line each.
#include "render/views.h"

#include "analyze/event_rows.h"
#include "model/describe.h"

#include <stdlib.h>

typedef struct line {
  etf_event_row row;
  etf_text start, end, value; // Ticks may need all 64 bits, and may be absent.
} line;

#define ROW(field, key, type) ETF_COLUMN(line, row.field, key, NULL, type)
static const etf_column columns[] = {ROW(number, "event", ETF_INDEX),
                                     ROW(block, "block", ETF_INDEX),
                                     ROW(run, "run", ETF_INDEX),
                                     ROW(label, "label", ETF_TEXT),
                                     ROW(thread, "thread", ETF_TEXT),
                                     ROW(kind_name, "kind", ETF_WORD),
                                     ROW(name, "name", ETF_TEXT),
                                     ROW(chain, "chain", ETF_INDEX),
                                     ROW(instruction, "instruction", ETF_INDEX),
                                     ROW(delegate_id, "delegate_id", ETF_INDEX),
                                     ROW(parent, "parent", ETF_INDEX),
                                     ETF_COLUMN(line, start, "start_ticks", NULL, ETF_LITERAL),
                                     ETF_COLUMN(line, end, "end_ticks", NULL, ETF_LITERAL),
                                     ROW(duration_us, "duration_us", ETF_DURATION),
                                     ROW(self_us, "self_us", ETF_DURATION),
                                     ROW(foreign, "foreign_clock", ETF_FLAG),
                                     ROW(event.metadata, "metadata", ETF_BYTES),
                                     ROW(allocation_bytes, "allocation_bytes", ETF_COUNT),
                                     ETF_COLUMN(line, value, "value", NULL, ETF_TEXT)};

static void print_value(etf_printer *out, const etf_stored_value *value) {
  etf_stored_tensor tensor;
  if (value->kind == ETF_VALUE_NONE)
    etf_print(out, "none");
  else if (value->kind == ETF_VALUE_BOOL)
    etf_print(out, value->integer ? "bool true" : "bool false");
  else if (value->kind == ETF_VALUE_INT)
    etf_printf(out, "int %lld", (long long)value->integer);
  else if (value->kind < ETF_VALUE_TENSOR)
    etf_printf(out, value->kind == ETF_VALUE_FLOAT ? "float %.9g" : "double %.17g", value->number);
  for (size_t i = 0; etf_value_tensor(value, i, &tensor); i++) {
    etf_printf(out, "%s%s[", i ? " " : "", etf_dtype_name(tensor.dtype));
    for (uint32_t k = 0; k < tensor.rank; k++)
      etf_printf(out, "%s%lld", k ? "," : "", (long long)tensor.sizes[k]);
    etf_print(out, "]");
  }
}

// `scratch` holds the line's own text.
static void complete(line *next, etf_printer *scratch) {
  const etf_event *event = &next->row.event;
  next->start = next->end = next->value = (etf_text){0};
  scratch->bytes.count = 0;
  if (next->row.node) {
    etf_print_unsigned(scratch, event->start_ticks);
    size_t start_bytes = scratch->bytes.count;
    etf_print_unsigned(scratch, event->end_ticks);
    next->start = (etf_text){scratch->bytes.items, start_bytes};
    next->end = (etf_text){scratch->bytes.items + start_bytes, scratch->bytes.count - start_bytes};
  } else if (event->kind == ETF_EVENT_VALUE) {
    print_value(scratch, &event->value);
    next->value = (etf_text){scratch->bytes.items, scratch->bytes.count};
  }
}

etf_status etf_print_events(etf_printer *out, const etf_trace *trace,
                            const etf_selection *selection, etf_format format, etf_error *error) {
  etf_printer scratch = {0};
  if (format == ETF_FORMAT_CSV)
    etf_print_csv_header(out, ETF_COLUMNS(columns));
  etf_event_rows rows;
  etf_event_rows_begin(&rows, trace, selection, error);
  for (line next; !out->error && etf_event_rows_next(&rows, &next.row);) {
    complete(&next, &scratch);
    if (format == ETF_FORMAT_CSV) {
      etf_print_csv_row(out, ETF_COLUMNS(columns), &next);
    } else {
      etf_print_json_object(out, ETF_COLUMNS(columns), &next);
      etf_print(out, "\n");
    }
  }
  free(scratch.bytes.items);
  return etf_event_rows_end(&rows);
}
