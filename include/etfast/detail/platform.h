// What the compiler and the target offer. Nothing under detail/ is API.
#ifndef ETFAST_DETAIL_PLATFORM_H
#define ETFAST_DETAIL_PLATFORM_H

#include <stdint.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "etfast's log and writer are little-endian only"
#endif

// Both are keyed on the target rather than on -ffreestanding, so that every file agrees on layouts.
// To choose otherwise, define them alike for the library and for its callers.

// Whether <etfast/host.h> and the reader are there, which needs a file in src/os.
#ifndef ETF_HAS_OS
#if defined(__linux__) || defined(__APPLE__) || defined(__MINGW32__)
#define ETF_HAS_OS 1
#else
#define ETF_HAS_OS 0
#endif
#endif

// Whether to spend code, RAM and stack on speed, and call the C library's memory functions.
#ifndef ETF_FAVOUR_SPEED
#if ETF_HAS_OS || defined(_WIN32)
#define ETF_FAVOUR_SPEED 1
#else
#define ETF_FAVOUR_SPEED 0
#endif
#endif

#if ETF_HAS_OS && !ETF_FAVOUR_SPEED
#error "ETF_HAS_OS needs ETF_FAVOUR_SPEED"
#endif

#define ETF_HOSTED ETF_HAS_OS // For programs that test it.

#if ETF_HAS_OS && (defined(__x86_64__) || defined(__aarch64__))
#define ETF_HAS_COUNTER 1
#else
#define ETF_HAS_COUNTER 0
#endif

#ifdef __cplusplus
#define ETF_BEGIN_DECLS extern "C" {
#define ETF_END_DECLS }
#else
#define ETF_BEGIN_DECLS
#define ETF_END_DECLS
#endif

#if ETF_HAS_OS && !defined(ETF_HIDE_API) && !defined(_WIN32)
#define ETF_API __attribute__((visibility("default")))
#else
#define ETF_API
#endif

#define ETF_INLINE static inline __attribute__((always_inline))
#define ETF_LIKELY(condition) __builtin_expect(!!(condition), 1)
// The log lives in the caller's bytes, whatever type they were declared with.
#define ETF_MAY_ALIAS __attribute__((may_alias))

#if ETF_HAS_COUNTER
// Unfenced: a fence would double the cost, and moves a reading by a few nanoseconds at most.
ETF_INLINE uint64_t etf_detail_read_counter(void) {
#ifdef __x86_64__
  return __builtin_ia32_rdtsc();
#else
  uint64_t count;
  __asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
  return count;
#endif
}
#endif

#endif
