// Logging values: shapes go to the log, tensor bytes to the sink.
#include "format/tensor_extent.h"
#include "record/capture_filter.h"
#include "record/log.h"
#include "record/names.h"
#include "record/view.h"

static size_t dtype_size(int32_t dtype) {
  static const uint8_t sizes[] = {[ETF_UINT8] = 1,
                                  [ETF_INT8] = 1,
                                  [ETF_INT16] = 2,
                                  [ETF_INT32] = 4,
                                  [ETF_INT64] = 8,
                                  [ETF_FLOAT16] = 2,
                                  [ETF_FLOAT32] = 4,
                                  [ETF_FLOAT64] = 8,
                                  [ETF_BOOL] = 1,
                                  [ETF_QINT8] = 1,
                                  [ETF_QUINT8] = 1,
                                  [ETF_QINT32] = 4,
                                  [ETF_BFLOAT16] = 2,
                                  [ETF_QUINT4X2] = 1,
                                  [ETF_QUINT2X4] = 1,
                                  [ETF_BITS16] = 2,
                                  [ETF_FLOAT8_E5M2] = 1,
                                  [ETF_FLOAT8_E4M3FN] = 1,
                                  [ETF_FLOAT8_E5M2FNUZ] = 1,
                                  [ETF_FLOAT8_E4M3FNUZ] = 1,
                                  [ETF_UINT16] = 2,
                                  [ETF_UINT32] = 4,
                                  [ETF_UINT64] = 8};
  return (uint32_t)dtype < sizeof sizes ? sizes[dtype] : 0;
}

size_t etf_dtype_size(int32_t dtype) {
  return dtype_size(dtype);
}

ETF_INLINE const etf_tensor *tensor_at(const etf_value *value, size_t index, bool with_data,
                                       etf_tensor *scratch) {
  if (value->kind == ETF_VALUE_TENSOR)
    return &value->as.tensor;
  const etf_tensor_list *list = &value->as.list;
  if (list->tensors)
    return &list->tensors[index];
  list->describe(list->context, index, with_data, scratch);
  return scratch;
}

ETF_INLINE etf_status measure_tensors(const etf_value *value, size_t count, uint32_t *size_bytes) {
  if (value->kind == ETF_VALUE_TENSOR_LIST && count && !value->as.list.tensors &&
      !value->as.list.describe)
    return ETF_ERROR_ARGUMENT;
  for (size_t i = 0; i < count; i++) {
    etf_tensor scratch;
    const etf_tensor *tensor = tensor_at(value, i, false, &scratch);
    if (!dtype_size(tensor->dtype) || tensor->rank > ETF_MAX_RANK)
      return ETF_ERROR_UNSUPPORTED;
    *size_bytes += (uint32_t)ETF_TENSOR_RECORD_BYTES(tensor->rank);
    if (*size_bytes > ETF_MAX_RECORD_BYTES)
      return ETF_ERROR_TOO_LARGE;
  }
  return ETF_OK;
}

ETF_INLINE etf_status store_tensor(etf_recorder *recorder, const etf_tensor *tensor,
                                   etf_tensor_record *record) {
  uint32_t rank = record->rank = tensor->rank;
  record->dtype = (uint32_t)tensor->dtype;
  if (rank && !tensor->sizes)
    return ETF_ERROR_ARGUMENT;
  int64_t *sizes = record->dims, *strides = sizes + rank, contiguous = 1;
  for (uint32_t i = rank; i--;) {
    int64_t size = sizes[i] = tensor->sizes[i];
    strides[i] = tensor->strides ? tensor->strides[i] : contiguous;
    if (!tensor->strides && size > 0 && __builtin_mul_overflow(contiguous, size, &contiguous))
      return ETF_ERROR_ARGUMENT;
  }
  uint64_t extent, offset = UINT64_MAX;
  if (!etf_tensor_extent(dtype_size(tensor->dtype), rank, sizes, strides, &extent) ||
      extent > SIZE_MAX / 2 || (extent && !tensor->data))
    return ETF_ERROR_ARGUMENT;
  if (extent) {
    if (!recorder->sink)
      return ETF_ERROR_NO_SINK;
    etf_status status =
        recorder->sink->write(recorder->sink, tensor->data, (size_t)extent, &offset);
    if (status != ETF_OK)
      return status;
    recorder->has_tensors = true;
  }
  record->offset = (int64_t)offset;
  return ETF_OK;
}

ETF_INLINE etf_status store_tensors(etf_recorder *recorder, const etf_value *value,
                                    etf_value_record *record) {
  uint8_t *cursor = (uint8_t *)(record + 1);
  uint8_t *end = (uint8_t *)record + etf_record_bytes((etf_record *)record);
  for (size_t i = 0; i < record->tensor_count; i++) {
    etf_tensor scratch;
    const etf_tensor *tensor = tensor_at(value, i, true, &scratch);
    // A callback that changes its answer must not overrun the record.
    if (tensor->rank > ETF_MAX_RANK ||
        ETF_TENSOR_RECORD_BYTES(tensor->rank) > (size_t)(end - cursor))
      return ETF_ERROR_ARGUMENT;
    etf_status status = store_tensor(recorder, tensor, (etf_tensor_record *)cursor);
    if (status != ETF_OK)
      return status;
    cursor += ETF_TENSOR_RECORD_BYTES(tensor->rank);
  }
  return cursor == end ? ETF_OK : ETF_ERROR_ARGUMENT;
}

static void store_scalar(const etf_value *value, uint8_t *to) {
  etf_zero(to, 8);
  if (value->kind == ETF_VALUE_BOOL)
    *to = value->as.boolean;
  else if (value->kind != ETF_VALUE_NONE)
    etf_copy(to, &value->as, value->kind == ETF_VALUE_FLOAT ? 4 : 8);
}

etf_status etf_detail_append_value(etf_recorder *recorder, const etf_value *value, const char *name,
                                   int32_t id, etf_value_role role) {
  if (!value || !etf_is_storable_kind(value->kind))
    return etf_log_lose(recorder, ETF_LOSS(lost_values),
                        value ? ETF_ERROR_UNSUPPORTED : ETF_ERROR_ARGUMENT);
  bool has_tensors = etf_kind_has_tensors(value->kind);
  size_t count = value->kind == ETF_VALUE_TENSOR_LIST ? value->as.list.count : has_tensors;
  uint32_t size_bytes = sizeof(etf_value_record) + (has_tensors ? 0 : 8);
  etf_status status = measure_tensors(value, count, &size_bytes);
  if (status != ETF_OK)
    return etf_log_lose(recorder, ETF_LOSS(lost_values), status);

  uint32_t id_name = name ? etf_names_intern(recorder, name) : 0;
  etf_value_record *record = etf_log_reserve(recorder, size_bytes);
  if (!record)
    return etf_log_refuse(recorder);
  record->head = ETF_HEAD(ETF_RECORD_VALUE, size_bytes);
  record->name = 0;
  record->chain = recorder->chain;
  record->instruction = recorder->instruction;
  record->id = id;
  record->id_name = id_name;
  record->tag = record->member = (uint8_t)value->kind;
  // ETDumpGen marks only tensors and lists as outputs.
  record->output = has_tensors && role == ETF_PROGRAM_OUTPUT ? ETF_OUTPUT_TRUE : ETF_OUTPUT_ABSENT;
  record->reserved = 0;
  record->tensor_count = (uint32_t)count;
  if (!has_tensors)
    store_scalar(value, (uint8_t *)(record + 1));
  else if ((status = store_tensors(recorder, value, record)) != ETF_OK)
    return etf_log_lose(recorder, ETF_LOSS(lost_values), status);
  recorder->log->has_values = true;
  etf_log_commit(recorder, size_bytes, etf_value_table_bytes(record));
  return ETF_OK;
}

etf_status etf_detail_admit_value(etf_recorder *recorder, etf_value_role role) {
  bool wanted = role == ETF_PROGRAM_OUTPUT
                    ? etf_capture_wants_run(recorder)
                    : etf_capture_wants_intermediate(recorder, NULL, ETF_NO_ID);
  return wanted ? ETF_OK : ETF_SKIPPED;
}

etf_status etf_detail_admit_delegate_value(etf_recorder *recorder, const char *name, int32_t id) {
  etf_status status = etf_log_admit_delegate(recorder, name, id);
  if (status == ETF_OK && !etf_capture_wants_intermediate(recorder, name, id))
    status = ETF_SKIPPED;
  if (status == ETF_OK && recorder->delegate_filter)
    status = recorder->delegate_filter(recorder->delegate_filter_context, name, id);
  return status;
}

etf_status etf_value_log(etf_recorder *recorder, const etf_value *value, etf_value_role role) {
  const etf_status status = etf_detail_admit_value(recorder, role);
  return status == ETF_OK ? etf_detail_append_value(recorder, value, NULL, ETF_NO_ID, role)
                          : status;
}

etf_status etf_delegate_value_log(etf_recorder *recorder, const char *name, int32_t id,
                                  const etf_value *value) {
  const etf_status status = etf_detail_admit_delegate_value(recorder, name, id);
  return status == ETF_OK ? etf_detail_append_value(recorder, value, name, id, ETF_INTERMEDIATE)
                          : status;
}

static bool reaches_past(const etf_value_record *value, uint64_t stored_bytes) {
  const etf_tensor_record *tensor = (const etf_tensor_record *)(value + 1);
  for (uint32_t i = 0; i < value->tensor_count; i++, tensor = etf_next_tensor(tensor)) {
    uint64_t extent = 0;
    etf_tensor_extent(dtype_size((int32_t)tensor->dtype), tensor->rank, tensor->dims,
                      tensor->dims + tensor->rank, &extent);
    if (extent && (uint64_t)tensor->offset + extent > stored_bytes)
      return true;
  }
  return false;
}

// A buffering sink can fail after it gave an offset out. Such an offset must not reach a dump.
static void void_unstored_values(etf_recorder *recorder) {
  uint64_t stored_bytes = 0;
  etf_status status = recorder->sink->flush(recorder->sink, &stored_bytes);
  if (status == ETF_OK || !recorder->log)
    return;
  etf_log_settle(recorder);
  etf_walk walk;
  etf_walk_begin(&walk, recorder->log, (uint8_t *)recorder->log);
  for (etf_block_record *block; (block = etf_walk_block(&walk));)
    for (etf_record *record; (record = etf_walk_record(&walk));)
      if (etf_record_kind(record) == ETF_RECORD_VALUE &&
          reaches_past((etf_value_record *)record, stored_bytes)) {
        block->event_count--;
        block->table_bytes -= etf_record_table_bytes(record);
        record->head = ETF_HEAD(ETF_RECORD_VOID, etf_record_bytes(record));
        etf_log_lose(recorder, ETF_LOSS(lost_values), status);
      }
}

void etf_set_sink(etf_recorder *recorder, etf_sink *sink) {
  if (recorder->settle_values)
    recorder->settle_values(recorder);
  recorder->sink = sink;
  recorder->settle_values = sink && sink->flush ? void_unstored_values : NULL;
}

#if !ETF_FAVOUR_SPEED
// Never read. It makes the linker take the writer's part for values from the archive, which is
// then kept only if the firmware also writes dumps.
extern const char etf_value_tables_anchor;
const char *const etf_values_need_tables = &etf_value_tables_anchor;
#endif
