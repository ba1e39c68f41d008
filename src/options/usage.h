// What the system counts around a run, outside its span.
#ifndef ETF_OPTIONS_USAGE_H
#define ETF_OPTIONS_USAGE_H

#include <etfast/recorder.h>

#include <sys/resource.h>

ETF_BEGIN_DECLS

typedef struct etf_usage {
  int whose; // As getrusage takes it.
  struct rusage counts;
  uint64_t cpu_ns;
} etf_usage;

etf_usage etf_usage_so_far(int whose);

// Adds what has been used since then to the run that has just ended.
void etf_store_usage(etf_recorder *recorder, const etf_usage *before);

ETF_END_DECLS

#endif
