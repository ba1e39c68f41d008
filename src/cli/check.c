// etfast check
#include "cli/commands.h"

#include "render/views.h"

static int run(void *parsed, const etf_arguments *arguments) {
  const etf_source_flags *flags = parsed;
  etf_source source;
  etf_source_open(&source, flags, arguments->operands, arguments->operand_count);
  etf_check check;
  etf_error error;
  etf_require(etf_check_trace(&check, source.trace, &source.selection, &error), &error);
  etf_print_check(etf_output_open(flags->output), &check, etf_text_of(source.title),
                  flags->format ? ETF_FORMAT_JSON : ETF_FORMAT_TABLE);
  etf_output_close();
  etf_notes_free(&check.notes);
  etf_source_close(&source);
  return check.has_losses || check.has_obstacles ? ETF_EXIT_FINDING : ETF_EXIT_OK;
}

static const etf_option options[] = {{"--format", "FORMAT", "table (default) or json",
                                      ETF_CHOICE_TYPE("table|json"),
                                      offsetof(etf_source_flags, format)},
                                     ETF_OUTPUT_OPTION(etf_source_flags),
                                     {0}};

const etf_command etf_check_command = {
    .name = "check",
    .summary = "Is it valid, what was lost, and will the Inspector load it?",
    .operands = "FILE...",
    .details = "Exits with 1 if something was lost, the recording stopped inside a span, or the "
               "Inspector would fail on its events; with 2 if the file is not valid.",
    .examples = "  etfast check model.etdp\n"
                "  etfast check model.etdp --pte model.pte --format json\n",
    .groups = {{options}, {etf_model_options}},
    ETF_DEFAULT_FLAGS(etf_source_flags, .output = NULL),
    .min_operands = 1,
    .run = run};
