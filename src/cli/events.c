// etfast events
#include "cli/commands.h"

#include "render/views.h"

static int run(const etf_arguments *arguments) {
  bool json = etf_choice_argument(arguments, "--format", "csv|jsonl|json") > 0;
  etf_source source;
  etf_source_open(&source, arguments, arguments->operands, arguments->operand_count);
  etf_error error;
  etf_require(etf_print_events(etf_output_open(arguments), source.trace, &source.selection,
                               json ? ETF_FORMAT_JSON : ETF_FORMAT_CSV, &error),
              &error);
  etf_output_close();
  etf_source_close(&source);
  return ETF_EXIT_OK;
}

static const etf_option options[] = {
    {"--format", "FORMAT", "csv (default), or jsonl for one JSON object a line", NULL},
    ETF_OUTPUT_OPTION,
    {0}};

const etf_command etf_events_command = {
    .name = "events",
    .summary = "Every event as a row of CSV or JSON Lines",
    .operands = "FILE...",
    .details = "Rows stand in the dump's order. `parent` is the `event` number of the span around "
               "it. Sum\n"
               "`self_us` rather than `duration_us`, which counts nested spans again.",
    .examples = "  etfast events model.etdp -o events.csv\n"
                "  etfast events model.etdp --runs 0 --format jsonl\n",
    .options = {options, etf_selection_options},
    .min_operands = 1,
    .run = run};
