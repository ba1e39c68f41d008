// Each figure is the best of several short trials, since whatever else runs can only lower it.
// This file is built with -ffp-contract=fast, which fuses its multiplications and additions.
#include "measure/passes.h"

#include "format/bytes.h"
#include "os/system.h"
#include "terminal/command_line.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { TRIAL_NS = 4000000, COMPUTE_TRIALS = 20, SWEEP_TRIALS = 5 };
enum { ROUNDS = 2000, CHUNK_BYTES = 4096, BYTES_A_STEP = 1 << 18 };

// Keeps the compiler from knowing the kernels' input, and from dropping their result.
static volatile float factor = 1e-9F;
static _Thread_local volatile uint64_t result;

typedef struct kernels {
  double (*multiply)(void); // Returns its flops.
  void (*read)(const void *chunk);
} kernels;

// As many independent sums as keep the multipliers busy, and still fit the registers.
// NOLINTBEGIN(bugprone-macro-parentheses): an attribute takes none.
#define DEFINE_KERNELS(name, BYTES, SUMS, ATTRIBUTES)                                              \
  ATTRIBUTES static double multiply_##name(void) {                                                 \
    typedef float vector __attribute__((vector_size(BYTES)));                                      \
    const vector scale = (vector){0} + factor;                                                     \
    vector sums[SUMS];                                                                             \
    _Pragma("GCC unroll 32") for (int i = 0; i < (SUMS); i++) sums[i] = scale + (float)i;          \
    for (int round = 0; round < ROUNDS; round++)                                                   \
      _Pragma("GCC unroll 32") for (int i = 0; i < (SUMS); i++) sums[i] += sums[i] * scale;        \
    _Pragma("GCC unroll 32") for (int i = 1; i < (SUMS); i++) sums[0] += sums[i];                  \
    for (size_t lane = 0; lane < (BYTES) / sizeof(float); lane++)                                  \
      result = (uint64_t)sums[0][lane];                                                            \
    return 2 * (double)ROUNDS * (SUMS) * (BYTES) / sizeof(float);                                  \
  }                                                                                                \
  ATTRIBUTES static void read_##name(const void *chunk) {                                          \
    typedef uint64_t vector __attribute__((vector_size(BYTES), may_alias));                        \
    const volatile vector *data = chunk;                                                           \
    _Pragma("GCC unroll 8") for (size_t i = 0; i < CHUNK_BYTES / (BYTES); i++)(void) data[i];      \
  }
// NOLINTEND(bugprone-macro-parentheses)

#if defined(__x86_64__)
DEFINE_KERNELS(avx512, 64, 24, __attribute__((target("avx512f"))))
DEFINE_KERNELS(avx2, 32, 12, __attribute__((target("avx2,fma"))))
DEFINE_KERNELS(plain, 16, 12, )
#else
DEFINE_KERNELS(plain, 16, 24, )
#endif

static kernels widest_kernels(void) {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512f"))
    return (kernels){multiply_avx512, read_avx512};
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return (kernels){multiply_avx2, read_avx2};
#endif
  return (kernels){multiply_plain, read_plain};
}

typedef struct worker {
  pthread_t thread;
  kernels use;
  uint8_t *memory;
  size_t capacity_bytes, sweep_bytes, position; // It multiplies if it has nothing to sweep.
  uint64_t start_ns, end_ns;
  double amount; // Of flops or bytes.
} worker;

static double read_on(worker *w) {
  for (size_t done = 0; done < BYTES_A_STEP; done += CHUNK_BYTES) {
    w->position = w->position + CHUNK_BYTES < w->sweep_bytes ? w->position + CHUNK_BYTES : 0;
    w->use.read(w->memory + w->position);
  }
  return BYTES_A_STEP;
}

static void *work(void *shared) {
  worker own = *(worker *)shared; // So that threads write to no common line of the cache.
  own.amount = 0;
  own.start_ns = etf_monotonic_ns();
  do
    own.amount += own.sweep_bytes ? read_on(&own) : own.use.multiply();
  while ((own.end_ns = etf_monotonic_ns()) - own.start_ns < TRIAL_NS);
  worker *w = shared;
  w->position = own.position;
  w->amount = own.amount;
  w->start_ns = own.start_ns;
  w->end_ns = own.end_ns;
  return NULL;
}

// Pages that were never written would all be one page of zeros.
static void *fill(void *shared) {
  const worker *w = shared;
  memset(w->memory, 1, w->capacity_bytes);
  return NULL;
}

static void run_all(worker *workers, uint32_t count, void *(*job)(void *)) {
  for (size_t i = 1; i < count; i++)
    if (pthread_create(&workers[i].thread, NULL, job, &workers[i]) != 0)
      etf_die("cannot start %u threads to measure the peaks", (unsigned)count);
  job(workers);
  for (size_t i = 1; i < count; i++)
    pthread_join(workers[i].thread, NULL);
}

// In millions a second.
static uint32_t best_rate(worker *workers, uint32_t count, int trials) {
  double best = 0;
  while (trials--) {
    run_all(workers, count, work);
    uint64_t start_ns = UINT64_MAX, end_ns = 0;
    double amount = 0;
    for (size_t i = 0; i < count; i++) {
      start_ns = ETF_MIN(start_ns, workers[i].start_ns);
      end_ns = ETF_MAX(end_ns, workers[i].end_ns);
      amount += workers[i].amount;
    }
    best = fmax(best, 1000 * amount / (double)(end_ns - start_ns));
  }
  return (uint32_t)fmin(ceil(best), UINT32_MAX);
}

static size_t share_of(size_t size_bytes, uint32_t threads) {
  return ETF_MAX(size_bytes / threads / CHUNK_BYTES, 1) * CHUNK_BYTES;
}

etf_peaks_tag etf_measure_peaks(uint32_t threads) {
  // More than the CPUs would only wait for each other, and take longer.
  const uint32_t count = (uint32_t)ETF_MAX(ETF_MIN(threads, etf_system_processor_count()), 1);
  const size_t capacity_bytes = share_of(etf_sweep_bytes(ETF_SWEEP_COUNT - 1), count);
  worker *workers = calloc(count, sizeof *workers);
  uint8_t *memory = aligned_alloc(CHUNK_BYTES, count * capacity_bytes);
  if (!workers || !memory)
    etf_die("out of memory");
  for (size_t i = 0; i < count; i++)
    workers[i] = (worker){.use = widest_kernels(), memory + i * capacity_bytes, capacity_bytes};
  run_all(workers, count, fill);
  etf_peaks_tag peaks = {threads, best_rate(workers, count, COMPUTE_TRIALS)};
  for (size_t sweep = ETF_SWEEP_COUNT; sweep--;) {
    for (size_t i = 0; i < count; i++)
      workers[i].sweep_bytes = share_of(etf_sweep_bytes(sweep), count);
    peaks.mb_per_s[sweep] = best_rate(workers, count, SWEEP_TRIALS);
  }
  free(memory);
  free(workers);
  return peaks;
}
