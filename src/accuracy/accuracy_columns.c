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
    ROW(impact_db, "impact_db", "impact", ETF_DECIBELS,
        .meaning =
            "The output's SNR if only this layer had its error, overall or by channel, whichever "
            "is lower. It is measured for the 300 noisiest layers, on the first 4 inputs."),
    ROW(snr_db, "snr_db", "own SNR", ETF_DECIBELS,
        .meaning = "The layer against its float version, both fed the runtime's inputs. It is null "
                   "if they are equal, or if `non_finite` is true."),
    ROW(channel_snr_db, "channel_snr_db", "by channel", ETF_DECIBELS,
        .meaning = "The median of that over the channels. One outlier can hide the loss of all "
                   "other channels from `snr_db`."),
    ROW(clipped_percent, "clipped_percent", "clipped", ETF_PERCENT,
        .meaning = "The share of values outside the range that it was calibrated for."),
    ROW(module_percent, "module_time_percent", "time", ETF_PERCENT,
        .meaning = "The share of a run that its module takes, without the modules within it."),
    ROW(module_us, "module_time_us", NULL, ETF_DURATION, .meaning = "The same as a time."),
    ROW(backend_snr_db, "backend_snr_db", NULL, ETF_DECIBELS,
        .meaning = "The layer against the exported graph, with its quantization."),
    ROW(is_not_finite, "non_finite", NULL, ETF_FLAG,
        .meaning = "Whether it makes a NaN or an Inf."),
    ROW(cause, "cause", NULL, ETF_WORD, .meaning = "Why it does harm, if it does."),
    ROW(keep_float, "keep_float", NULL, ETF_LITERAL,
        .meaning = "The layers to leave in float to remove its error."),
    ROW(layer.type, "module_type", NULL, ETF_TEXT),
    ROW(layer.source, "source", NULL, ETF_TEXT),
    ROW(number, "order", NULL, ETF_INDEX, .meaning = "Its place in the run.")};
const etf_columns etf_accuracy_columns = ETF_COLUMNS(rows);

const etf_shown etf_accuracy_shown[] = {{"module"},
                                        {"operator", .is_optional = true},
                                        {"impact_db"},
                                        {"snr_db"},
                                        {"channel_snr_db"},
                                        {"clipped_percent", .is_optional = true},
                                        {"module_time_percent"},
                                        {0}};

#define OUTPUT(field, key, ...) ETF_COLUMN(etf_accuracy_output, field, key, NULL, __VA_ARGS__)
static const etf_column outputs[] = {
    OUTPUT(output, "output", ETF_INDEX, .meaning = "Which tensor output it is, from 0."),
    OUTPUT(snr_db, "snr_db", ETF_DECIBELS,
           .meaning = "Its signal-to-noise ratio against the float model."),
    OUTPUT(channel_snr_db, "channel_snr_db", ETF_DECIBELS,
           .meaning = "The median of that over the channels."),
    OUTPUT(worst_channel, "worst_channel", ETF_INDEX,
           .meaning = "The channel with the lowest SNR."),
    OUTPUT(worst_channel_snr_db, "worst_channel_snr_db", ETF_DECIBELS,
           .meaning = "That channel's SNR."),
    OUTPUT(top_agreement_percent, "top_agreement_percent", ETF_PERCENT,
           .meaning = "How often the largest value along the channels is in the same place as in "
                      "the float model."),
    OUTPUT(nan_count, "nan_count", ETF_COUNT, .meaning = "Its NaN values."),
    OUTPUT(inf_count, "new_inf_count", ETF_COUNT,
           .meaning = "Its Inf values that the float model does not have.")};
const etf_columns etf_accuracy_output_columns = ETF_COLUMNS(outputs);

#define SUMMARY(field, key, ...) ETF_COLUMN(etf_accuracy_summary, field, key, NULL, __VA_ARGS__)
static const etf_column summary[] = {
    SUMMARY(output_snr_db, "output_snr_db", ETF_DECIBELS,
            .meaning = "The SNR of the worst output."),
    SUMMARY(is_exact, "identical", ETF_FLAG,
            .meaning = "Whether the outputs equal those of the float model."),
    SUMMARY(is_damaged, "damaged", ETF_FLAG, .meaning = "Whether the outputs are damaged."),
    SUMMARY(culprit.module, "culprit", ETF_TEXT,
            .meaning = "The module to blame. It is null for a healthy model, and empty for the "
                       "model's own `forward`."),
    SUMMARY(culprit_title, "culprit_operator", ETF_TEXT, .meaning = "The operator to blame."),
    SUMMARY(culprit.source, "culprit_source", ETF_TEXT, .meaning = "Its line of source."),
    SUMMARY(cause, "cause", ETF_WORD, .meaning = "Why it does harm."),
    SUMMARY(evidence, "evidence", ETF_WORD, .meaning = "What etfast saw."),
    SUMMARY(advice, "advice", ETF_WORD, .meaning = "What to try."),
    SUMMARY(keep_float, "keep_float", ETF_LITERAL, .meaning = "The layers to leave in float."),
    SUMMARY(inputs, "inputs", ETF_COUNT, .meaning = "How many sets of inputs were run."),
    SUMMARY(has_made_up_inputs, "made_up_inputs", ETF_FLAG,
            .meaning = "Whether etfast made the inputs up.")};
const etf_columns etf_accuracy_summary_columns = ETF_COLUMNS(summary);
