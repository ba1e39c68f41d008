// etfast html
#include "cli/commands.h"

#include "cli/comparison.h"
#include "cli/page_output.h"

#include <unistd.h>

typedef struct html_flags {
  etf_source_flags source; // First, so that its options need no offset.
  etf_report_options options;
  bool opens;
} html_flags;

static int run(void *parsed, const etf_arguments *arguments) {
  const html_flags *flags = parsed;
  bool has_two = arguments->operand_count == 2;
  if (!flags->source.output && !flags->opens && isatty(STDOUT_FILENO))
    etf_die("pass --open, or name the page to write: -o report.html");
  etf_comparison comparison = {0};
  if (has_two)
    etf_comparison_open(&comparison, &flags->source,
                        (etf_paths[]){{arguments->operands, 1}, {arguments->operands + 1, 1}});
  else
    etf_source_open(&comparison.sources[0], &flags->source, arguments->operands, 1);
  const etf_page page = {{etf_side_of(&comparison.sources[0]), etf_side_of(&comparison.sources[1])},
                         flags->options.peak_gflop_per_s,
                         flags->options.peak_gb_per_s};
  etf_output_page(&page, flags->source.output, flags->opens);
  etf_comparison_close(&comparison);
  return ETF_EXIT_OK;
}

static const etf_option options[] = {ETF_OUTPUT_OPTION(etf_source_flags),
                                     ETF_OPEN_OPTION(html_flags, opens),
                                     ETF_PEAK_OPTIONS(html_flags, options),
                                     {0}};

const etf_command etf_html_command = {
    .name = "html",
    .summary = "One page to share: findings, layers, roofline, memory and a flame chart",
    .operands = "FILE [OTHER]",
    .details = "The page loads nothing from the network. With two dumps it shows what changed from "
               "the first to the second.",
    .examples =
        "  etfast html model.etdp --open\n"
        "  etfast html model.etdp --pte model.pte --etrecord model.etrecord -o report.html\n"
        "  etfast html before.etdp after.etdp -o change.html\n",
    .groups = {{options}, {etf_selection_options}, {etf_pair_options}},
    ETF_DEFAULT_FLAGS(html_flags, .source.output = NULL),
    .min_operands = 1,
    .max_operands = 2,
    .run = run};
