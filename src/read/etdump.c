// The same decoding serves the check and the accessors, so what passed one cannot fail the other.
#include "read/etdump.h"

#include "format/etdump.h"

enum { TEXT_EXPANSION = 256 };
#define FREE_TEXT_BYTES (INT64_C(256) << 20)

void etf_budget_renew(etf_budget *budget, const etf_inputs *inputs, size_t file_bytes) {
  // Every item has 4 bytes of its own, in a file that shares no vector.
  budget->items = (int64_t)file_bytes / 2 + 65536;
  budget->text_bytes = (int64_t)file_bytes * TEXT_EXPANSION + FREE_TEXT_BYTES;
  budget->inputs = inputs;
}

ETF_INLINE etf_fb buffer_of(etf_position position) {
  return (etf_fb){position.data, position.size_bytes, 0, false};
}

ETF_INLINE etf_position position_of(const etf_fb *fb, uint32_t at) {
  return (etf_position){fb->data, fb->size_bytes, at};
}

static void decode_block(etf_fb *fb, etf_fb_table table, etf_block *block) {
  etf_fb_vector events = etf_fb_vector_of(fb, table, ETF_RUN_EVENTS, 4);
  etf_fb_vector allocators = etf_fb_vector_of(fb, table, ETF_RUN_ALLOCATORS, 4);
  *block = (etf_block){.name = etf_fb_string(fb, table, ETF_RUN_NAME),
                       .bundled_input_index = etf_fb_int(fb, table, ETF_RUN_BUNDLED_INPUT, -1),
                       .event_count = events.count,
                       .allocator_count = allocators.count,
                       .events = position_of(fb, events.at),
                       .allocators = position_of(fb, allocators.at)};
}

static void decode_member(etf_fb *fb, etf_fb_table member, etf_stored_value *value) {
  if (value->kind == ETF_VALUE_INT) {
    value->integer = (int64_t)etf_fb_scalar(fb, member, 0, 8, 0);
  } else if (value->kind == ETF_VALUE_BOOL) {
    value->integer = etf_fb_scalar(fb, member, 0, 1, 0) != 0;
  } else if (value->kind == ETF_VALUE_FLOAT) {
    float number;
    uint32_t bits = (uint32_t)etf_fb_scalar(fb, member, 0, 4, 0);
    memcpy(&number, &bits, sizeof number);
    value->number = number;
  } else if (value->kind == ETF_VALUE_DOUBLE) {
    uint64_t bits = etf_fb_scalar(fb, member, 0, 8, 0);
    memcpy(&value->number, &bits, sizeof bits);
  } else {
    etf_fb_vector tensors = value->kind == ETF_VALUE_TENSOR ? (etf_fb_vector){member.at, 1}
                                                            : etf_fb_vector_of(fb, member, 0, 4);
    value->tensor_count = tensors.count;
    value->tensors = position_of(fb, tensors.at);
  }
}

static void decode_value(etf_fb *fb, etf_fb_table debug, etf_event *event) {
  event->kind = ETF_EVENT_VALUE;
  event->chain = (int32_t)etf_fb_scalar(fb, debug, ETF_DEBUG_CHAIN, 8, 0);
  event->instruction = etf_fb_int(fb, debug, ETF_DEBUG_INSTRUCTION, -1);
  event->delegate_id = etf_fb_int(fb, debug, ETF_DEBUG_ID, ETF_NO_ID);
  event->delegate_name = etf_fb_string(fb, debug, ETF_DEBUG_ID_NAME);
  event->name = etf_fb_string(fb, debug, ETF_DEBUG_NAME);
  etf_fb_table table = etf_fb_child(fb, debug, ETF_DEBUG_ENTRY),
               output = etf_fb_child(fb, table, ETF_FIELD_OUTPUT);
  etf_stored_value *value = &event->value;
  *value = (etf_stored_value){.tag = (int32_t)etf_fb_scalar(fb, table, ETF_FIELD_TAG, 1, 0),
                              .is_present = table.at != 0,
                              .has_output_flag = output.at != 0,
                              .is_output = etf_fb_scalar(fb, output, 0, 1, 0) != 0};
  if (!etf_value_has_field(value->tag))
    return;
  etf_fb_table member = etf_fb_child(fb, table, etf_value_field((uint32_t)value->tag));
  if (member.at) {
    value->kind = (etf_value_kind)value->tag;
    decode_member(fb, member, value);
  }
}

static void decode_other(etf_fb *fb, etf_fb_table table, etf_event *event) {
  *event = (etf_event){.chain = ETF_NO_CHAIN, .delegate_id = ETF_NO_ID};
  etf_fb_table debug = etf_fb_child(fb, table, ETF_EVENT_FIELD_DEBUG);
  etf_fb_table allocation = etf_fb_child(fb, table, ETF_EVENT_FIELD_ALLOCATION);
  if (debug.at) {
    decode_value(fb, debug, event);
  } else if (allocation.at) {
    event->kind = ETF_EVENT_ALLOCATION;
    event->allocator_id = (uint32_t)etf_fb_int(fb, allocation, ETF_ALLOCATION_ID, 0);
    event->allocation_bytes = etf_fb_scalar(fb, allocation, ETF_ALLOCATION_SIZE, 8, 0);
  }
}

ETF_INLINE void decode_event(etf_fb *shared, uint32_t events, size_t index, etf_event *event) {
  // A copy whose address does not escape stays in registers.
  etf_fb local = *shared, *fb = &local;
  etf_fb_table table = etf_fb_item(fb, events, index),
               span = etf_fb_child(fb, table, ETF_EVENT_FIELD_PROFILE);
  if (!ETF_LIKELY(span.at)) {
    *shared = local;
    decode_other(shared, table, event);
    return;
  }
  event->name = etf_fb_string(fb, span, ETF_PROFILE_NAME);
  event->chain = etf_fb_int(fb, span, ETF_PROFILE_CHAIN, 0);
  event->instruction = etf_fb_int(fb, span, ETF_PROFILE_INSTRUCTION, -1);
  event->delegate_id = etf_fb_int(fb, span, ETF_PROFILE_ID, ETF_NO_ID);
  event->delegate_name = etf_fb_string(fb, span, ETF_PROFILE_ID_NAME);
  event->metadata = etf_fb_bytes(fb, span, ETF_PROFILE_METADATA);
  event->start_ticks = etf_fb_scalar(fb, span, ETF_PROFILE_START, 8, 0);
  event->end_ticks = etf_fb_scalar(fb, span, ETF_PROFILE_END, 8, 0);
  event->allocator_id = 0;
  event->allocation_bytes = 0;
  // ExecuTorch's Python serializer gives plain spans an empty string id.
  bool has_string_id =
      event->delegate_name.size_bytes || (event->delegate_name.data && !event->name.data);
  event->kind =
      event->delegate_id != ETF_NO_ID || has_string_id ? ETF_EVENT_DELEGATE : ETF_EVENT_SPAN;
  *shared = local;
}

// False if the rank is past the limit.
static bool decode_tensor(etf_fb *fb, const etf_stored_value *value, size_t index,
                          etf_stored_tensor *tensor) {
  etf_fb_table table = value->kind == ETF_VALUE_TENSOR ? etf_fb_table_at(fb, value->tensors.at)
                                                       : etf_fb_item(fb, value->tensors.at, index);
  etf_fb_vector sizes = etf_fb_vector_of(fb, table, ETF_TENSOR_SIZES, 8),
                strides = etf_fb_vector_of(fb, table, ETF_TENSOR_STRIDES, 8);
  if (sizes.count > ETF_MAX_RANK)
    return false;
  tensor->dtype = (int32_t)etf_fb_scalar(fb, table, ETF_TENSOR_DTYPE, 1, 0);
  tensor->rank = sizes.count;
  tensor->has_shape = sizes.at && strides.at;
  tensor->offset = (int64_t)etf_fb_scalar(fb, table, ETF_TENSOR_OFFSET, 8, 0);
  uint64_t contiguous = 1;
  for (size_t i = sizes.count; i--;) {
    tensor->sizes[i] = (int64_t)etf_load(fb->data + sizes.at + 8 * i, 8);
    tensor->strides[i] =
        (int64_t)(strides.count == sizes.count ? etf_load(fb->data + strides.at + 8 * i, 8)
                                               : contiguous);
    contiguous *= (uint64_t)tensor->sizes[i];
  }
  return true;
}

void etf_dump_block(const etf_dump *dump, size_t index, etf_block *block) {
  etf_fb fb = {dump->data, dump->size_bytes, 0, false};
  decode_block(&fb, etf_fb_item(&fb, dump->blocks.at, index), block);
}

bool etf_block_allocator(const etf_block *block, uint32_t allocator_id, etf_text *name) {
  if (!allocator_id || allocator_id > block->allocator_count)
    return false;
  etf_fb fb = buffer_of(block->allocators);
  *name = etf_fb_string(&fb, etf_fb_item(&fb, block->allocators.at, allocator_id - 1), 0);
  return true;
}

bool etf_block_event(const etf_block *block, size_t index, etf_event *event) {
  if (index >= block->event_count)
    return false;
  etf_fb fb = buffer_of(block->events);
  decode_event(&fb, block->events.at, index, event);
  return true;
}

bool etf_value_tensor(const etf_stored_value *value, size_t index, etf_stored_tensor *tensor) {
  etf_fb fb = buffer_of(value->tensors);
  return index < value->tensor_count && decode_tensor(&fb, value, index, tensor);
}

static bool is_spent(const etf_budget *budget) {
  return budget->items < 0 || budget->text_bytes < 0;
}

// False if a tensor has too many dimensions.
static bool check_block(etf_fb *fb, etf_dump *dump, size_t index, etf_budget *budget) {
  etf_block block;
  decode_block(fb, etf_fb_item(fb, dump->blocks.at, index), &block);
  budget->items -= (int64_t)(block.event_count + block.allocator_count);
  // Commands repeat a block's name with each of its events, and an allocator's with each use.
  size_t longest_allocator = 0;
  for (size_t i = 0; i < block.allocator_count && !is_spent(budget); i++) {
    size_t name_bytes = etf_fb_string(fb, etf_fb_item(fb, block.allocators.at, i), 0).size_bytes;
    longest_allocator = ETF_MAX(longest_allocator, name_bytes);
    budget->text_bytes -= (int64_t)name_bytes;
  }
  budget->text_bytes -= (int64_t)((uint64_t)block.name.size_bytes * (block.event_count + 1));
  dump->event_count += block.event_count;
  for (size_t i = 0; i < block.event_count && !fb->damaged && !is_spent(budget); i++) {
    etf_event event;
    decode_event(fb, block.events.at, i, &event);
    budget->text_bytes -= (int64_t)event.name.size_bytes + (int64_t)event.delegate_name.size_bytes +
                          (int64_t)event.metadata.size_bytes;
    if (event.kind == ETF_EVENT_SPAN)
      dump->first_tick = ETF_MIN(dump->first_tick, event.start_ticks);
    else if (event.kind == ETF_EVENT_ALLOCATION)
      budget->text_bytes -= (int64_t)longest_allocator;
    for (size_t k = 0;
         event.kind == ETF_EVENT_VALUE && k < event.value.tensor_count && !is_spent(budget); k++) {
      etf_stored_tensor tensor;
      if (!decode_tensor(fb, &event.value, k, &tensor))
        return false;
      budget->items -= 1 + (int64_t)tensor.rank;
    }
  }
  return true;
}

// Its blocks have no bundled input, so their events stand where allocators now do.
static bool has_first_schema(const etf_dump *dump) {
  etf_fb fb = {dump->data, dump->size_bytes, 0, false};
  const etf_fb_table block = etf_fb_item(&fb, dump->blocks.at, 0);
  const etf_fb_vector events = etf_fb_vector_of(&fb, block, ETF_RUN_ALLOCATORS, 4);
  if (!events.count || etf_fb_vector_of(&fb, block, ETF_RUN_EVENTS, 4).at)
    return false;
  etf_event event;
  decode_event(&fb, events.at, 0, &event);
  return !fb.damaged && event.name.size_bytes;
}

etf_status etf_dump_check(etf_dump *dump, etf_budget *budget, uint32_t *reach, etf_error *error) {
  etf_fb fb = {dump->data, dump->size_bytes, 0, false};
  dump->blocks = etf_fb_vector_of(&fb, etf_fb_root(&fb), ETF_DUMP_RUN_DATA, 4);
  dump->event_count = 0;
  dump->first_tick = UINT64_MAX;
  size_t block = 0;
  for (; block < dump->blocks.count && !fb.damaged && !is_spent(budget); block++) {
    budget->items--;
    const uint64_t events_before = dump->event_count;
    if (!check_block(&fb, dump, block, budget) && !fb.damaged)
      return ETF_FAIL(error, ETF_ERROR_TOO_LARGE,
                      "block %zu has a tensor of more than %d dimensions", block, ETF_MAX_RANK);
    etf_inputs_pace(budget->inputs, &budget->unreleased_events,
                    (size_t)(dump->event_count - events_before));
  }
  *reach = fb.reach;
  if (fb.damaged && !block)
    return ETF_FAIL(error, ETF_ERROR_FORMAT,
                    "damaged or cut short: its list of blocks lies outside the dump");
  if (fb.damaged && has_first_schema(dump))
    return ETF_FAIL(error, ETF_ERROR_FORMAT,
                    "ExecuTorch 0.1 wrote it, and its schema is too old to read; record it again "
                    "with a later ExecuTorch");
  if (fb.damaged)
    return ETF_FAIL(error, ETF_ERROR_FORMAT,
                    "damaged or cut short: block %zu of %s points outside the dump; copy it again, "
                    "in binary mode",
                    block - 1, ETF_GROUPED(dump->blocks.count));
  if (is_spent(budget))
    return ETF_FAIL(error, ETF_ERROR_TOO_LARGE,
                    "its offsets point to the same tables over and over, and describe far more "
                    "than a file of this size holds");
  return ETF_OK;
}
