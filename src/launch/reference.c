// A write that fails shows as the end of the answers.
#include "launch/reference.h"

#include "terminal/command_line.h"

#include <errno.h>

#define NEEDS_PYTORCH                                                                              \
  "the reference needs a Python with PyTorch and NumPy: `pip install torch numpy`, or name "       \
  "another Python in ETFAST_PYTHON"

// python/etfast/_reference.py and what it imports, as the build embeds them.
extern const unsigned char etf_embedded_reference[];

etf_dialogue etf_reference_start(const char *etrecord_path, const char *method) {
  etf_dialogue reference;
  etf_command_survive_failed_writes();
  if (!etf_dialogue_start(&reference, (const char *[]){etf_command_python(), "-c",
                                                       (const char *)etf_embedded_reference,
                                                       etrecord_path, method, NULL}))
    etf_die("cannot start %s: %s; " NEEDS_PYTORCH, etf_command_python(), strerror(errno));
  return reference;
}

static void send_tensor(FILE *to, etf_logged_head head, etf_text name,
                        const etf_tensor_view *view) {
  head.dtype = view->shape.dtype;
  head.rank = (int32_t)view->shape.rank;
  head.name_bytes = (int32_t)name.size_bytes;
  fwrite(&head, sizeof head, 1, to);
  fwrite(view->shape.sizes, sizeof *view->shape.sizes, view->shape.rank, to);
  if (name.size_bytes)
    fwrite(name.data, 1, name.size_bytes, to);
  etf_elements elements;
  uint8_t batch[8 * ETF_ELEMENT_BATCH];
  etf_elements_begin(&elements, &view->shape, view->data);
  for (size_t length; (length = etf_elements_next_raw(&elements, batch));)
    fwrite(batch, etf_dtype_size(head.dtype), length, to);
}

void etf_reference_send_input(etf_dialogue *reference, const etf_tensor_view *input) {
  send_tensor(reference->to, (etf_logged_head){ETF_LOGGED_INPUT}, etf_text_of(""), input);
}

void etf_reference_send_run(etf_dialogue *reference, const etf_tensors *tensors) {
  static const etf_logged_kind kinds[] = {[ETF_RESULT] = ETF_LOGGED_KERNEL,
                                          [ETF_INNER_VALUE] = ETF_LOGGED_INNER,
                                          [ETF_DELEGATE_OUTPUT] = ETF_LOGGED_EDGE,
                                          [ETF_METHOD_OUTPUT] = ETF_LOGGED_OUTPUT};
  int64_t seen_into = ETF_ABSENT;
  for (const etf_tensor_row *row = tensors->rows.items; row != ETF_END_OF(tensors->rows); row++) {
    seen_into =
        row->role == ETF_INNER_VALUE && row->node.handle != ETF_NONE ? row->instruction : seen_into;
    if (!kinds[row->role] || (row->role == ETF_DELEGATE_OUTPUT && row->instruction == seen_into))
      continue;
    const etf_tensor_view view = etf_view_of_row(row);
    send_tensor(reference->to,
                (etf_logged_head){(int32_t)kinds[row->role], (int32_t)row->instruction,
                                  (int32_t)row->node.handle, row->node.has_range,
                                  row->node.is_quantized},
                row->title, &view);
  }
  fwrite(&(etf_logged_head){ETF_LOGGED_END}, sizeof(etf_logged_head), 1, reference->to);
  fflush(reference->to);
}

static void *take(etf_dialogue *reference, uint64_t size_bytes) {
  char *bytes = size_bytes < SIZE_MAX ? calloc((size_t)size_bytes + 1, 1) : NULL;
  if (!bytes)
    etf_die("out of memory");
  if (fread(bytes, 1, (size_t)size_bytes, reference->from) != size_bytes)
    etf_die(etf_dialogue_end(reference) ? "PyTorch's process died while it worked out the reference"
                                        : NEEDS_PYTORCH);
  return bytes;
}

static bool take_pair(etf_dialogue *reference, etf_accuracy *accuracy,
                      const etf_answer_head *head) {
  if ((uint32_t)head->count > ETF_MAX_RANK || head->kind >= ETF_ANSWER_KINDS)
    return false;
  etf_stored_tensor shape = {ETF_FLOAT32, (uint32_t)head->count};
  int64_t *sizes = take(reference, shape.rank * sizeof *sizes);
  memcpy(shape.sizes, sizes, shape.rank * sizeof *sizes);
  free(sizes);
  etf_set_strides(&shape, NULL);
  const uint64_t size_bytes = etf_element_count(&shape) * sizeof(float);
  uint8_t *both = take(reference, 2 * size_bytes);
  const bool ok = etf_accuracy_add_pair(
      accuracy, head, (etf_tensor_view[]){{shape, both}, {shape, both + size_bytes}});
  free(both);
  return ok;
}

static bool take_text(etf_dialogue *reference, etf_accuracy *accuracy,
                      const etf_answer_head *head) {
  char *text = take(reference, (uint32_t)head->count);
  if (head->kind == ETF_ANSWER_FAILURE)
    etf_die("%s", text);
  ETF_NOTE(&accuracy->notes, head->kind == ETF_ANSWER_NO_FLOAT_WEIGHTS, "no_float_weights",
           "The ETRecord lacks the float version of some weights, so their rounding is not "
           "counted. `etfast diff` against a float export counts it.");
  const bool ok = head->kind != ETF_ANSWER_ROW ||
                  etf_accuracy_add_row(accuracy, (etf_text){text, (uint32_t)head->count});
  free(text);
  return ok;
}

void etf_reference_take_answers(etf_dialogue *reference, etf_accuracy *accuracy) {
  for (bool is_last = false; !is_last;) {
    etf_answer_head *head = take(reference, sizeof *head);
    if (!(head->kind >= ETF_PAIR_MODEL_OUTPUT ? take_pair : take_text)(reference, accuracy, head))
      etf_die("out of memory, or the reference has sent nonsense");
    is_last = head->kind == ETF_ANSWER_END;
    free(head);
  }
}
