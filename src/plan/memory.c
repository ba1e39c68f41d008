// Methods may share weights and delegates' data, which count for each, and once for the whole.
#include "plan/memory.h"

#include "format/bytes.h"
#include "plan/runtime_needs.h"
#include "runs/model_match.h"
#include "runs/record_match.h"

#include <stdlib.h>

// Data that has been counted, by its number, its name or its address.
typedef struct ledger {
  etf_dictionary weights, external_weights, blobs, named;
  int64_t external_bytes, xnnpack_bytes;
} ledger;

typedef struct surveyor {
  etf_memory *memory;
  const etf_program *program;
  const etf_layer **layers; // By instruction of the program.
  ledger of_selected, of_file;
  etf_dictionary names_in_file, shared_state;
  int64_t file_weight_bytes, shared_bytes;
  uint32_t pointer_bits;
  size_t weights_left; // Calls that share a blob must not make the work outgrow the file.
  bool out_of_memory;

  // The current method.
  etf_dataflow flow;
  ledger of_method;
  etf_memory_summary summary;
} surveyor;

static void free_ledger(ledger *counted) {
  etf_dictionary_free(&counted->weights);
  etf_dictionary_free(&counted->external_weights);
  etf_dictionary_free(&counted->blobs);
  etf_dictionary_free(&counted->named);
  *counted = (ledger){0};
}

// The size, or 0 if the key was counted before.
static int64_t count_once(surveyor *s, etf_dictionary *counted, etf_text key, uint64_t size_bytes) {
  const size_t before = counted->keys.count;
  s->out_of_memory |= etf_dictionary_add(counted, key) == ETF_NONE;
  return counted->keys.count > before ? (int64_t)ETF_MIN(size_bytes, ETF_MAX_TENSOR_BYTES) : 0;
}

static int64_t count_weight(surveyor *s, ledger *counted, const etf_model_value *value) {
  if (!value->is_external)
    return count_once(s, &counted->weights, ETF_KEY(value->data_index), value->size_bytes);
  const int64_t size_bytes =
      count_once(s, &counted->external_weights, value->name, value->size_bytes);
  counted->external_bytes += size_bytes;
  return size_bytes;
}

static int64_t count_delegate(surveyor *s, ledger *counted, etf_text blob) {
  int64_t size_bytes = count_once(s, &counted->blobs, ETF_KEY(blob), blob.size_bytes);
  etf_xnn_weight weight;
  for (size_t i = 0; size_bytes && s->weights_left && etf_xnn_weight_at(blob, i, &weight); i++) {
    s->weights_left--;
    if (!weight.name.size_bytes) {
      counted->xnnpack_bytes += (int64_t)ETF_MIN(weight.size_bytes, blob.size_bytes);
      continue;
    }
    const int64_t own_bytes = count_once(s, &counted->named, weight.name, weight.size_bytes);
    size_bytes += own_bytes;
    counted->xnnpack_bytes += own_bytes;
    if (etf_dictionary_find(&s->names_in_file, weight.name) == ETF_NONE)
      counted->external_bytes += own_bytes;
  }
  return size_bytes;
}

static etf_text title_of(surveyor *s, uint32_t step) {
  static const char *const control_flow[] = {[ETF_INSTRUCTION_MOVE] = "(move)",
                                             [ETF_INSTRUCTION_JUMP] = "(jump)",
                                             [ETF_INSTRUCTION_FREE] = "(free)"};
  if (step == ETF_NONE)
    return (etf_text){0};
  const etf_instruction *instruction = s->flow.steps.items[step].instruction;
  if ((size_t)instruction->kind < ETF_COUNT_OF(control_flow) && control_flow[instruction->kind])
    return etf_text_of(control_flow[instruction->kind]);
  return etf_describe_operator(&s->memory->describer, instruction->name, instruction->overload);
}

static etf_layer layer_of(const surveyor *s, uint32_t step) {
  if (step == ETF_NONE)
    return (etf_layer){0};
  const etf_instruction *instruction = s->flow.steps.items[step].instruction;
  return etf_layer_of((etf_place){s->layers[instruction - s->program->instructions.items],
                                  .is_from_call = instruction->kind == ETF_INSTRUCTION_DELEGATE});
}

static etf_memory_row new_row(surveyor *s, const char *kind, int64_t size_bytes, uint32_t step) {
  const int64_t instruction = step == ETF_NONE ? ETF_ABSENT : step;
  return (etf_memory_row){.method = s->summary.method,
                          .kind = kind,
                          .size_bytes = size_bytes,
                          .arena = ETF_ABSENT,
                          .offset = ETF_ABSENT,
                          .first_instruction = instruction,
                          .last_instruction = instruction,
                          .title = title_of(s, step),
                          .layer = layer_of(s, step)};
}

static etf_memory_row row_of(surveyor *s, const etf_buffer *buffer) {
  static const char *const kinds[] = {"weight", "input", "state", "scratch", "activation"};
  const bool is_output = buffer->is_output && buffer->kind == ETF_BUFFER_RESULT;
  etf_memory_row row = new_row(s, is_output ? "output" : kinds[buffer->kind],
                               (int64_t)buffer->size_bytes, buffer->first_use);
  if (buffer->value != ETF_NONE) {
    const etf_model_value *value = &s->flow.values.items[buffer->value];
    row.name = value->name.size_bytes ? value->name : (etf_text){0};
    row.tensor = etf_describe_tensor(&s->memory->describer, &value->tensor);
    s->summary.has_bounds |= value->tensor.is_bound;
  }
  if (buffer->location.arena) {
    row.arena = (int64_t)buffer->location.arena;
    row.offset = (int64_t)ETF_MIN(buffer->location.offset, INT64_MAX);
  }
  if (buffer->last_use != ETF_NONE)
    row.last_instruction = buffer->last_use;
  return row;
}

static void add_row(surveyor *s, etf_memory_rows *rows, etf_memory_row row) {
  row.number = rows->count;
  s->out_of_memory |= !ETF_APPEND(*rows, row);
}

static void add_buffer(surveyor *s, const etf_buffer *buffer) {
  etf_memory_row row = row_of(s, buffer);
  if (buffer->kind == ETF_BUFFER_CONSTANT) {
    const etf_model_value *value = &s->flow.values.items[buffer->value];
    s->memory->summary.weight_bytes += count_weight(s, &s->of_selected, value);
    row.file = value->is_external ? ".ptd" : ".pte";
    if (count_weight(s, &s->of_method, value)) {
      s->summary.weight_bytes += row.size_bytes;
      add_row(s, &s->memory->data, row);
    }
    return;
  }
  if (buffer->kind == ETF_BUFFER_STATE) {
    s->summary.state_bytes += row.size_bytes;
    // With share_mutable_buffers, the planner gives each buffer one place in this arena.
    if (row.arena == ETF_SHARED_ARENA && row.name.data &&
        !count_once(s, &s->shared_state, row.name, 1)) {
      s->shared_bytes += row.size_bytes;
    }
    add_row(s, &s->memory->data, row);
  }
  if (!buffer->location.arena) {
    s->summary.unplanned_bytes += row.size_bytes;
    return;
  }
  uint32_t first, last;
  etf_buffer_lifetime(&s->flow, buffer, &first, &last);
  row.first_instruction = first;
  row.last_instruction = last;
  add_row(s, &s->memory->tensors, row);
}

static void add_step(surveyor *s, uint32_t step) {
  const etf_live_row live = {s->summary.method, title_of(s, step), step,
                             .layer = layer_of(s, step)};
  s->out_of_memory |= !ETF_APPEND(s->memory->instructions, live);
  const etf_instruction *instruction = s->flow.steps.items[step].instruction;
  if (instruction->kind != ETF_INSTRUCTION_DELEGATE)
    return;
  s->memory->summary.delegate_bytes += count_delegate(s, &s->of_selected, instruction->blob);
  const int64_t external_before = s->of_method.external_bytes;
  etf_memory_row row =
      new_row(s, "delegate", count_delegate(s, &s->of_method, instruction->blob), step);
  row.file = s->of_method.external_bytes > external_before ? ".ptd" : ".pte";
  s->summary.delegate_bytes += row.size_bytes;
  if (row.size_bytes)
    add_row(s, &s->memory->data, row);
}

static void find_peak(surveyor *s, etf_live_row *live, size_t first_tensor) {
  etf_memory_summary *summary = &s->summary;
  etf_memory_rows *tensors = &s->memory->tensors;
  const size_t count = s->flow.steps.count;
  for (size_t i = first_tensor; i < tensors->count; i++) {
    const etf_memory_row *row = &tensors->items[i];
    live[row->first_instruction].live_bytes += row->size_bytes;
    if ((size_t)row->last_instruction + 1 < count)
      live[row->last_instruction + 1].live_bytes -= row->size_bytes;
  }
  const etf_live_row *peak = live;
  for (size_t i = 0; i < count; i++) {
    live[i].live_bytes += i ? live[i - 1].live_bytes : 0;
    live[i].percent = summary->planned_bytes
                          ? 100 * (double)live[i].live_bytes / (double)summary->planned_bytes
                          : NAN;
    peak = live[i].live_bytes > peak->live_bytes ? &live[i] : peak;
  }
  for (size_t i = first_tensor; i < tensors->count; i++)
    tensors->items[i].is_at_peak = tensors->items[i].first_instruction <= peak->instruction &&
                                   peak->instruction <= tensors->items[i].last_instruction;
  summary->peak_bytes = peak->live_bytes;
  summary->peak_instruction = peak->instruction;
  summary->peak_operator = peak->title;
  summary->peak_layer = peak->layer;
  // Then the lifetimes that were worked out are not the planner's.
  summary->is_unsure |= summary->peak_bytes > summary->planned_bytes;
  if (summary->peak_bytes > summary->planned_bytes || !summary->peak_bytes)
    return;
  summary->above_peak_bytes = summary->planned_bytes - summary->peak_bytes;
  summary->above_peak_percent = 100 * (double)summary->above_peak_bytes / (double)peak->live_bytes;
}

static int compare_rows(const void *left, const void *right) {
  const etf_memory_row *a = left, *b = right;
  if (a->is_at_peak != b->is_at_peak)
    return a->is_at_peak ? -1 : 1;
  if (a->size_bytes != b->size_bytes)
    return a->size_bytes > b->size_bytes ? -1 : 1;
  return (a->number > b->number) - (a->number < b->number);
}

static void sort_from(etf_memory_rows *rows, size_t first) {
  if (first < rows->count)
    qsort(rows->items + first, rows->count - first, sizeof *rows->items, compare_rows);
}

static const etf_memory_summary blank = {.peak_bytes = ETF_ABSENT,
                                         .peak_instruction = ETF_ABSENT,
                                         .above_peak_bytes = ETF_ABSENT,
                                         .above_peak_percent = NAN,
                                         .measured_peak_bytes = ETF_ABSENT,
                                         .measured_growth_bytes = ETF_ABSENT,
                                         .measured_file_bytes = ETF_ABSENT,
                                         .measured_packed_bytes = ETF_ABSENT,
                                         .measured_rest_bytes = ETF_ABSENT,
                                         .scratch_bytes = ETF_ABSENT};

static void add_totals(const surveyor *s, etf_memory_summary *summary, const ledger *counted) {
  summary->pointer_bits = s->pointer_bits;
  summary->external_bytes = counted->external_bytes;
  summary->xnnpack_bytes = counted->xnnpack_bytes;
  summary->flash_bytes = (int64_t)s->program->bytes.size_bytes + counted->external_bytes;
  summary->ram_bytes = summary->planned_bytes - summary->device_bytes + summary->unplanned_bytes +
                       summary->method_allocator_bytes + ETF_MAX(summary->scratch_bytes, 0);
}

static void add_method(surveyor *s, const etf_method *method) {
  etf_memory *memory = s->memory;
  const etf_dataflow *flow = &s->flow;
  s->summary = blank;
  s->summary.method = method->name;
  s->summary.is_unsure = flow->is_unsure;
  s->summary.arena_list =
      etf_describe_list(&memory->describer, flow->arena_bytes.items, flow->arena_bytes.count);
  for (size_t i = 0; i < flow->arena_bytes.count; i++)
    s->summary.planned_bytes += flow->arena_bytes.items[i];
  const size_t first_tensor = memory->tensors.count, first_datum = memory->data.count,
               first_step = memory->instructions.count;
  for (const etf_buffer *buffer = flow->buffers.items; buffer != ETF_END_OF(flow->buffers);
       buffer++)
    if (buffer->size_bytes)
      add_buffer(s, buffer);
  for (uint32_t step = 0; step < flow->steps.count; step++)
    add_step(s, step);
  if (flow->steps.count && !s->out_of_memory)
    find_peak(s, &memory->instructions.items[first_step], first_tensor);
  s->summary.method_allocator_bytes =
      etf_method_allocator_bytes(s->program, method, s->pointer_bits);
  s->summary.scratch_bytes = etf_scratch_bytes(s->program, method);
  s->summary.device_bytes =
      ETF_MIN(etf_device_arena_bytes(s->program, method), s->summary.planned_bytes);
  s->summary.trace_buffer_bytes = etf_trace_buffer_bytes(s->program, method);
  add_totals(s, &s->summary, &s->of_method);
  sort_from(&memory->tensors, first_tensor);
  sort_from(&memory->data, first_datum);
  s->out_of_memory |= !ETF_APPEND(memory->methods, s->summary);
  free_ledger(&s->of_method);
}

// The runtime reads the weights of all methods as it loads the file.
static void count_for_file(surveyor *s) {
  const etf_dataflow *flow = &s->flow;
  for (const etf_buffer *buffer = flow->buffers.items; buffer != ETF_END_OF(flow->buffers);
       buffer++)
    if (buffer->kind == ETF_BUFFER_CONSTANT && buffer->size_bytes)
      s->file_weight_bytes += count_weight(s, &s->of_file, &flow->values.items[buffer->value]);
}

static etf_status survey(surveyor *s, const etf_method *method, const etf_selection *selection,
                         etf_error *error) {
  etf_status status = etf_dataflow_build(&s->flow, s->program, method, error);
  // One that only returns a number has nothing to show.
  const bool is_selected = selection->method
                               ? etf_text_is(method->name, selection->method)
                               : method->instruction_count || s->flow.arena_bytes.count;
  if (status == ETF_OK && is_selected && selection->models.items->etrecord)
    status = etf_match_instructions(selection->models.items->etrecord, s->program, method,
                                    s->layers, error);
  if (status == ETF_OK)
    count_for_file(s);
  if (status == ETF_OK && is_selected)
    add_method(s, method);
  etf_dataflow_free(&s->flow);
  return status;
}

// Only XNNPACK's blobs say which of the file's named data is theirs.
static void add_unclaimed_data(surveyor *s) {
  int64_t size_bytes = 0;
  for (size_t i = 0; i < s->program->data_names.count; i++)
    size_bytes += count_once(s, &s->of_selected.named, s->program->data_names.items[i],
                             etf_named_data_bytes(s->program, i));
  if (!size_bytes)
    return;
  s->memory->summary.delegate_bytes += size_bytes;
  s->summary.method = (etf_text){0};
  add_row(s, &s->memory->data, new_row(s, "delegate", size_bytes, ETF_NONE));
}

static void add_measured_peak(surveyor *s, const etf_peak_memory_tag *peak) {
  if (!peak->kib[ETF_AFTER_RUNNING])
    return;
  etf_memory *memory = s->memory;
  const etf_method *measured = peak->method - 1 < s->program->methods.count
                                   ? &s->program->methods.items[peak->method - 1]
                                   : NULL;
  for (etf_memory_summary *one = memory->methods.items; one != ETF_END_OF(memory->methods); one++) {
    if (!measured || one->method.data != measured->name.data)
      continue;
    one->measured_peak_bytes = INT64_C(1024) * peak->kib[ETF_AFTER_RUNNING];
    one->measured_growth_bytes =
        one->measured_peak_bytes - INT64_C(1024) * peak->kib[ETF_BEFORE_LOADING];
    // Each part gets at most what is left, since a page that no run touches is not resident.
    int64_t rest = ETF_MAX(one->measured_growth_bytes - one->planned_bytes, 0);
    rest -= one->measured_packed_bytes = ETF_MIN(one->xnnpack_bytes, rest);
    rest -= one->measured_file_bytes = ETF_MIN(s->file_weight_bytes + one->delegate_bytes, rest);
    one->measured_rest_bytes = rest;
  }
}

static void sum_up(const surveyor *s) {
  etf_memory *memory = s->memory;
  etf_memory_summary *whole = &memory->summary;
  if (memory->methods.count == 1) {
    const int64_t delegate_bytes = whole->delegate_bytes;
    *whole = memory->methods.items[0];
    whole->delegate_bytes = delegate_bytes;
    return;
  }
  for (size_t i = 0; i < memory->methods.count; i++) {
    const etf_memory_summary *one = &memory->methods.items[i];
    whole->planned_bytes += one->planned_bytes;
    whole->state_bytes += one->state_bytes;
    whole->unplanned_bytes += one->unplanned_bytes;
    whole->has_bounds |= one->has_bounds;
    whole->is_unsure |= one->is_unsure;
    whole->device_bytes += one->device_bytes;
    whole->method_allocator_bytes += one->method_allocator_bytes;
    whole->trace_buffer_bytes += one->trace_buffer_bytes;
    whole->scratch_bytes = ETF_MAX(whole->scratch_bytes, one->scratch_bytes);
  }
  whole->planned_bytes -= ETF_MIN(s->shared_bytes, whole->planned_bytes - whole->device_bytes);
  whole->state_bytes -= s->shared_bytes;
  add_totals(s, whole, &s->of_selected);
}

static void add_notes(etf_memory *memory, bool has_trace) {
  bool is_measured = false;
  for (size_t i = 0; i < memory->methods.count; i++)
    is_measured |= memory->methods.items[i].measured_peak_bytes != ETF_ABSENT;
  ETF_NOTE(&memory->notes, has_trace && !is_measured, "not_measured",
           "The dump has no peak memory for this. `etfast run` stores that of its largest method.");
  const etf_memory_summary *whole = &memory->summary;
  if (whole->xnnpack_bytes)
    ETF_NOTE(
        &memory->notes, true, "delegate_memory",
        "XNNPACK also allocates a packed copy of its weights, about %s, and its own workspace. "
        "`etfast run` measures the whole.",
        ETF_SIZED(whole->xnnpack_bytes));
  else
    ETF_NOTE(&memory->notes, whole->delegate_bytes, "delegate_memory",
             "Delegates also take memory for their own state as they load, from the method "
             "allocator or the heap. The model does not say how much.");
  ETF_NOTE(&memory->notes, memory->summary.has_bounds, "dynamic_shapes",
           "Dynamic shapes count at their bounds.");
  for (size_t i = 0; i < memory->methods.count; i++)
    etf_note_on(&memory->notes, (int64_t)i, memory->methods.items[i].is_unsure, "unsure_lifetimes",
                "The peak may be off, because the file does not tell every tensor's lifetime.");
}

etf_status etf_memory_build(etf_memory *memory, const etf_trace *trace,
                            const etf_selection *selection, uint32_t pointer_bits,
                            etf_error *error) {
  const etf_program *program = selection->models.items->program;
  *memory = (etf_memory){blank};
  if (trace && etf_is_of_another_model(trace, program))
    return ETF_FAIL(error, ETF_ERROR_ARGUMENT,
                    "the dump is of another model, by its hash; pass a dump of this one, or none");
  if (selection->method && !etf_program_method(program, selection->method))
    return ETF_FAIL(error, ETF_ERROR_ARGUMENT, "the model has no method '%s'", selection->method);
  surveyor s = {memory, program, .weights_left = program->bytes.size_bytes + 1000000};
  s.layers = (const etf_layer **)calloc(program->instructions.count + 1, sizeof *s.layers);
  s.pointer_bits = pointer_bits ? pointer_bits : etf_likely_pointer_bits(program);
  for (size_t i = 0; i < program->data_names.count; i++)
    count_once(&s, &s.names_in_file, program->data_names.items[i], 0);
  etf_status status = s.layers ? ETF_OK : ETF_NO_MEMORY(error);
  for (size_t i = 0; status == ETF_OK && i < program->methods.count; i++)
    status = survey(&s, &program->methods.items[i], selection, error);
  if (!selection->method)
    add_unclaimed_data(&s);
  if (trace)
    add_measured_peak(&s, &trace->peak_memory);
  sum_up(&s);
  add_notes(memory, trace);
  free((void *)s.layers);
  free_ledger(&s.of_selected);
  free_ledger(&s.of_file);
  etf_dictionary_free(&s.names_in_file);
  etf_dictionary_free(&s.shared_state);
  if (status == ETF_OK && (s.out_of_memory || memory->describer.failed || memory->notes.failed))
    return ETF_NO_MEMORY(error);
  return status;
}

void etf_memory_free(etf_memory *memory) {
  free(memory->methods.items);
  free(memory->instructions.items);
  free(memory->tensors.items);
  free(memory->data.items);
  etf_notes_free(&memory->notes);
  etf_describer_free(&memory->describer);
}
