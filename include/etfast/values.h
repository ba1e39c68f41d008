// Logged values: what a program, a kernel or a delegate produced.
#ifndef ETFAST_VALUES_H
#define ETFAST_VALUES_H

#include <etfast/recorder.h>
#include <etfast/sink.h>

ETF_BEGIN_DECLS

// ETDump's scalar types. The numbers are PyTorch's and ExecuTorch's.
typedef enum etf_dtype {
  ETF_UINT8 = 0,
  ETF_INT8 = 1,
  ETF_INT16 = 2,
  ETF_INT32 = 3,
  ETF_INT64 = 4,
  ETF_FLOAT16 = 5,
  ETF_FLOAT32 = 6,
  ETF_FLOAT64 = 7,
  ETF_BOOL = 11,
  ETF_QINT8 = 12,
  ETF_QUINT8 = 13,
  ETF_QINT32 = 14,
  ETF_BFLOAT16 = 15,
  ETF_QUINT4X2 = 16,
  ETF_QUINT2X4 = 17,
  ETF_BITS16 = 22,
  ETF_FLOAT8_E5M2 = 23,
  ETF_FLOAT8_E4M3FN = 24,
  ETF_FLOAT8_E5M2FNUZ = 25,
  ETF_FLOAT8_E4M3FNUZ = 26,
  ETF_UINT16 = 27,
  ETF_UINT32 = 28,
  ETF_UINT64 = 29
} etf_dtype;

// Bytes an element, or 0 if `dtype` is no etf_dtype.
ETF_API size_t etf_dtype_size(int32_t dtype);

#define ETF_MAX_RANK 64

// A view of the caller's tensor. Everything from its first element to its last is copied to the
// sink as it lies, so strides stay true.
typedef struct etf_tensor {
  int32_t dtype;
  uint32_t rank;
  const int64_t *sizes;
  const int64_t *strides; // In elements, none negative. Null means contiguous.
  const void *data;
} etf_tensor;

// The numbers are ETDump's.
typedef enum etf_value_kind {
  ETF_VALUE_NONE = 0,
  ETF_VALUE_INT = 1,
  ETF_VALUE_BOOL = 2,
  ETF_VALUE_FLOAT = 3,
  ETF_VALUE_DOUBLE = 4,
  ETF_VALUE_TENSOR = 5,
  ETF_VALUE_TENSOR_LIST = 6,
  ETF_VALUE_STRING = 7 // ETDump has this tag but no field for the text: it counts as lost.
} etf_value_kind;

typedef struct etf_tensor_list {
  size_t count;
  const etf_tensor *tensors;
  // Used when `tensors` is null. Called twice for each tensor: first for its rank, with
  // `with_data` false. What it describes must last until the next call.
  void (*describe)(void *context, size_t index, bool with_data, etf_tensor *tensor);
  void *context;
} etf_tensor_list;

typedef struct etf_value {
  etf_value_kind kind;
  union {
    int64_t integer;
    bool boolean;
    float float32;
    double float64;
    etf_tensor tensor;
    etf_tensor_list list;
  } as;
} etf_value;

typedef enum etf_value_role { ETF_INTERMEDIATE = 0, ETF_PROGRAM_OUTPUT = 1 } etf_value_role;

// Where tensor bytes go from now on; null for nowhere. It stays set across resets and dumps.
ETF_API void etf_set_sink(etf_recorder *recorder, etf_sink *sink);

// Logs a value at the current instruction. Shape and bytes are copied before it returns.
// A value that cannot be stored whole is left out and counted. ETF_SKIPPED means filtered.
ETF_API etf_status etf_value_log(etf_recorder *recorder, const etf_value *value,
                                 etf_value_role role);

// The same for a delegate's intermediate value; `name` and `id` are as in etf_delegate_begin.
ETF_API etf_status etf_delegate_value_log(etf_recorder *recorder, const char *name, int32_t id,
                                          const etf_value *value);

// For the adapter: the two halves of those, so that a value is fetched only if it is wanted.
ETF_API etf_status etf_detail_admit_value(etf_recorder *recorder, etf_value_role role);
ETF_API etf_status etf_detail_admit_delegate_value(etf_recorder *recorder, const char *name,
                                                   int32_t id);
ETF_API etf_status etf_detail_append_value(etf_recorder *recorder, const etf_value *value,
                                           const char *name, int32_t id, etf_value_role role);

typedef enum etf_debug_level {
  ETF_DEBUG_NONE = 0,
  ETF_DEBUG_PROGRAM_OUTPUTS = 1,
  ETF_DEBUG_INTERMEDIATES = 2
} etf_debug_level;

// As in ExecuTorch, the level is for the caller to check, and <etfast/instrument.h> does. It takes
// effect when the next block begins. The default is ETF_DEBUG_NONE.
ETF_API void etf_set_debug_level(etf_recorder *recorder, etf_debug_level level);
ETF_INLINE bool etf_debug_level_allows(const etf_recorder *recorder, etf_value_role role) {
  return recorder->now.debug_level + (int)role >= ETF_DEBUG_INTERMEDIATES;
}

// Ranges are half-open, and an end of 0 means no end; so a zeroed filter lets everything through.
typedef struct etf_capture_filter {
  // Patterns with * and ?, separated by |. One must match the whole name of the span begun last,
  // with or without "native_call_", or a delegate value's name or decimal id. Null matches all.
  // A pattern's namespace, as in "aten::add.out", is optional.
  const char *operators;
  uint32_t first_instruction, end_instruction;
  uint32_t first_run, end_run; // Recorded runs, from 0 at the next one.
} etf_capture_filter;

// Limits the values that are logged, from the next block on; null lifts the limits. Program
// outputs are limited by run alone. A filtered tensor is not copied.
ETF_API etf_status etf_set_capture_filter(etf_recorder *recorder, const etf_capture_filter *filter);

// Asks `filter` about every delegate value, from now on; null ends that.
ETF_API void etf_set_delegate_filter(etf_recorder *recorder, etf_delegate_filter filter,
                                     void *context);

ETF_END_DECLS

#endif
