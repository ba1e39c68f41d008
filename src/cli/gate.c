// A gate fails on a rise that is beyond the noise and above the limit.
#include "cli/gate.h"

#include "render/views.h"
#include "terminal/output.h"

#include <math.h>

const etf_option etf_gate_options[] = {
    {"--fail-above", "PERCENT", "exit with 1 if latency rose, beyond the noise, by more than this",
     &etf_percent_type, offsetof(etf_gate_flags, limit_percent)},
    {"--by", "WHAT", "a row for each op (default), module, source or type",
     ETF_CHOICE_TYPE("op|module|source|type"), offsetof(etf_gate_flags, by)},
    ETF_MODULE_TREE_OPTIONS(etf_gate_flags, ETF_TOPIC_COMMON),
    ETF_FORMAT_OPTION_WITH_MARKDOWN(etf_gate_flags, ETF_TOPIC_COMMON),
    ETF_OUTPUT_OPTION(etf_gate_flags),
    {0}};

etf_report_options etf_gate_report_options(const etf_gate_flags *flags) {
  etf_report_options options = flags->options;
  options.by = flags->by ? (etf_grouping)(ETF_BY_MODULE + flags->by - 1) : ETF_BY_OPERATOR;
  return options;
}

static bool latency_is_traced(const etf_report *report) {
  return report->summary.detailed_runs == report->summary.runs;
}

// What the gate has to say, a line each.
typedef struct remarks {
  char lines[6][200];
  size_t count;
  bool may_have_risen; // Above the limit, though that was not shown.
} remarks;

#define REMARK(to, ...) snprintf((to)->lines[(to)->count++], sizeof *(to)->lines, __VA_ARGS__)

static void remark_on_groups_not_judged(remarks *all, const etf_diff *diff) {
  size_t count = 0;
  bool has_unjudged_runs = false;
  for (size_t i = 0; i < diff->gated.count; i++) {
    count += !etf_is_judged(&diff->gated.items[i]);
    has_unjudged_runs |= diff->gated.items[i].has_unjudged_runs;
  }
  if (has_unjudged_runs)
    REMARK(all, "--fail-above did not judge some far slower runs; if they are other work, such as "
                "prefill, `etfast record` keeps them apart");
  if (count)
    REMARK(all, "--fail-above did not judge %zu of %zu groups, for too few runs or no partner",
           count, diff->gated.count);
}

static void remark_on_wide_intervals(remarks *all, const etf_diff *diff, double limit_percent) {
  double most_percent = -INFINITY;
  for (size_t i = 0; i < diff->gated.count; i++)
    most_percent = fmax(most_percent, diff->gated.items[i].high_percent);
  all->may_have_risen = most_percent > limit_percent;
  if (all->may_have_risen)
    REMARK(all, "a rise of up to %.1f%% cannot be ruled out; %s", most_percent,
           diff->evidence.ending ? "raise --seconds" : "add recordings");
}

// A gate that cannot judge must not pass in silence.
static int decide(remarks *all, const etf_diff *diff, double limit_percent) {
  const etf_change *latency = &diff->latency;
  const bool regressed = latency->significant && etf_rise_percent(latency) > limit_percent;
  if (!regressed && (!diff->has_enough_runs || diff->has_lost_pairs)) {
    if (diff->has_enough_runs)
      REMARK(all, "--fail-above cannot judge: both sides have runs that could not be paired; "
                  "choose with --method or --only-runs");
    else
      REMARK(all,
             "--fail-above needs at least %d runs of each label on each side to tell a change from "
             "noise; record more, or choose a label with --block",
             ETF_MIN_COMPARED_RUNS);
    return ETF_EXIT_BAD_INPUT;
  }
  remark_on_groups_not_judged(all, diff);
  if (!regressed)
    remark_on_wide_intervals(all, diff, limit_percent);
  else if (isnan(latency->change_percent))
    REMARK(all, "latency rose from zero");
  else
    REMARK(all, "latency rose by %.1f%%, which is above %g%%", latency->change_percent,
           limit_percent);
  return regressed ? ETF_EXIT_FINDING : ETF_EXIT_OK;
}

// Who reads a pull request's comment sees neither the exit status nor the warnings.
static void print_outcome(etf_printer *out, const remarks *all, int status, double limit_percent) {
  static const char *const outcomes[] = {[ETF_EXIT_OK] = "passed",
                                         [ETF_EXIT_FINDING] = "failed",
                                         [ETF_EXIT_BAD_INPUT] = "could not judge"};
  etf_printf(out, "- **gate** %s, with a limit of %g%%\n",
             all->may_have_risen ? "passed for lack of evidence" : outcomes[status], limit_percent);
  for (size_t i = 0; i < all->count; i++)
    etf_printf(out, "  - %s\n", all->lines[i]);
}

int etf_gate_judge(const etf_gate_flags *flags, const etf_comparison *comparison) {
  const bool has_limit = !isnan(flags->limit_percent);
  remarks all = {0};
  if (latency_is_traced(&comparison->reports[0]) != latency_is_traced(&comparison->reports[1]))
    REMARK(&all, "one latency includes the tracer's cost and the other does not; record both with "
                 "the same --profile-every");
  if (comparison->reports[0].summary.runs_with_tensors ||
      comparison->reports[1].summary.runs_with_tensors)
    REMARK(&all, "the times include copying tensors; to compare speed, log none");
  const int status =
      has_limit ? decide(&all, &comparison->diff, flags->limit_percent) : ETF_EXIT_OK;
  etf_printer *out = etf_output_open(flags->output);
  if (has_limit && flags->format == ETF_FORMAT_MARKDOWN)
    print_outcome(out, &all, status, flags->limit_percent);
  etf_print_diff(out, &comparison->diff, (etf_format)flags->format);
  etf_output_close();
  for (size_t i = 0; i < all.count; i++)
    etf_warn("%s", all.lines[i]);
  return status;
}
