// etfast report
#include "cli/commands.h"

#include "cli/report_flags.h"

typedef struct report_flags {
  etf_source_flags source; // First, so that its options need no offset.
  etf_report_flags report;
} report_flags;

static int run(void *parsed, const etf_arguments *arguments) {
  const report_flags *flags = parsed;
  etf_source source;
  etf_source_open(&source, &flags->source, arguments->operands, arguments->operand_count);
  const etf_report_options options =
      etf_settle_report_flags(&flags->report, &source, ETF_BY_OPERATOR);
  etf_next_command next = {0};
  etf_next_repeat(&next, "report", arguments);
  const int status =
      etf_show_report(&source, &options, &flags->report, flags->source.output, &next);
  etf_source_close(&source);
  return status;
}

static const etf_option options[] = {
    ETF_OUTPUT_OPTION(etf_source_flags),
    ETF_VERBOSE_OPTION(report_flags, report.is_verbose,
                       "also show all findings, the system and the tracer's cost"),
    {0}};

const etf_command etf_report_command = {
    .name = "report",
    .summary = "Latency, operator times and framework tax",
    .operands = "FILE...",
    .details = "A FILE is an ETDump from etfast or ETDumpGen, a raw log, a memory image, base64 or "
               "a console capture; - is standard input. Several are read as one recording.",
    .examples = "  etfast report model.etdp\n"
                "  etfast report model.etdp --by instruction --pte model.pte\n"
                "  etfast report model.etdp --by module --pte model.pte --etrecord model.etrecord\n"
                "  etfast report uart.log --tick-hz 168MHz --format json\n",
    .groups = {{etf_model_options},
               {etf_report_flag_options, offsetof(report_flags, report)},
               {options},
               {etf_selection_options}},
    ETF_DEFAULT_FLAGS(report_flags, .report = {.by = ETF_NOT_CHOSEN, .order = ETF_NOT_CHOSEN}),
    .min_operands = 1,
    .run = run};
