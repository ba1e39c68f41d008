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

#if ETF_HAS_OS && (defined(__x86_64__) || defined(__aarch64__))
#define ETF_HAS_COUNTER 1
#else
#define ETF_HAS_COUNTER 0
#endif

// On a board, ETF_CYCLE_COUNTER may be an expression that reads a 32-bit counter, which counts up.
#if defined(ETF_CYCLE_COUNTER_ADDRESS) && !defined(ETF_CYCLE_COUNTER)
#define ETF_CYCLE_COUNTER *(volatile uint32_t *)ETF_CYCLE_COUNTER_ADDRESS
// The address is a part of this name, so a library that reads another counter does not link.
#define ETF_DETAIL_JOIN(name, address) name##address
#define ETF_DETAIL_READER_OF(address) ETF_DETAIL_JOIN(etf_read_cycles_at_, address)
#define etf_read_cycles ETF_DETAIL_READER_OF(ETF_CYCLE_COUNTER_ADDRESS)
#endif
#ifndef ETF_CYCLE_COUNTER
#define ETF_HAS_CYCLE_COUNTER 0
#elif ETF_HAS_OS
#error "ETF_CYCLE_COUNTER is for boards; a host finds its own counter"
#else
#define ETF_HAS_CYCLE_COUNTER 1
#endif

#define ETF_INLINES_SPANS (ETF_HAS_COUNTER || ETF_HAS_CYCLE_COUNTER)

// These two settings change the recorder's layout and what is inlined. So they are a part of the
// names that every caller needs, and a library that was built with others does not link.
#if !ETF_HAS_OS
#if ETF_FAVOUR_SPEED && ETF_HAS_CYCLE_COUNTER
#define ETF_DETAIL_WITH_SETTINGS(name) name##_built_for_speed_with_cycle_counter
#elif ETF_FAVOUR_SPEED
#define ETF_DETAIL_WITH_SETTINGS(name) name##_built_for_speed_without_cycle_counter
#elif ETF_HAS_CYCLE_COUNTER
#define ETF_DETAIL_WITH_SETTINGS(name) name##_built_for_size_with_cycle_counter
#else
#define ETF_DETAIL_WITH_SETTINGS(name) name##_built_for_size_without_cycle_counter
#endif
#define etf_recorder_init ETF_DETAIL_WITH_SETTINGS(etf_recorder_init)
#define etf_detail_begin ETF_DETAIL_WITH_SETTINGS(etf_detail_begin)
#define etf_detail_end ETF_DETAIL_WITH_SETTINGS(etf_detail_end)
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
// Keeps a slow path's arguments as they are, so that the fast path prepares none of them.
#if __has_attribute(noipa)
#define ETF_SLOW_PATH __attribute__((noipa))
#else
#define ETF_SLOW_PATH __attribute__((noinline))
#endif
// A few instructions that run all the time are fetched faster from the start of a cache line.
#if ETF_HAS_COUNTER
#define ETF_STARTS_A_LINE __attribute__((aligned(64)))
#else
#define ETF_STARTS_A_LINE
#endif
#define ETF_LIKELY(condition) __builtin_expect(!!(condition), 1)
// At ETF_LIKELY's nine in ten, GCC still saves registers on the fast path for the slow one's sake.
#if __GNUC__ >= 9
#define ETF_NEARLY_ALWAYS(condition) __builtin_expect_with_probability(!!(condition), 1, 0.999)
#else
#define ETF_NEARLY_ALWAYS(condition) ETF_LIKELY(condition)
#endif
// The log lives in the caller's bytes, whatever type they were declared with.
#define ETF_MAY_ALIAS __attribute__((may_alias))

#if ETF_HAS_COUNTER
// It does not wait for loads that are under way, so it can miss most of a short kernel's time.
ETF_INLINE uint64_t etf_detail_read_counter(void) {
#ifdef __x86_64__
  return __builtin_ia32_rdtsc();
#else
  uint64_t count;
  __asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
  return count;
#endif
}

// Holds the next reading back until earlier loads are done. Stores may still be under way.
ETF_INLINE void etf_detail_order_counter(void) {
#ifdef __x86_64__
  __asm__ volatile("lfence" : : : "memory");
#else
  __asm__ volatile("dsb ishld\n\tisb" : : : "memory");
#endif
}
#endif

#endif
