// etfast diff
#include "cli/commands.h"

#include "cli/comparison.h"
#include "render/views.h"

#include <math.h>

typedef struct diff_flags {
  etf_pair_flags pair;
  const char *output;
  int format, by;
  double limit_percent;
} diff_flags;

static bool latency_is_traced(const etf_report *report) {
  return report->summary.detailed_runs == report->summary.runs;
}

static void warn_of_groups_not_judged(const etf_diff *diff) {
  size_t count = 0;
  for (size_t i = 0; i < diff->labels.count; i++)
    count += !etf_is_judged(&diff->labels.items[i]);
  for (size_t i = 0; i < diff->labels.count; i++)
    if (diff->labels.items[i].has_unjudged_runs) {
      etf_warn("--fail-above did not judge some far slower runs; if they are other work, such as "
               "prefill, `etfast record` keeps them apart");
      break;
    }
  if (count)
    etf_warn("--fail-above did not judge %zu of %zu groups, for too few runs or no partner", count,
             diff->labels.count);
}

static int run(void *parsed, const etf_arguments *arguments) {
  const diff_flags *flags = parsed;
  etf_format format = (etf_format)flags->format;
  double limit_percent = flags->limit_percent;
  etf_comparison comparison;
  etf_pair_flags pair = flags->pair;
  pair.options.by = flags->by ? (etf_grouping)(ETF_BY_MODULE + flags->by - 1) : ETF_BY_OPERATOR;
  etf_comparison_open(&comparison, &pair, arguments->operands);
  const etf_change latency = comparison.diff.latency;
  etf_print_diff(etf_output_open(flags->output), &comparison.diff, format);
  etf_output_close();
  if (latency_is_traced(&comparison.reports[0]) != latency_is_traced(&comparison.reports[1]))
    etf_warn("one latency includes the tracer's cost and the other does not; record both with the "
             "same --profile-every");
  bool regressed = latency.significant && etf_rise_percent(&latency) > limit_percent;
  // A gate that cannot judge must not pass in silence.
  if (!isnan(limit_percent) && !regressed && !comparison.diff.has_enough_runs)
    etf_die("--fail-above needs at least %d runs of each label on each side to tell a change from "
            "noise; record more, or choose a label with --block",
            ETF_MIN_COMPARED_RUNS);
  if (!isnan(limit_percent) && !regressed && comparison.diff.has_lost_pairs)
    etf_die("--fail-above cannot judge: both sides have runs that could not be paired; choose "
            "with --method or --runs");
  if (!isnan(limit_percent))
    warn_of_groups_not_judged(&comparison.diff);
  etf_comparison_close(&comparison);
  if (!regressed)
    return ETF_EXIT_OK;
  if (isnan(latency.change_percent))
    etf_warn("latency rose from zero");
  else
    etf_warn("latency rose by %.1f%%, which is above %g%%", latency.change_percent, limit_percent);
  return ETF_EXIT_FINDING;
}

static const etf_option options[] = {
    {"--fail-above", "PERCENT", "exit with 1 if latency rose, beyond the noise, by more than this",
     &etf_percent_type, offsetof(diff_flags, limit_percent)},
    {"--by", "WHAT", "a row for each op (default), module, source or type",
     ETF_CHOICE_TYPE("op|module|source|type"), offsetof(diff_flags, by)},
    ETF_MODULE_TREE_OPTIONS(diff_flags, pair.options),
    ETF_FORMAT_OPTION_WITH_MARKDOWN(diff_flags),
    ETF_OUTPUT_OPTION(diff_flags),
    {0}};

const etf_command etf_diff_command = {
    .name = "diff",
    .summary = "What changed between two recordings, and what is noise",
    .operands = "BEFORE AFTER",
    .details =
        "Compares medians over the runs, group by group. Operators are matched by name. A change "
        "counts\n"
        "if it is over 2% and the runs' times differ by a rank test; 30 runs a side serve well.",
    .examples = "  etfast diff before.etdp after.etdp\n"
                "  etfast diff main.etdp branch.etdp --skip 3 --fail-above 5\n"
                "  etfast diff fp32.etdp int8.etdp --by module --pte fp32.pte --pte int8.pte \\\n"
                "    --etrecord fp32.etrecord --etrecord int8.etrecord\n",
    .groups = {{options},
               {etf_selection_options, offsetof(diff_flags, pair.source)},
               {etf_pair_options, offsetof(diff_flags, pair)}},
    ETF_DEFAULT_FLAGS(diff_flags, .limit_percent = NAN),
    .min_operands = 2,
    .max_operands = 2,
    .run = run};
