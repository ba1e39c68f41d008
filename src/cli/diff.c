// etfast diff, of recordings.
#include "cli/commands.h"

#include "cli/gate.h"

#include <math.h>

typedef struct diff_flags {
  etf_gate_flags gate;
  etf_source_flags source;
  etf_paths sides[2];
} diff_flags;

static etf_next_command next_command(const diff_flags *flags, const etf_paths sides[2]) {
  etf_next_command next = {0};
  const bool are_two = sides[0].count == 1 && sides[1].count == 1;
  etf_next_add_word(&next, are_two ? "html" : "report");
  if (are_two)
    etf_next_add_path(&next, sides[0].items[0]);
  etf_next_add_path(&next, sides[1].items[0]);
  for (size_t i = 0; are_two && i < flags->source.models.count; i++) {
    etf_next_add_word(&next, "--pte");
    etf_next_add_path(&next, flags->source.models.items[i]);
  }
  etf_next_add_word(&next, "--open");
  return next;
}

static int run(void *parsed, const etf_arguments *arguments) {
  diff_flags *flags = parsed;
  const etf_paths operands[] = {{arguments->operands, 1}, {arguments->operands + 1, 1}};
  const bool has_lists = flags->sides[0].count || flags->sides[1].count;
  if (has_lists ? arguments->operand_count || !flags->sides[0].count || !flags->sides[1].count
                : arguments->operand_count != 2)
    etf_die("usage: etfast diff [options] BEFORE AFTER, or --before FILE... --after FILE...; see "
            "`etfast diff --help`");
  const etf_report_options options = etf_gate_report_options(&flags->gate);
  etf_comparison comparison;
  etf_comparison_open(&comparison, &flags->source, has_lists ? flags->sides : operands);
  etf_comparison_build(&comparison, &options,
                       etf_evidence_of(comparison.sources[0].trace, comparison.sources[1].trace));
  etf_next_command next = next_command(flags, has_lists ? flags->sides : operands);
  const int status = etf_gate_judge(&flags->gate, &comparison.diff, &next);
  etf_comparison_close(&comparison);
  return status;
}

static const etf_option options[] = {
    {"--before", "FILE...", "several recordings, each of another process, in place of BEFORE",
     &etf_input_list_type, offsetof(diff_flags, sides[0])},
    {"--after", "FILE...", "the same for AFTER", &etf_input_list_type,
     offsetof(diff_flags, sides[1])},
    ETF_VERBOSE_OPTION(diff_flags, gate.is_verbose, "show every change, and the counts of runs"),
    {0}};

const etf_command etf_diff_command = {
    .name = "diff",
    .summary = "What changed between two recordings or models, and what is noise",
    .operands = "BEFORE AFTER",
    .details =
        "Compares the median times of two recordings, and matches operators by name. With a "
        "--fail flag it is a gate, which exits with 1 if it fails and with 3 if it cannot decide. "
        "Latency varies more between processes than between runs, so give a gate about 5 "
        "recordings of each model.",
    .examples = "  etfast diff before.etdp after.etdp\n"
                "  etfast diff --before main-*.etdp --after branch-*.etdp --skip 3 --fail-above 5\n"
                "  etfast diff fp32.etdp int8.etdp --by module --pte fp32.pte --pte int8.pte \\\n"
                "    --etrecord fp32.etrecord --etrecord int8.etrecord\n",
    .groups = {{options},
               {etf_gate_options, offsetof(diff_flags, gate)},
               {etf_selection_options, offsetof(diff_flags, source)},
               {etf_pair_options, offsetof(diff_flags, source)}},
    ETF_DEFAULT_FLAGS(diff_flags, .gate.limits = ETF_NO_LIMITS),
    .other_form = &etf_model_diff_command,
    .run = run};
