// Lists a trace's tensors, and gives their statistics.
#include "tensors/tensors.h"

#include "format/tensor_extent.h"
#include "model/dataflow.h"
#include "read/trace.h"
#include "tensors/elements.h"

#include <math.h>
#include <stdlib.h>

// Broadcast tensors have more elements than bytes, but not without bound.
#define ELEMENTS_PER_BYTE 64
#define FREE_ELEMENTS (UINT64_C(1) << 27)

typedef struct lister {
  etf_tensors *tensors;
  etf_runs runs;
  const etf_input *buffer;
  uint64_t element_budget;
  size_t unreadable_tensors, unchecked_runs;
  size_t calls[ETF_OTHER_INNER_VALUES + 1]; // Of delegates, by what was seen within them.
  const etf_block_section *next_section;
  const etf_method *followed_method;
  etf_dataflow flow; // Of that.
} lister;

void etf_tensor_shape(const etf_tensor_row *row, etf_stored_tensor *tensor) {
  etf_value_tensor(&row->value, row->index_in_value, tensor);
}

etf_tensor_view etf_view_of_row(const etf_tensor_row *row) {
  etf_tensor_view view = {.data = row->data};
  etf_tensor_shape(row, &view.shape);
  return view;
}

static etf_status locate(lister *l, const etf_stored_tensor *tensor, etf_tensor_row *row) {
  etf_error *error = l->runs.error;
  uint64_t extent, count = etf_element_count(tensor), size_bytes = l->buffer->size_bytes;
  if (!etf_tensor_extent(etf_dtype_size(tensor->dtype), tensor->rank, tensor->sizes,
                         tensor->strides, &extent) ||
      (extent && tensor->offset < 0))
    return ETF_FAIL(error, ETF_ERROR_FORMAT,
                    "a tensor in block %zu has an impossible shape or offset", l->runs.index);
  if (!extent)
    return ETF_OK;
  if (extent > size_bytes || (uint64_t)tensor->offset > size_bytes - extent)
    return ETF_FAIL(error, ETF_ERROR_FORMAT,
                    "the buffer is too short: a tensor in block %zu ends at byte %s, and the "
                    "buffer has %s; pass the whole debug buffer that was recorded with this dump",
                    l->runs.index, ETF_GROUPED((uint64_t)tensor->offset + extent),
                    ETF_GROUPED(size_bytes));
  if (count > l->element_budget)
    return ETF_FAIL(error, ETF_ERROR_TOO_LARGE,
                    "the tensors have more than %d elements for each byte of the buffer",
                    ELEMENTS_PER_BYTE);
  l->element_budget -= count;
  row->data = l->buffer->data + tensor->offset;
  row->extent_bytes = (size_t)extent;
  return ETF_OK;
}

static etf_status place_inner_value(etf_runs *runs, etf_tensor_row *row) {
  const etf_model_view model = {runs->model->program, runs->method, runs->model->etrecord,
                                runs->places.recorded_method};
  const etf_instruction *call =
      runs->method ? etf_program_instruction(model.program, model.method, (int32_t)row->chain,
                                             (int32_t)row->instruction)
                   : NULL;
  const char *mark = strstr(row->name.data, ETF_NODE_MARK);
  if (!call || !mark || !etf_text_is(call->name, ETF_XNNPACK_BACKEND))
    return ETF_OK;
  etf_inner_place place;
  const etf_status status =
      etf_place_inner_value(&runs->places, &model, call,
                            strtoul(mark + strlen(ETF_NODE_MARK), NULL, 10), &place, runs->error);
  if (!place.node)
    return status;
  row->layer = place.layer ? *place.layer : (etf_layer){0};
  row->node.handle = place.node->handle;
  row->node.has_range = place.node->has_range;
  row->node.is_quantized = place.output->scale > 0;
  return status;
}

static void add_value(lister *l, const etf_event *event) {
  etf_describer *describer = &l->tensors->describer;
  etf_runs *runs = &l->runs;
  char digits[ETF_ID_DIGITS];
  etf_text name = etf_dictionary_keep(&describer->texts, event->value.is_output
                                                             ? etf_text_of("(output)")
                                                             : etf_event_title(event, digits));
  etf_tensor_role role = name.size_bytes ? ETF_INNER_VALUE : ETF_RESULT;
  role = event->value.is_output ? ETF_METHOD_OUTPUT : role;
  etf_stored_tensor tensor;
  for (size_t i = 0; runs->status == ETF_OK && etf_value_tensor(&event->value, i, &tensor); i++) {
    if (!etf_dtype_size(tensor.dtype)) {
      l->unreadable_tensors++;
      continue;
    }
    etf_tensor_row row = {.block = (int64_t)runs->index,
                          .run = runs->run < 0 ? ETF_ABSENT : runs->run,
                          .chain = event->chain < 0 ? ETF_ABSENT : event->chain,
                          .instruction = event->chain < 0 ? ETF_ABSENT : event->instruction,
                          .name = name,
                          .title = name,
                          .shape = etf_describe_list(describer, tensor.sizes, tensor.rank),
                          .dtype = etf_dtype_name(tensor.dtype),
                          .is_output = event->value.is_output,
                          .role = role,
                          .node.handle = ETF_NONE,
                          .value = event->value,
                          .index_in_value = i};
    runs->status = locate(l, &tensor, &row);
    if (runs->status == ETF_OK && role == ETF_INNER_VALUE && name.data)
      runs->status = place_inner_value(runs, &row);
    if (runs->status == ETF_OK &&
        (!name.data || describer->failed || !ETF_APPEND(l->tensors->rows, row)))
      etf_runs_out_of_memory(runs);
  }
}

// By the model, or -1.
static int64_t count_outputs(lister *l, const etf_instruction *call) {
  const etf_runs *runs = &l->runs;
  if (call && l->followed_method != runs->method) {
    etf_error ignored;
    etf_dataflow_free(&l->flow);
    l->followed_method = runs->method;
    const etf_status status =
        etf_dataflow_build(&l->flow, runs->model->program, runs->method, &ignored);
    l->flow.steps.count = status == ETF_OK ? l->flow.steps.count : 0;
    l->tensors->describer.failed |= status == ETF_ERROR_MEMORY;
  }
  if (!call || !l->flow.steps.count)
    return -1;
  const etf_step *step =
      &l->flow.steps.items[call - etf_method_instructions(runs->model->program, runs->method)];
  int64_t count = 0;
  for (size_t i = 0; i < step->operand_count; i++)
    count += step->operands[i].is_written;
  return count;
}

// The runner stores one for each of XNNPACK's calls, in their order.
static bool take_tag(lister *l, const etf_event *span, etf_delegate_values_tag *tag) {
  while (l->next_section != l->runs.sections.end &&
         (l->next_section->tag != ETF_TAG_DELEGATE_VALUES ||
          l->next_section->payload.size_bytes < sizeof *tag))
    l->next_section++;
  if (l->next_section == l->runs.sections.end)
    return false;
  memcpy(tag, l->next_section->payload.data, sizeof *tag);
  l->next_section += tag->instruction == (uint32_t)span->instruction;
  return tag->instruction == (uint32_t)span->instruction;
}

static void reverse(etf_tensor_row *rows, size_t count) {
  for (size_t i = 0; i < count / 2; i++) {
    const etf_tensor_row first = rows[i];
    rows[i] = rows[count - 1 - i];
    rows[count - 1 - i] = first;
  }
}

// The rows from `first` on are the call's inner values, and then its arguments. The inputs among
// those move to the front, where they belong in time.
static void sort_out_arguments(lister *l, size_t first, const etf_event *span,
                               const etf_instruction *call) {
  etf_delegate_values_tag tag = {0};
  const bool has_tag = take_tag(l, span, &tag);
  const size_t count = l->tensors->rows.count - first;
  if (!count)
    return;
  etf_tensor_row *rows = &l->tensors->rows.items[first];
  size_t inner = 0;
  while (inner < count && rows[inner].role == ETF_INNER_VALUE)
    inner++;
  const int64_t arguments = (int64_t)(count - inner),
                outputs = has_tag ? arguments - tag.input_count : count_outputs(l, call);
  const size_t inputs = (size_t)ETF_MAX(arguments - ETF_MAX(outputs, 1), 0);
  for (size_t i = inner; i < count; i++)
    rows[i].role = ETF_DELEGATE_OUTPUT;
  for (size_t i = inner; i < inner + inputs; i++) {
    rows[i].role = outputs < 0 ? ETF_ARGUMENT : ETF_DELEGATE_INPUT;
    rows[i].layer = (etf_layer){0};
  }
  reverse(rows, inner);
  reverse(rows + inner, inputs);
  reverse(rows, inner + inputs);
  l->calls[inner ? ETF_MIN(tag.inner_values, ETF_OTHER_INNER_VALUES) : ETF_NO_INNER_VALUES]++;
}

// A kernel logs its outputs just before its span ends, so that span names the rows from `first`.
static void name_after_span(lister *l, size_t first, const etf_event *span, size_t event) {
  const etf_instruction *instruction = etf_program_instruction(
      l->runs.model->program, l->runs.method, span->chain, span->instruction);
  for (size_t i = first; i < l->tensors->rows.count; i++) {
    etf_tensor_row *row = &l->tensors->rows.items[i];
    if ((span->chain >= 0 && row->instruction != span->instruction) ||
        etf_role_in(etf_role_of(span->name), ETF_METHOD_ROLES))
      continue;
    if (!row->layer.module.data)
      row->layer = etf_node_layer(&l->runs, etf_event_node(&l->runs, event));
    if (row->name.size_bytes)
      continue;
    row->name = span->name;
    row->title = instruction ? etf_describe_operator(&l->tensors->describer, instruction->name,
                                                     instruction->overload)
                             : etf_short_name(span->name);
  }
  if (etf_role_of(span->name) == ETF_ROLE_DELEGATE_CALL)
    sort_out_arguments(l, first, span, instruction);
}

// A value that was lost may have reached the buffer all the same.
static void check_buffer(lister *l, size_t first) {
  const etf_losses *losses = &l->runs.trace->info.losses;
  uint64_t stored, found = 0;
  if (first == l->tensors->rows.count || l->runs.status != ETF_OK)
    return;
  if (!etf_read_block_section(l->runs.sections, ETF_TAG_CHECKSUM, &stored, sizeof stored) ||
      losses->lost_values || losses->dropped_events) {
    l->unchecked_runs++;
    return;
  }
  for (size_t i = first; i < l->tensors->rows.count; i++)
    found += etf_hash_bytes(l->tensors->rows.items[i].data, l->tensors->rows.items[i].extent_bytes);
  if (found != stored)
    l->runs.status = ETF_FAIL(l->runs.error, ETF_ERROR_FORMAT,
                              "the buffer's checksum is not the dump's; pass the buffer that was "
                              "recorded with this dump");
}

static void add_block(lister *l) {
  const size_t first = l->tensors->rows.count;
  size_t unnamed = first;
  etf_event event;
  l->next_section = l->runs.sections.next;
  for (size_t i = 0; l->runs.tree.value_count && l->runs.status == ETF_OK &&
                     etf_block_event(&l->runs.block, i, &event);
       i++) {
    if (event.kind == ETF_EVENT_VALUE) {
      add_value(l, &event);
    } else if (event.kind == ETF_EVENT_SPAN) {
      name_after_span(l, unnamed, &event, i);
      unnamed = l->tensors->rows.count;
    }
  }
  check_buffer(l, first);
  if (l->tensors->describer.failed)
    etf_runs_out_of_memory(&l->runs);
}

static void add_notes(const lister *l, const etf_trace *trace) {
  etf_notes *notes = &l->tensors->notes;
  ETF_NOTE(notes, l->calls[ETF_NO_INNER_VALUES], "unseen_delegates",
           "For %s, only the inputs and outputs were logged. `etfast run --tensors` sees inside "
           "XNNPACK, if it understands the graph.",
           ETF_COUNTED(l->calls[ETF_NO_INNER_VALUES], "delegate call"));
  ETF_NOTE(notes, l->calls[ETF_SOME_INNER_VALUES], "unseen_values",
           "Only some of the values within %s could be logged.",
           ETF_COUNTED(l->calls[ETF_SOME_INNER_VALUES], "delegate call"));
  ETF_NOTE(notes, l->calls[ETF_OTHER_INNER_VALUES], "other_rounding",
           "The values within %s come from a copy whose outputs were not quite the same, since "
           "XNNPACK could fuse less in it.",
           ETF_COUNTED(l->calls[ETF_OTHER_INNER_VALUES], "delegate call"));
  ETF_NOTE(notes, l->unreadable_tensors, "unknown_dtype",
           "This etfast does not know the dtype of %s, and has not looked at that.",
           ETF_COUNTED(l->unreadable_tensors, "tensor"));
  ETF_NOTE(notes, trace->info.losses.lost_values, "lost_values",
           "The recording lost %s, which could not be stored.",
           ETF_COUNTED(trace->info.losses.lost_values, "value"));
  ETF_NOTE(
      notes, l->unchecked_runs, "unchecked_buffer",
      "The dump has no checksum of its tensors, so it is not known that this buffer is its own.");
}

etf_status etf_tensors_list(etf_tensors *tensors, const etf_trace *trace,
                            const etf_selection *selection, const etf_input *buffer,
                            etf_error *error) {
  static const char *const roles[] = {
      "result", "inner", "delegate_input", "delegate_output", "delegate_argument", "output"};
  *tensors = (etf_tensors){0};
  lister l = {.tensors = tensors,
              .buffer = buffer,
              .element_budget = (uint64_t)buffer->size_bytes * ELEMENTS_PER_BYTE + FREE_ELEMENTS};
  for (etf_runs_begin(&l.runs, trace, selection, error); etf_runs_next(&l.runs);)
    add_block(&l);
  for (size_t i = 0; i < tensors->rows.count; i++) {
    tensors->rows.items[i].number = (int64_t)i;
    tensors->rows.items[i].role_name = roles[tensors->rows.items[i].role];
  }
  add_notes(&l, trace);
  etf_dataflow_free(&l.flow);
  const etf_status status = etf_runs_end(&l.runs);
  if (status == ETF_OK && !tensors->rows.count)
    return ETF_FAIL(error, ETF_ERROR_ARGUMENT,
                    "the dump holds no tensors; record with `etfast run --tensors FILE`, or with a "
                    "debug level and a debug buffer");
  return status == ETF_OK && tensors->notes.failed ? ETF_NO_MEMORY(error) : status;
}

void etf_tensors_free(etf_tensors *tensors) {
  free(tensors->rows.items);
  etf_notes_free(&tensors->notes);
  etf_describer_free(&tensors->describer);
}

void etf_tensor_measure(etf_tensor_row *row) {
  etf_stored_tensor tensor;
  etf_elements elements;
  etf_tensor_shape(row, &tensor);
  etf_elements_begin(&elements, &tensor, row->data);
  double batch[ETF_ELEMENT_BATCH], min = INFINITY, max = -INFINITY, sum = 0;
  row->nan_count = row->inf_count = 0;
  for (size_t length; row->data && (length = etf_elements_next(&elements, batch));) {
    double batch_sum = 0; // Summing in two steps keeps the rounding error small.
    for (size_t i = 0; i < length; i++) {
      if (!isfinite(batch[i])) {
        if (isnan(batch[i]))
          row->nan_count++;
        else
          row->inf_count++;
        continue;
      }
      min = batch[i] < min ? batch[i] : min;
      max = batch[i] > max ? batch[i] : max;
      batch_sum += batch[i];
    }
    sum += batch_sum;
  }
  double finite = (double)(elements.done - (uint64_t)row->nan_count - (uint64_t)row->inf_count);
  row->min = finite > 0 ? min : NAN;
  row->max = finite > 0 ? max : NAN;
  row->mean = finite > 0 ? sum / finite : NAN;
}
