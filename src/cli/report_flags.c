// From those flags to a printed report.
#include "cli/report_flags.h"

#include "cli/page_output.h"
#include "terminal/output.h"

const etf_option etf_report_flag_options[] = {
    {"--by", "WHAT", "a row for each op (default), instruction, run, module, source or type",
     ETF_CHOICE_TYPE(ETF_GROUPING_NAMES), offsetof(etf_report_flags, by),
     .topic = ETF_TOPIC_REPORT},
    {"--sort", "KEY", "time (default), calls, mean, name or order; runs are never sorted",
     ETF_CHOICE_TYPE(ETF_ORDER_NAMES), offsetof(etf_report_flags, order),
     .topic = ETF_TOPIC_REPORT},
    {"--top", "N", "only the first N rows; 0 for all", &etf_optional_count_type,
     offsetof(etf_report_flags, top), .topic = ETF_TOPIC_REPORT},
    {"--work", NULL, "show flops, bytes, their rates and what bounds them; needs --pte",
     &etf_switch_type, offsetof(etf_report_flags, options.shows_work), .topic = ETF_TOPIC_WORK},
    ETF_PEAK_OPTIONS(etf_report_flags, options),
    ETF_MODULE_TREE_OPTIONS(etf_report_flags, ETF_TOPIC_REPORT),
    ETF_OPEN_OPTION(etf_report_flags, opens),
    ETF_FORMAT_OPTION_WITH_MARKDOWN(etf_report_flags, ETF_TOPIC_REPORT),
    {0}};

// Flags that ask for a certain table get the whole of it.
static bool is_brief(const etf_report_flags *flags) {
  return flags->format == ETF_FORMAT_TABLE && !flags->is_verbose && !flags->top.is_given &&
         flags->by == ETF_NOT_CHOSEN && flags->order == ETF_NOT_CHOSEN && !flags->options.depth &&
         !flags->options.folds && !flags->options.shows_work;
}

etf_report_options etf_settle_report_flags(const etf_report_flags *flags, const etf_source *source,
                                           etf_grouping by) {
  etf_report_options options = flags->options;
  options.selection = source->selection;
  options.by = flags->by == ETF_NOT_CHOSEN ? by : (etf_grouping)flags->by;
  options.shares_top = is_brief(flags);
  options.top = flags->top.count;
  if (!flags->top.is_given && etf_is_for_people((etf_format)flags->format))
    options.top = is_brief(flags) ? ETF_SCREEN_TABLE_ROWS : ETF_TABLE_ROWS;
  if (flags->order != ETF_NOT_CHOSEN)
    options.order = (etf_order)(ETF_SORT_TIME + flags->order);
  // No other table shows percentiles, which need the time of every call.
  if (etf_is_for_people((etf_format)flags->format) && options.by != ETF_BY_INSTRUCTION &&
      options.order != ETF_SORT_MEAN)
    options.samples = ETF_FOREIGN_SAMPLES;
  etf_error error;
  etf_require(etf_report_check_options(&options, &error), &error);
  return options;
}

typedef struct titled {
  const etf_explained *explained;
  const char *title;
} titled;

static void print_brief(etf_printer *out, const void *result, uint64_t top) {
  const titled *report = result;
  etf_print_report(out, report->explained, etf_text_of(report->title), top, ETF_FORMAT_TABLE);
}

static void print(const etf_explained *explained, const char *title, const etf_report_flags *flags,
                  const char *output, etf_next_command *next) {
  etf_printer *out = etf_output_open(output);
  out->wordiness = flags->is_verbose ? ETF_VERBOSE : ETF_USUAL;
  if (flags->opens)
    next->words.bytes.count = 0;
  else
    etf_next_add_word(next, "--open");
  if (is_brief(flags) && !explained->report.shows_work) {
    etf_print_screen(out, print_brief, &(titled){explained, title}, next);
  } else {
    etf_print_report(out, explained, etf_text_of(title), 0, (etf_format)flags->format);
    etf_print_release(&next->words, out);
  }
  etf_output_close();
}

int etf_show_report(etf_source *source, const etf_report_options *options,
                    const etf_report_flags *flags, const char *output, etf_next_command *next) {
  etf_explained explained;
  etf_error error = {""};
  etf_status status = etf_explain(&explained, source->trace, *options, &error);
  const etf_error refusal = error;
  if (status == ETF_ERROR_ARGUMENT && source->is_just_measured && source->files.models->etrecord) {
    etf_report_options plain = *options;
    plain.by = etf_is_by_layer(plain.by) ? ETF_BY_OPERATOR : plain.by;
    plain.depth = plain.folds = false;
    plain.refusal = refusal.message;
    source->files.models->etrecord = NULL;
    etf_explained_free(&explained);
    status = etf_explain(&explained, source->trace, plain, &error);
  }
  etf_require(status, &error);
  print(&explained, source->title, flags, output, next);
  if (flags->opens)
    etf_output_page(&(etf_page){{{source->trace, options->selection, source->title}},
                                options->peak_gflop_per_s,
                                options->peak_gb_per_s},
                    NULL, true);
  if (flags->format == ETF_FORMAT_CSV)
    etf_warn_of(&explained.report.notes);
  const bool has_lost_all =
      !explained.report.summary.runs && source->trace->info.losses.dropped_runs;
  etf_explained_free(&explained);
  return has_lost_all ? ETF_EXIT_FINDING : ETF_EXIT_OK;
}
