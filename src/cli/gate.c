// The gate's reasons go to standard error, where the log of a CI job has them in any format.
#include "cli/gate.h"

#include "diff/diff.h"
#include "render/views.h"
#include "terminal/output.h"

#include <math.h>

const etf_option etf_gate_options[] = {
    {"--fail-above", "PERCENT", "exit with 1 if latency rose, beyond the noise, by more than this",
     &etf_percent_type, offsetof(etf_gate_flags, limits.latency_percent)},
    {"--fail-above-memory", "PERCENT",
     "exit with 1 if planned memory, weights or the file grew by more", &etf_percent_type,
     offsetof(etf_gate_flags, limits.memory_percent)},
    {"--fail-below-snr", "DB", "exit with 1 if an output of the second model has a lower SNR",
     &etf_number_type, offsetof(etf_gate_flags, limits.snr_db)},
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

static void print_brief(etf_printer *out, const void *diff, uint64_t top) {
  etf_print_diff(out, diff, top, ETF_FORMAT_TABLE);
}

int etf_gate_judge(const etf_gate_flags *flags, etf_diff *diff, etf_next_command *next) {
  static const char *const outcomes[] = {"passed", "undecided", "failed"};
  static const int statuses[] = {ETF_EXIT_OK, ETF_EXIT_UNDECIDED, ETF_EXIT_FINDING};
  etf_outcome outcome = ETF_PASSED;
  if (etf_has_limits(flags->limits))
    diff->outcome = outcomes[outcome = etf_gate_decide(diff, flags->limits, &diff->reasons)];
  etf_printer *out = etf_output_open(flags->output);
  // Whoever reads a pull request's comment sees neither the exit status nor the warnings.
  if (diff->outcome && flags->format == ETF_FORMAT_MARKDOWN) {
    etf_printf(out, "- **gate** %s", diff->outcome);
    etf_printf(out, isnan(flags->limits.latency_percent) ? "\n" : ", with a limit of %g%%\n",
               flags->limits.latency_percent);
    for (size_t i = 0; i < diff->reasons.all.count; i++)
      etf_printf(out, "  - %s\n", diff->reasons.all.items[i].text);
  }
  if (flags->format == ETF_FORMAT_TABLE && !flags->is_verbose && !flags->by) {
    etf_print_screen(out, print_brief, diff, next);
  } else {
    // A comment on a pull request has a limit to its size.
    const bool is_cut = flags->format == ETF_FORMAT_MARKDOWN && !flags->is_verbose;
    out->wordiness = flags->is_verbose ? ETF_VERBOSE : ETF_USUAL;
    etf_print_diff(out, diff, is_cut ? ETF_TABLE_ROWS : 0, (etf_format)flags->format);
    etf_print_release(&next->words, out);
  }
  etf_output_close();
  if (flags->format == ETF_FORMAT_CSV)
    etf_warn_of(&diff->notes);
  etf_warn_of(&diff->reasons);
  return statuses[outcome];
}
