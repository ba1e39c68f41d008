// etfast html
#include "cli/commands.h"

#include "cli/comparison.h"
#include "render/page.h"

#include <unistd.h>

typedef struct html_flags {
  etf_pair_flags pair;
  const char *output;
} html_flags;

static int run(void *parsed, const etf_arguments *arguments) {
  const html_flags *flags = parsed;
  bool has_two = arguments->operand_count == 2;
  if (!flags->output && isatty(STDOUT_FILENO))
    etf_die("name the page to write: -o report.html");
  etf_comparison comparison = {0};
  const etf_source_flags only = etf_flags_of_side(&flags->pair, 0, 1);
  if (has_two)
    etf_comparison_open(&comparison, &flags->pair,
                        (etf_paths[]){{arguments->operands, 1}, {arguments->operands + 1, 1}});
  else
    etf_source_open(&comparison.sources[0], &only, arguments->operands, 1);
  etf_error error;
  etf_report reports[2], modules[2] = {0};
  etf_page page = {.diff = has_two ? &comparison.diff : NULL};
  for (size_t i = 0; i < (has_two ? 2U : 1U); i++) {
    const etf_source *source = &comparison.sources[i];
    etf_require(etf_report_build(&reports[i], source->trace,
                                 &(etf_report_options){.selection = source->selection}, &error),
                &error);
    page.titles[i] = etf_text_of(source->title);
    page.reports[i] = &reports[i];
    const etf_report_options by_module = {source->selection, ETF_BY_MODULE,
                                          .samples = ETF_NO_SAMPLES};
    if (source->selection.etrecord)
      etf_require(etf_report_build(&modules[i], source->trace, &by_module, &error), &error);
    page.modules[i] = &modules[i].rows;
  }
  etf_require(etf_print_page(etf_output_open(flags->output), &page, &error), &error);
  etf_output_close();
  for (size_t i = 0; i < (has_two ? 2U : 1U); i++) {
    etf_report_free(&reports[i]);
    etf_report_free(&modules[i]);
  }
  etf_comparison_close(&comparison);
  return ETF_EXIT_OK;
}

static const etf_option options[] = {ETF_OUTPUT_OPTION(html_flags), {0}};

const etf_command etf_html_command = {
    .name = "html",
    .summary = "One self-contained page, with a flame chart, to share",
    .operands = "FILE [OTHER]",
    .details = "The page loads nothing from the network. With two dumps it shows what changed from "
               "the first\nto the second.",
    .examples = "  etfast html model.etdp -o report.html\n"
                "  etfast html before.etdp after.etdp -o change.html\n",
    .groups = {{options},
               {etf_selection_options, offsetof(html_flags, pair.source)},
               {etf_pair_options, offsetof(html_flags, pair)}},
    ETF_DEFAULT_FLAGS(html_flags, .output = NULL),
    .min_operands = 1,
    .max_operands = 2,
    .run = run};
