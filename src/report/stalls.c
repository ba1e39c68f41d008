// A stall's likely cause is what the system counted far more of than in the group's other runs.
#include "report/steps.h"

// A fault that needs no disk takes at most about this long, under a hypervisor.
static const double MOST_FAULT_US = 5;
// Of a run that was preempted.
static const double MOST_CPU_SHARE = 0.8;

static etf_stall_cause cause_of(const etf_run_row *run, const etf_summary *group) {
  double excess[ETF_USAGE_COUNTS];
  for (size_t i = 0; i < ETF_USAGE_COUNTS; i++)
    excess[i] = (double)run->usage[i] - 2 * fmax(group->stalls.usual[i], 0);
  if (excess[ETF_MAJOR_FAULTS] > 0)
    return ETF_CAUSE_DISK;
  if (excess[ETF_MINOR_FAULTS] * MOST_FAULT_US > (run->latency_us - group->latency.us.p50) / 2)
    return ETF_CAUSE_FAULTS;
  if (excess[ETF_INVOLUNTARY_SWITCHES] > 0)
    return ETF_CAUSE_PREEMPTED;
  return excess[ETF_VOLUNTARY_SWITCHES] > 0 ? ETF_CAUSE_WAITED : ETF_CAUSE_UNSEEN;
}

static void add_usage(etf_summary *summary, const etf_run_row *run) {
  summary->stalls.counted_runs++;
  for (size_t i = 0; i < ETF_USAGE_COUNTS; i++)
    summary->stalls.usual[i] = fmax(summary->stalls.usual[i], 0) + (double)run->usage[i];
}

// A thread that waits for an accelerator is off its core too, but it has gone to sleep. Time that a
// hypervisor takes leaves no switch of either kind.
static void add_cpu_time(etf_stalls *sums, const etf_run_row *run) {
  const bool was_put_off =
      run->usage[ETF_INVOLUNTARY_SWITCHES] || !run->usage[ETF_VOLUNTARY_SWITCHES];
  sums->timed_runs++;
  if (!was_put_off || run->cpu_us >= MOST_CPU_SHARE * run->latency_us)
    return;
  sums->preempted_runs++;
  sums->cpu_us += run->cpu_us;
  sums->wall_us += run->latency_us;
}

static void take_means(etf_summary *summary) {
  for (size_t i = 0; i < ETF_USAGE_COUNTS; i++)
    summary->stalls.usual[i] /= (double)summary->stalls.counted_runs;
}

void etf_report_explain_stalls(etf_report *report) {
  static const char *const names[ETF_CAUSE_COUNT] = {"disk", "page_faults", "preempted", "waited",
                                                     "unseen"};
  etf_run_row *const end = ETF_END_OF(report->runs);
  for (const etf_run_row *run = report->runs.items; run != end; run++)
    if (run->usage[0] != ETF_ABSENT && !run->is_untypical)
      add_usage(&report->labels.items[run->label_index], run);
  for (const etf_run_row *run = report->runs.items; run != end; run++)
    if (run->cpu_us)
      add_cpu_time(&report->labels.items[run->label_index].stalls, run);
  for (size_t i = 0; i < report->labels.count; i++)
    take_means(&report->labels.items[i]);
  for (etf_run_row *run = report->runs.items; run != end; run++)
    if (run->usage[0] != ETF_ABSENT && run->is_stalled) {
      etf_summary *group = &report->labels.items[run->label_index];
      const etf_stall_cause cause = cause_of(run, group);
      run->stall_cause = names[cause];
      group->stalls.by_cause[cause]++;
    }
}
