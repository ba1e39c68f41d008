// The rules follow the Inspector of ExecuTorch 1.5; the tests hold each against the real one.
#include "events/inspector.h"

#include "base/text.h"
#include "format/etdump.h"

#include <math.h>

const etf_obstacle_text etf_obstacle_texts[] = {
    [ETF_OBSTACLE_ALLOCATION] = {"allocation", "allocation events"},
    [ETF_OBSTACLE_UNKNOWN_EVENT] = {"unknown_event", "events of no known kind"},
    [ETF_OBSTACLE_DTYPE] = {"dtype", "tensors of a dtype that it lacks, such as bfloat16"},
    [ETF_OBSTACLE_NOT_FINITE] = {"not_finite", "NaN or infinite scalar values"},
    [ETF_OBSTACLE_INCOMPLETE_VALUE] = {"incomplete_value", "values with a missing field"},
    [ETF_OBSTACLE_BACKWARDS] = {"backwards", "events that end before they start"},
    [ETF_OBSTACLE_NOT_UTF8] = {"not_utf8", "names that are not UTF-8"},
    [ETF_OBSTACLE_NO_NAME] = {"no_name", "blocks or allocators without a name"},
    [ETF_OBSTACLE_EMPTY_BLOCK] = {"empty_block",
                                  "blocks with an empty list of events, or only outputs"}};

static bool inspector_has_dtype(int32_t dtype) {
  static const int32_t known[] = {ETF_UINT8, ETF_INT8,    ETF_INT16,   ETF_INT32,
                                  ETF_INT64, ETF_FLOAT16, ETF_FLOAT32, ETF_FLOAT64,
                                  ETF_BOOL,  ETF_BITS16,  ETF_UINT16};
  for (size_t i = 0; i < ETF_COUNT_OF(known); i++)
    if (dtype == known[i])
      return true;
  return false;
}

static etf_obstacle value_obstacle(const etf_stored_value *value) {
  bool has_field = etf_value_has_field(value->tag);
  if (!value->is_present || (has_field && value->kind == ETF_VALUE_NONE) ||
      (value->kind == ETF_VALUE_TENSOR_LIST && !value->tensors.at))
    return ETF_OBSTACLE_INCOMPLETE_VALUE;
  if (!isfinite(value->number))
    return ETF_OBSTACLE_NOT_FINITE;
  etf_stored_tensor tensor;
  for (size_t i = 0; etf_value_tensor(value, i, &tensor); i++) {
    if (!inspector_has_dtype(tensor.dtype))
      return ETF_OBSTACLE_DTYPE;
    if (!tensor.has_shape)
      return ETF_OBSTACLE_INCOMPLETE_VALUE;
  }
  return ETF_OBSTACLE_NONE;
}

etf_obstacle etf_event_obstacle(const etf_event *event) {
  if (event->kind == ETF_EVENT_ALLOCATION)
    return ETF_OBSTACLE_ALLOCATION;
  if (event->kind == ETF_EVENT_UNKNOWN)
    return ETF_OBSTACLE_UNKNOWN_EVENT;
  etf_obstacle obstacle =
      event->kind == ETF_EVENT_VALUE ? value_obstacle(&event->value) : ETF_OBSTACLE_NONE;
  // It takes a smaller end within 32 bits for a wrap.
  if (event->end_ticks < event->start_ticks && event->start_ticks > UINT32_MAX)
    obstacle = ETF_OBSTACLE_BACKWARDS;
  if (!obstacle && (!etf_text_is_utf8(event->name) || !etf_text_is_utf8(event->delegate_name)))
    obstacle = ETF_OBSTACLE_NOT_UTF8;
  return obstacle;
}

static etf_obstacle name_obstacle(etf_text name) {
  if (!name.data)
    return ETF_OBSTACLE_NO_NAME;
  return etf_text_is_utf8(name) ? ETF_OBSTACLE_NONE : ETF_OBSTACLE_NOT_UTF8;
}

bool etf_count_obstacles(const etf_block *block, uint64_t counts[ETF_OBSTACLE_COUNT]) {
  counts[name_obstacle(block->name)]++;
  etf_text name;
  for (uint32_t id = 1; etf_block_allocator(block, id, &name); id++)
    counts[name_obstacle(name)]++;
  bool has_row = false;
  etf_event event;
  for (size_t i = 0; etf_block_event(block, i, &event); i++) {
    etf_obstacle obstacle = etf_event_obstacle(&event);
    counts[obstacle]++;
    has_row |= (!obstacle || obstacle == ETF_OBSTACLE_NOT_UTF8) &&
               !(event.kind == ETF_EVENT_VALUE && event.value.is_output);
  }
  // A block whose list of events is absent is skipped, which is fine.
  counts[ETF_OBSTACLE_EMPTY_BLOCK] += !has_row && block->events.at;
  return has_row;
}
