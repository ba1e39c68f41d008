// etfast report
#include "cli/commands.h"

#include "render/views.h"

static int run(const etf_arguments *arguments) {
  etf_format format = etf_format_argument(arguments);
  etf_report_options options = {
      .by = (etf_grouping)etf_choice_argument(arguments, "--by", "op|instruction|run"),
      .top =
          etf_count_argument(arguments, "--top", format == ETF_FORMAT_TABLE ? ETF_TABLE_ROWS : 0)};
  if (etf_argument(arguments, "--sort"))
    options.order =
        (etf_order)(ETF_SORT_TIME + etf_choice_argument(arguments, "--sort", ETF_ORDER_NAMES));
  etf_source source;
  etf_source_open(&source, arguments, arguments->operands, arguments->operand_count);
  options.selection = source.selection;
  etf_report report;
  etf_error error;
  etf_require(etf_report_build(&report, source.trace, &options, &error), &error);
  etf_print_report(etf_output_open(arguments), &report, etf_text_of(source.title), format);
  etf_output_close();
  etf_report_free(&report);
  etf_source_close(&source);
  return ETF_EXIT_OK;
}

static const etf_option options[] = {
    {"--by", "WHAT", "a row for each op (default), instruction or run", NULL},
    {"--sort", "KEY", "time (default), calls, mean, name or order; runs stand in order", NULL},
    {"--top", "N", "only the first N rows; 0 for all (default: 25 in a table)", NULL},
    ETF_FORMAT_OPTION,
    ETF_OUTPUT_OPTION,
    {0}};

const etf_command etf_report_command = {
    .name = "report",
    .summary = "Latency, operator times and framework tax",
    .operands = "FILE...",
    .details = "A FILE is an ETDump from etfast or ETDumpGen, a raw log, a memory image, base64 or "
               "a console\n"
               "capture; - is standard input. Several are read as one recording.",
    .examples = "  etfast report model.etdp\n"
                "  etfast report model.etdp --by instruction --pte model.pte\n"
                "  etfast report uart.log --tick-hz 168MHz --format json\n",
    .options = {options, etf_selection_options, etf_model_options},
    .min_operands = 1,
    .run = run};
