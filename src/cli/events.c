// etfast events
#include "cli/commands.h"

#include "render/views.h"

static int run(void *parsed, const etf_arguments *arguments) {
  const etf_source_flags *flags = parsed;
  etf_source source;
  etf_source_open(&source, flags, arguments->operands, arguments->operand_count);
  etf_source_warn(&source);
  etf_error error;
  etf_require(etf_print_events(etf_output_open(flags->output), source.trace, &source.selection,
                               flags->format ? ETF_FORMAT_JSON : ETF_FORMAT_CSV, &error),
              &error);
  etf_output_close();
  etf_source_close(&source);
  return ETF_EXIT_OK;
}

static const etf_option options[] = {
    {"--format", "FORMAT", "csv (default), or jsonl for one JSON object a line",
     ETF_CHOICE_TYPE("csv|jsonl"), offsetof(etf_source_flags, format)},
    ETF_OUTPUT_OPTION(etf_source_flags),
    {0}};

const etf_command etf_events_command = {
    .name = "events",
    .summary = "Every event as a row of CSV or JSON Lines",
    .operands = "FILE...",
    .details = "Rows stand in the dump's order. `parent` is the `event` number of the span around "
               "it. Sum `self_us` rather than `duration_us`, which counts nested spans again.",
    .examples = "  etfast events model.etdp -o events.csv\n"
                "  etfast events model.etdp --only-runs 0 --format jsonl\n",
    .groups = {{options}, {etf_selection_options}, {etf_model_options}},
    ETF_DEFAULT_FLAGS(etf_source_flags, .output = NULL),
    .min_operands = 1,
    .run = run};
