// Macros for tracing a C runtime's kernels. With ETF_DISABLE defined they leave no code and no
// symbol, and their arguments are not evaluated.
#ifndef ETFAST_INSTRUMENT_H
#define ETFAST_INSTRUMENT_H

#ifdef ETF_DISABLE

#define ETF_TRACE(...)
#define ETF_KERNEL_BEGIN(recorder, span, name, instruction) ((void)0)
#define ETF_KERNEL_END(recorder, span) ((void)0)
#define ETF_LOG_TENSOR(recorder, role, dtype, data, ...) ((void)0)
#define ETF_LOG_VALUE(recorder, role, ...) ((void)0)

#else

#include <etfast/values.h>

// Any declaration or statement that only tracing needs. Its semicolon goes inside.
#define ETF_TRACE(...) __VA_ARGS__

// Declares the variable `span`, and starts the span of the kernel at `instruction` of chain 0.
#define ETF_KERNEL_BEGIN(recorder, span, name, instruction)                                        \
  const etf_span span = etf_detail_kernel_begin((recorder), (name), (instruction))

#define ETF_KERNEL_END(recorder, span) etf_detail_kernel_end((recorder), (span))

// Logs a contiguous tensor, whose sizes follow `data`, if the debug level asks for `role`.
// Before ETF_KERNEL_END, an ETF_INTERMEDIATE is that kernel's output.
#define ETF_LOG_TENSOR(recorder, role, dtype, data, ...)                                           \
  do {                                                                                             \
    if (etf_debug_level_allows((recorder), (role))) {                                              \
      const int64_t etf_sizes[] = {__VA_ARGS__};                                                   \
      etf_detail_log_contiguous((recorder), (role), (dtype), (data), etf_sizes,                    \
                                sizeof etf_sizes / sizeof *etf_sizes);                             \
    }                                                                                              \
  } while (0)

// The same for any value. What follows `role` is a pointer to an etf_value.
#define ETF_LOG_VALUE(recorder, role, ...)                                                         \
  do {                                                                                             \
    if (etf_debug_level_allows((recorder), (role)))                                                \
      etf_value_log((recorder), (__VA_ARGS__), (role));                                            \
  } while (0)

ETF_INLINE etf_span etf_detail_kernel_begin(etf_recorder *recorder, const char *name,
                                            uint32_t instruction) {
  etf_set_instruction(recorder, 0, instruction);
  return etf_span_begin(recorder, name);
}

ETF_INLINE void etf_detail_kernel_end(etf_recorder *recorder, etf_span span) {
  etf_span_end(recorder, span);
  etf_set_instruction(recorder, ETF_NO_CHAIN, 0);
}

static inline void etf_detail_log_contiguous(etf_recorder *recorder, etf_value_role role,
                                             etf_dtype dtype, const void *data,
                                             const int64_t *sizes, size_t rank) {
  const etf_tensor tensor = {(int32_t)dtype, (uint32_t)rank, sizes, NULL, data};
  etf_value value;
  value.kind = ETF_VALUE_TENSOR;
  value.as.tensor = tensor;
  etf_value_log(recorder, &value, role);
}

#endif

#endif
