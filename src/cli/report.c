// etfast report
#include "cli/commands.h"

#include "render/views.h"

enum { NO_ORDER = -1 };

typedef struct report_flags {
  etf_source_flags source;
  const char *output;
  int format, by, order;
  etf_optional_count top;
  etf_report_options options;
} report_flags;

static int run(void *parsed, const etf_arguments *arguments) {
  const report_flags *flags = parsed;
  etf_format format = (etf_format)flags->format;
  etf_report_options options = flags->options;
  options.by = (etf_grouping)flags->by;
  options.top = flags->top.count;
  options.explains = true;
  options.fits_screen = !flags->top.is_given && etf_is_for_people(format);
  if (options.fits_screen)
    options.top = ETF_TABLE_ROWS;
  if (flags->order != NO_ORDER)
    options.order = (etf_order)(ETF_SORT_TIME + flags->order);
  etf_source source;
  etf_source_open(&source, &flags->source, arguments->operands, arguments->operand_count);
  options.selection = source.selection;
  etf_report report;
  etf_error error;
  etf_require(etf_report_build(&report, source.trace, &options, &error), &error);
  etf_print_report(etf_output_open(flags->output), &report, etf_text_of(source.title), format);
  etf_output_close();
  etf_report_free(&report);
  etf_source_close(&source);
  return ETF_EXIT_OK;
}

static const etf_option options[] = {
    {"--by", "WHAT", "a row for each op (default), instruction, run, module, source or type",
     ETF_CHOICE_TYPE(ETF_GROUPING_NAMES), offsetof(report_flags, by)},
    {"--sort", "KEY", "time (default), calls, mean, name or order; runs stand in order",
     ETF_CHOICE_TYPE(ETF_ORDER_NAMES), offsetof(report_flags, order)},
    {"--top", "N", "only the first N rows; 0 for all (default: up to 25 in a table)",
     &etf_optional_count_type, offsetof(report_flags, top)},
    {"--work", NULL, "show flops, bytes, their rates and what bounds them; needs --pte",
     &etf_switch_type, offsetof(report_flags, options.shows_work), .topic = ETF_TOPIC_WORK},
    ETF_PEAK_OPTIONS(report_flags, options),
    ETF_MODULE_TREE_OPTIONS(report_flags),
    ETF_FORMAT_OPTION_WITH_MARKDOWN(report_flags),
    ETF_OUTPUT_OPTION(report_flags),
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
                "  etfast report model.etdp --by module --pte model.pte --etrecord model.etrecord\n"
                "  etfast report uart.log --tick-hz 168MHz --format json\n",
    .groups = {{etf_model_options, offsetof(report_flags, source)},
               {options},
               {etf_selection_options, offsetof(report_flags, source)}},
    ETF_DEFAULT_FLAGS(report_flags, .order = NO_ORDER),
    .min_operands = 1,
    .run = run};
