// Listing tensors, their statistics, and the search for the first NaN.
#include "tensors/tensors.h"

#include "format/tensor_extent.h"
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
} lister;

void etf_tensor_shape(const etf_tensor_row *row, etf_stored_tensor *tensor) {
  etf_value_tensor(&row->value, row->index_in_value, tensor);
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

static void add_value(lister *l, const etf_event *event) {
  etf_describer *describer = &l->tensors->describer;
  etf_runs *runs = &l->runs;
  char digits[ETF_ID_DIGITS];
  etf_text name = etf_dictionary_keep(&describer->texts, event->value.is_output
                                                             ? etf_text_of("(output)")
                                                             : etf_event_title(event, digits));
  etf_stored_tensor tensor;
  for (size_t i = 0; runs->status == ETF_OK && etf_value_tensor(&event->value, i, &tensor); i++) {
    if (!etf_dtype_size(tensor.dtype)) {
      l->tensors->unreadable_count++;
      continue;
    }
    etf_tensor_row row = {.number = (int64_t)l->tensors->rows.count,
                          .block = (int64_t)runs->index,
                          .run = runs->run < 0 ? ETF_ABSENT : runs->run,
                          .chain = event->chain < 0 ? ETF_ABSENT : event->chain,
                          .instruction = event->chain < 0 ? ETF_ABSENT : event->instruction,
                          .name = name,
                          .title = name,
                          .shape = etf_describe_list(describer, tensor.sizes, tensor.rank),
                          .dtype = etf_dtype_name(tensor.dtype),
                          .is_output = event->value.is_output,
                          .value = event->value,
                          .index_in_value = i};
    runs->status = locate(l, &tensor, &row);
    if (runs->status == ETF_OK &&
        (!name.data || describer->failed || !ETF_APPEND(l->tensors->rows, row)))
      etf_runs_out_of_memory(runs);
  }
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
    row->layer = etf_node_layer(&l->runs, etf_event_node(&l->runs, event));
    if (row->name.size_bytes)
      continue;
    row->name = span->name;
    row->title = instruction ? etf_describe_operator(&l->tensors->describer, instruction->name,
                                                     instruction->overload)
                             : etf_short_name(span->name);
  }
}

etf_status etf_tensors_list(etf_tensors *tensors, const etf_trace *trace,
                            const etf_selection *selection, const etf_input *buffer,
                            etf_error *error) {
  *tensors = (etf_tensors){0};
  lister l = {.tensors = tensors,
              .buffer = buffer,
              .element_budget = (uint64_t)buffer->size_bytes * ELEMENTS_PER_BYTE + FREE_ELEMENTS};
  for (etf_runs_begin(&l.runs, trace, selection, error); etf_runs_next(&l.runs);) {
    size_t unnamed = tensors->rows.count;
    etf_event event;
    for (size_t i = 0; l.runs.tree.value_count && l.runs.status == ETF_OK &&
                       etf_block_event(&l.runs.block, i, &event);
         i++) {
      if (event.kind == ETF_EVENT_VALUE) {
        add_value(&l, &event);
      } else if (event.kind == ETF_EVENT_SPAN) {
        name_after_span(&l, unnamed, &event, i);
        unnamed = tensors->rows.count;
      }
    }
    if (tensors->describer.failed)
      etf_runs_out_of_memory(&l.runs);
  }
  etf_status status = etf_runs_end(&l.runs);
  if (status == ETF_OK && !tensors->rows.count)
    return ETF_FAIL(error, ETF_ERROR_ARGUMENT,
                    "the dump holds no tensors; record with `etfast run --tensors FILE`, or with a "
                    "debug level and a debug buffer");
  return status;
}

void etf_tensors_free(etf_tensors *tensors) {
  free(tensors->rows.items);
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

static etf_tensor_row found_at(etf_tensors *tensors, const etf_tensor_row *row,
                               const etf_stored_tensor *tensor, uint64_t position) {
  int64_t index[ETF_MAX_RANK];
  for (uint32_t i = tensor->rank; i--; position /= (uint64_t)tensor->sizes[i])
    index[i] = (int64_t)(position % (uint64_t)tensor->sizes[i]);
  etf_tensor_row found = *row;
  found.index = etf_describe_list(&tensors->describer, index, tensor->rank);
  return found;
}

static void search(etf_tensors *tensors, const etf_tensor_row *row, etf_first_nan *first) {
  etf_stored_tensor tensor;
  etf_elements elements;
  etf_tensor_shape(row, &tensor);
  if (!row->data || !etf_may_be_not_finite(tensor.dtype, row->data, row->extent_bytes))
    return;
  etf_elements_begin(&elements, &tensor, row->data);
  double batch[ETF_ELEMENT_BATCH];
  uint64_t inf_position = UINT64_MAX;
  for (size_t length; (length = etf_elements_next(&elements, batch));)
    for (size_t i = 0; i < length; i++) {
      if (isinf(batch[i]) && inf_position == UINT64_MAX)
        inf_position = elements.done - length + i;
      if (isnan(batch[i])) {
        first->has_nan = true;
        first->nan = found_at(tensors, row, &tensor, elements.done - length + i);
        return;
      }
    }
  if (inf_position != UINT64_MAX && (!first->has_inf || first->inf.block != row->block)) {
    first->has_inf = true;
    first->inf = found_at(tensors, row, &tensor, inf_position);
  }
}

etf_status etf_tensors_first_nan(etf_tensors *tensors, etf_first_nan *found, etf_error *error) {
  etf_first_nan first = {0}, earliest = {0};
  for (size_t i = 0; i < tensors->rows.count && !first.has_nan; i++) {
    search(tensors, &tensors->rows.items[i], &first);
    if (!earliest.has_inf)
      earliest = first;
  }
  // An infinity in another run did not cause this NaN.
  first.has_inf = first.has_inf && first.inf.block == first.nan.block;
  *found = first.has_nan ? first : earliest;
  return tensors->describer.failed ? ETF_NO_MEMORY(error) : ETF_OK;
}
