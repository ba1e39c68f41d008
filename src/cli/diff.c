// etfast diff
#include "cli/commands.h"

#include "cli/comparison.h"
#include "render/views.h"

#include <math.h>

void etf_comparison_open(etf_comparison *comparison, const etf_arguments *arguments) {
  etf_error error;
  for (size_t i = 0; i < 2; i++) {
    etf_source *source = &comparison->sources[i];
    etf_source_open(source, arguments, &arguments->operands[i], 1);
    if (etf_trace_describe(source->trace)->losses.fast_runs)
      etf_warn("%s holds only the runs over a latency threshold", arguments->operands[i]);
    const etf_report_options options = {.selection = source->selection, .samples_per_run = true};
    if (etf_report_build(&comparison->reports[i], source->trace, &options, &error) != ETF_OK)
      etf_die("%s: %s", arguments->operands[i], error.message);
  }
  etf_require(
      etf_diff_build(&comparison->diff, &comparison->reports[0], &comparison->reports[1], &error),
      &error);
}

void etf_comparison_close(etf_comparison *comparison) {
  etf_diff_free(&comparison->diff);
  for (size_t i = 0; i < 2; i++) {
    etf_report_free(&comparison->reports[i]);
    etf_source_close(&comparison->sources[i]);
  }
}

static bool latency_is_traced(const etf_report *report) {
  return report->summary.detailed_runs == report->summary.runs;
}

static int run(const etf_arguments *arguments) {
  etf_format format = etf_format_argument(arguments);
  double limit_percent = etf_number_argument(arguments, "--fail-above", "%", NAN);
  etf_comparison comparison;
  etf_comparison_open(&comparison, arguments);
  const etf_change latency = comparison.diff.latency;
  etf_print_diff(etf_output_open(arguments), &comparison.diff, format);
  etf_output_close();
  if (latency_is_traced(&comparison.reports[0]) != latency_is_traced(&comparison.reports[1]))
    etf_warn("one latency includes the tracer's cost and the other does not; record both with the "
             "same --profile-every");
  bool regressed = latency.significant && latency.change_percent > limit_percent;
  // A gate that cannot judge must not pass in silence.
  if (!isnan(limit_percent) && !regressed && !comparison.diff.has_enough_runs)
    etf_die("--fail-above needs at least %d runs of each label on each side to tell a change from "
            "noise; record more, or choose a label with --block",
            ETF_MIN_COMPARED_RUNS);
  etf_comparison_close(&comparison);
  if (!regressed)
    return ETF_EXIT_OK;
  etf_warn("latency rose by %.1f%%, which is above %g%%", latency.change_percent, limit_percent);
  return ETF_EXIT_FINDING;
}

static const etf_option options[] = {
    {"--fail-above", "PERCENT", "exit with 1 if latency rose, beyond the noise, by more than this",
     NULL},
    ETF_FORMAT_OPTION,
    ETF_OUTPUT_OPTION,
    {0}};

const etf_command etf_diff_command = {
    .name = "diff",
    .summary = "What changed between two recordings, and what is noise",
    .operands = "BEFORE AFTER",
    .details =
        "Compares medians over the runs, label by label. Operators are matched by name. A change "
        "counts\n"
        "if it is over 2% and the runs' times differ by a rank test; 30 runs a side serve well.",
    .examples = "  etfast diff before.etdp after.etdp\n"
                "  etfast diff main.etdp branch.etdp --skip 3 --fail-above 5\n",
    .options = {options, etf_selection_options},
    .min_operands = 2,
    .max_operands = 2,
    .run = run};
