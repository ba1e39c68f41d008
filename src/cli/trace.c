// etfast trace
#include "cli/commands.h"

#include "render/views.h"

static int run(void *parsed, const etf_arguments *arguments) {
  const etf_source_flags *flags = parsed;
  etf_source source;
  etf_error error;
  etf_source_open(&source, flags, arguments->operands, arguments->operand_count);
  etf_source_warn(&source);
  etf_require(
      etf_print_timeline(etf_output_open(flags->output), source.trace, &source.selection, &error),
      &error);
  etf_output_close();
  etf_source_close(&source);
  return ETF_EXIT_OK;
}

static const etf_option options[] = {ETF_OUTPUT_OPTION(etf_source_flags), {0}};

const etf_command etf_trace_command = {
    .name = "trace",
    .summary = "A timeline for Perfetto or speedscope",
    .operands = "FILE...",
    .details =
        "Writes Chrome trace JSON with every span. Threads, delegates and delegates' own clocks "
        "get tracks of their own.",
    .examples = "  etfast trace model.etdp -o trace.json\n"
                "  etfast trace model.etdp --only-runs 10-12 --pte model.pte -o trace.json\n",
    .groups = {{options}, {etf_selection_options}, {etf_model_options}},
    ETF_DEFAULT_FLAGS(etf_source_flags, .output = NULL),
    .min_operands = 1,
    .run = run};
