// The gate's reasons go to standard error, where the log of a CI job has them in any format.
#include "cli/gate.h"

#include "diff/diff.h"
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

int etf_gate_judge(const etf_gate_flags *flags, const etf_comparison *comparison) {
  static const struct {
    const char *words;
    int status;
  } outcomes[] = {[ETF_PASSED] = {"passed", ETF_EXIT_OK},
                  [ETF_PASSED_IN_DOUBT] = {"passed for lack of evidence", ETF_EXIT_OK},
                  [ETF_FAILED] = {"failed", ETF_EXIT_FINDING},
                  [ETF_CANNOT_JUDGE] = {"could not judge", ETF_EXIT_BAD_INPUT}};
  const bool has_limit = !isnan(flags->limit_percent);
  etf_notes reasons = {0};
  const etf_outcome outcome =
      has_limit ? etf_gate_decide(&comparison->diff, flags->limit_percent, &reasons) : ETF_PASSED;
  etf_printer *out = etf_output_open(flags->output);
  // Whoever reads a pull request's comment sees neither the exit status nor the warnings.
  if (has_limit && flags->format == ETF_FORMAT_MARKDOWN) {
    etf_printf(out, "- **gate** %s, with a limit of %g%%\n", outcomes[outcome].words,
               flags->limit_percent);
    for (size_t i = 0; i < reasons.all.count; i++)
      etf_printf(out, "  - %s\n", reasons.all.items[i].text);
  }
  etf_print_diff(out, &comparison->diff, (etf_format)flags->format);
  etf_output_close();
  if (flags->format == ETF_FORMAT_CSV)
    etf_warn_of(&comparison->diff.notes);
  etf_warn_of(&reasons);
  etf_notes_free(&reasons);
  return outcomes[outcome].status;
}
