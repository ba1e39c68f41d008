// A thread that has lost its core uses less CPU time than the run takes.
#include "options/usage.h"

#include "format/tags.h"
#include "record/tagged.h"

#include <time.h>

etf_usage etf_usage_so_far(int whose) {
  etf_usage usage = {whose};
  struct timespec cpu = {0};
  getrusage(whose, &usage.counts);
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
  usage.cpu_ns = (uint64_t)cpu.tv_sec * 1000000000 + (uint64_t)cpu.tv_nsec;
  return usage;
}

void etf_store_usage(etf_recorder *recorder, const etf_usage *before) {
  const etf_usage now = etf_usage_so_far(before->whose);
  const struct rusage *a = &before->counts, *b = &now.counts;
  const uint64_t cpu_us = (now.cpu_ns - before->cpu_ns + 999) / 1000;
  const etf_usage_tag used = {
      {[ETF_MINOR_FAULTS] = (uint32_t)(b->ru_minflt - a->ru_minflt),
       [ETF_MAJOR_FAULTS] = (uint32_t)(b->ru_majflt - a->ru_majflt),
       [ETF_VOLUNTARY_SWITCHES] = (uint32_t)(b->ru_nvcsw - a->ru_nvcsw),
       [ETF_INVOLUNTARY_SWITCHES] = (uint32_t)(b->ru_nivcsw - a->ru_nivcsw)},
      cpu_us <= UINT32_MAX ? (uint32_t)cpu_us : 0};
  etf_log_add_tagged(recorder, ETF_TAG_USAGE, &used, sizeof used);
}
