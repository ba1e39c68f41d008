// Joins each event with its node.
#include "events/event_rows.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

// By etf_event_kind.
static const char *const kind_names[] = {"unknown", "span", "delegate", "allocation", "value"};

void etf_event_rows_begin(etf_event_rows *rows, const etf_trace *trace,
                          const etf_selection *selection, etf_error *error) {
  *rows = (etf_event_rows){0};
  etf_runs_begin(&rows->runs, trace, selection, error);
}

static void fill_span(const etf_event_rows *rows, etf_event_row *row, const etf_node *node) {
  const etf_runs *runs = &rows->runs;
  row->start = (etf_ticks){row->event.start_ticks, true};
  row->end = (etf_ticks){row->event.end_ticks, true};
  row->name = etf_node_name(&runs->tree, node);
  row->foreign = node->foreign;
  row->layer = etf_node_layer(runs, node);
  if (node->parent != ETF_NONE)
    row->parent = rows->first_number + runs->tree.nodes.items[node->parent].event;
  if (!node->foreign) {
    row->duration_us = (double)etf_node_ticks(node) * 1e6 / runs->tick_hz;
    row->self_us = (double)node->self_ticks * 1e6 / runs->tick_hz;
  }
  // What a run's operators took is not known if they were not recorded, so neither is the rest.
  if (!runs->has_detail && node->role == ETF_ROLE_EXECUTE)
    row->self_us = NAN;
}

static void print_value(etf_printer *out, const etf_stored_value *value) {
  if (value->kind == ETF_VALUE_NONE) {
    etf_print(out, "none");
  } else if (value->kind == ETF_VALUE_BOOL) {
    etf_print(out, value->integer ? "bool true" : "bool false");
  } else if (value->kind == ETF_VALUE_INT) {
    etf_printf(out, "int %lld", (long long)value->integer);
  } else if (value->kind == ETF_VALUE_FLOAT) {
    etf_print(out, "float ");
    etf_print_digits(out, value->number, FLT_DECIMAL_DIG);
  } else if (value->kind == ETF_VALUE_DOUBLE) {
    etf_print(out, "double ");
    etf_print_digits(out, value->number, DBL_DECIMAL_DIG);
  }
  etf_stored_tensor tensor;
  for (size_t i = 0; etf_value_tensor(value, i, &tensor); i++) {
    etf_printf(out, "%s%s[", i ? " " : "", etf_dtype_name(tensor.dtype));
    for (uint32_t k = 0; k < tensor.rank; k++)
      etf_printf(out, "%s%lld", k ? "," : "", (long long)tensor.sizes[k]);
    etf_print(out, "]");
  }
}

bool etf_event_rows_next(etf_event_rows *rows, etf_event_row *row) {
  const etf_runs *runs = &rows->runs;
  const etf_event *event = &row->event;
  while (!etf_block_event(&runs->block, rows->next_event, &row->event)) {
    rows->first_number += (int64_t)rows->next_event;
    rows->next_event = 0;
    if (!etf_runs_next(&rows->runs))
      return false;
  }
  size_t index = rows->next_event++;
  row->kind_name = kind_names[event->kind];
  row->label = runs->block.name;
  row->model = runs->identity.model;
  row->method = runs->identity.method;
  row->shapes = runs->identity.shapes;
  row->method_number = runs->identity.method_number ? runs->identity.method_number : ETF_ABSENT;
  row->thread = runs->block.thread_name;
  row->name = row->value = (etf_text){0};
  row->number = rows->first_number + (int64_t)index;
  row->block = (int64_t)runs->index;
  row->run = runs->run < 0 ? ETF_ABSENT : runs->run;
  row->chain = event->chain < 0 ? ETF_ABSENT : event->chain;
  row->instruction = event->chain < 0 ? ETF_ABSENT : event->instruction;
  row->delegate_id = event->delegate_id == ETF_NO_ID ? ETF_ABSENT : event->delegate_id;
  row->parent = row->allocation_bytes = ETF_ABSENT;
  row->duration_us = row->self_us = NAN;
  row->foreign = false;
  row->layer = (etf_layer){0};
  row->start = row->end = (etf_ticks){0};
  if (event->kind == ETF_EVENT_SPAN || event->kind == ETF_EVENT_DELEGATE) {
    fill_span(rows, row, etf_event_node(runs, index));
  } else if (event->kind == ETF_EVENT_ALLOCATION) {
    etf_block_allocator(&runs->block, event->allocator_id, &row->name);
    row->allocation_bytes = (int64_t)event->allocation_bytes;
  } else if (event->kind == ETF_EVENT_VALUE) {
    row->name = etf_event_title(event, rows->digits);
    rows->value.bytes.count = 0;
    print_value(&rows->value, &event->value);
    row->value = etf_printed(&rows->value);
    if (rows->value.error)
      return etf_runs_out_of_memory(&rows->runs);
  }
  return true;
}

etf_status etf_event_rows_end(etf_event_rows *rows) {
  free(rows->value.bytes.items);
  return etf_runs_end(&rows->runs);
}
