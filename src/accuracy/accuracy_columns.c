// The columns of `etfast accuracy`.
#include "accuracy/accuracy.h"

static void compose_module(etf_printer *out, const void *data) {
  const etf_text module = ((const etf_accuracy_row *)data)->layer.module;
  etf_printf(out, "%.*s", ETF_SHOW(module.size_bytes ? module : etf_text_of(ETF_OWN_CODE)));
}

#define ROW(...) ETF_COLUMN(etf_accuracy_row, __VA_ARGS__)
static const etf_column rows[] = {
    ROW(layer.module, "module", "layer", ETF_TEXT, .compose = compose_module),
    ROW(title, "operator", "operator", ETF_TEXT),
    ROW(impact_db, "impact_db", "impact", ETF_DECIBELS),
    ROW(snr_db, "snr_db", "own SNR", ETF_DECIBELS),
    ROW(channel_snr_db, "channel_snr_db", "by channel", ETF_DECIBELS),
    ROW(clipped_percent, "clipped_percent", "clipped", ETF_PERCENT),
    ROW(module_percent, "module_time_percent", "time", ETF_PERCENT),
    ROW(module_us, "module_time_us", NULL, ETF_DURATION),
    ROW(backend_snr_db, "backend_snr_db", NULL, ETF_DECIBELS),
    ROW(is_not_finite, "non_finite", NULL, ETF_FLAG),
    ROW(cause, "cause", NULL, ETF_WORD),
    ROW(keep_float, "keep_float", NULL, ETF_LITERAL),
    ROW(layer.type, "module_type", NULL, ETF_TEXT),
    ROW(layer.source, "source", NULL, ETF_TEXT),
    ROW(number, "order", NULL, ETF_INDEX)};
const etf_columns etf_accuracy_columns = ETF_COLUMNS(rows);

#define OUTPUT(field, key, type) ETF_COLUMN(etf_accuracy_output, field, key, NULL, type)
static const etf_column outputs[] = {
    OUTPUT(output, "output", ETF_INDEX),
    OUTPUT(snr_db, "snr_db", ETF_DECIBELS),
    OUTPUT(channel_snr_db, "channel_snr_db", ETF_DECIBELS),
    OUTPUT(worst_channel, "worst_channel", ETF_INDEX),
    OUTPUT(worst_channel_snr_db, "worst_channel_snr_db", ETF_DECIBELS),
    OUTPUT(top_agreement_percent, "top_agreement_percent", ETF_PERCENT),
    OUTPUT(nan_count, "nan_count", ETF_COUNT),
    OUTPUT(inf_count, "new_inf_count", ETF_COUNT)};
const etf_columns etf_accuracy_output_columns = ETF_COLUMNS(outputs);

#define SUMMARY(field, key, type) ETF_COLUMN(etf_accuracy_summary, field, key, NULL, type)
static const etf_column summary[] = {SUMMARY(output_snr_db, "output_snr_db", ETF_DECIBELS),
                                     SUMMARY(is_exact, "identical", ETF_FLAG),
                                     SUMMARY(is_damaged, "damaged", ETF_FLAG),
                                     SUMMARY(culprit.module, "culprit", ETF_TEXT),
                                     SUMMARY(culprit_title, "culprit_operator", ETF_TEXT),
                                     SUMMARY(culprit.source, "culprit_source", ETF_TEXT),
                                     SUMMARY(cause, "cause", ETF_WORD),
                                     SUMMARY(evidence, "evidence", ETF_WORD),
                                     SUMMARY(advice, "advice", ETF_WORD),
                                     SUMMARY(keep_float, "keep_float", ETF_LITERAL),
                                     SUMMARY(inputs, "inputs", ETF_COUNT),
                                     SUMMARY(has_made_up_inputs, "made_up_inputs", ETF_FLAG)};
const etf_columns etf_accuracy_summary_columns = ETF_COLUMNS(summary);
