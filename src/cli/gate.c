// A gate fails on a rise that is beyond the noise and above the limit.
#include "cli/gate.h"

#include "cli/output.h"
#include "render/views.h"

#include <math.h>

const etf_option etf_gate_options[] = {
    {"--fail-above", "PERCENT", "exit with 1 if latency rose, beyond the noise, by more than this",
     &etf_percent_type, offsetof(etf_gate_flags, limit_percent)},
    {"--by", "WHAT", "a row for each op (default), module, source or type",
     ETF_CHOICE_TYPE("op|module|source|type"), offsetof(etf_gate_flags, by)},
    ETF_MODULE_TREE_OPTIONS(etf_gate_flags),
    ETF_FORMAT_OPTION_WITH_MARKDOWN(etf_gate_flags),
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

static void warn_of_groups_not_judged(const etf_diff *diff) {
  size_t count = 0;
  for (size_t i = 0; i < diff->gated.count; i++)
    count += !etf_is_judged(&diff->gated.items[i]);
  for (size_t i = 0; i < diff->gated.count; i++)
    if (diff->gated.items[i].has_unjudged_runs) {
      etf_warn("--fail-above did not judge some far slower runs; if they are other work, such as "
               "prefill, `etfast record` keeps them apart");
      break;
    }
  if (count)
    etf_warn("--fail-above did not judge %zu of %zu groups, for too few runs or no partner", count,
             diff->gated.count);
}

static void warn_of_wide_intervals(const etf_diff *diff, double limit_percent) {
  double most_percent = -INFINITY;
  for (size_t i = 0; i < diff->gated.count; i++)
    most_percent = fmax(most_percent, diff->gated.items[i].high_percent);
  if (most_percent > limit_percent)
    etf_warn("a rise of up to %.1f%% cannot be ruled out; %s", most_percent,
             diff->evidence.unit == ETF_OF_PROCESSES ? "raise --seconds" : "add recordings");
}

int etf_gate_judge(const etf_gate_flags *flags, const etf_comparison *comparison) {
  const double limit_percent = flags->limit_percent;
  const etf_change latency = comparison->diff.latency;
  etf_print_diff(etf_output_open(flags->output), &comparison->diff, (etf_format)flags->format);
  etf_output_close();
  if (latency_is_traced(&comparison->reports[0]) != latency_is_traced(&comparison->reports[1]))
    etf_warn("one latency includes the tracer's cost and the other does not; record both with the "
             "same --profile-every");
  bool regressed = latency.significant && etf_rise_percent(&latency) > limit_percent;
  // A gate that cannot judge must not pass in silence.
  if (!isnan(limit_percent) && !regressed && !comparison->diff.has_enough_runs)
    etf_die("--fail-above needs at least %d runs of each label on each side to tell a change from "
            "noise; record more, or choose a label with --block",
            ETF_MIN_COMPARED_RUNS);
  if (!isnan(limit_percent) && !regressed && comparison->diff.has_lost_pairs)
    etf_die("--fail-above cannot judge: both sides have runs that could not be paired; choose "
            "with --method or --runs");
  if (!isnan(limit_percent))
    warn_of_groups_not_judged(&comparison->diff);
  if (!regressed && comparison->diff.evidence.unit != ETF_OF_RUNS)
    warn_of_wide_intervals(&comparison->diff, limit_percent);
  if (!regressed)
    return ETF_EXIT_OK;
  if (isnan(latency.change_percent))
    etf_warn("latency rose from zero");
  else
    etf_warn("latency rose by %.1f%%, which is above %g%%", latency.change_percent, limit_percent);
  return ETF_EXIT_FINDING;
}
