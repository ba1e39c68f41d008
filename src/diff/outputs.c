// How the outputs have changed. The runner has compared them, and stored that with the second side.
#include "diff/steps.h"

#include "read/trace.h"

#define OUTPUT(field, key, ...) ETF_COLUMN(etf_output_change, field, key, NULL, __VA_ARGS__)
static const etf_column columns[] = {
    OUTPUT(group.method, "method", ETF_TEXT),
    OUTPUT(output, "output", ETF_INDEX, .meaning = "Which tensor output it is, from 0."),
    OUTPUT(is_comparable, "comparable", ETF_FLAG,
           .meaning = "Whether both models have inputs and outputs of the same shapes and kind."),
    OUTPUT(is_identical, "identical", ETF_FLAG, .meaning = "Whether the values are equal."),
    OUTPUT(snr_db, "snr_db", ETF_DECIBELS,
           .meaning = "The signal-to-noise ratio against the first model. It is null if the "
                      "outputs are identical, or if a NaN or an Inf is new."),
    OUTPUT(worst_channel, "worst_channel", ETF_INDEX,
           .meaning = "The channel with the lowest SNR. Channels are the second dimension of an "
                      "image, and otherwise the last. Each needs 8 values."),
    OUTPUT(worst_channel_snr_db, "worst_channel_snr_db", ETF_DECIBELS,
           .meaning = "That channel's SNR."),
    OUTPUT(max_error, "max_error", ETF_NUMBER, .meaning = "The largest difference."),
    OUTPUT(top_agreement_percent, "top_agreement_percent", ETF_PERCENT,
           .meaning = "How often the largest value along the channels, such as the top class or "
                      "token, is in the same place."),
    OUTPUT(tops, "top_count", ETF_COUNT, .meaning = "How many such places were compared."),
    OUTPUT(new_nans, "new_nan_count", ETF_COUNT,
           .meaning = "The NaN values that were finite in the first model."),
    OUTPUT(new_infs, "new_inf_count", ETF_COUNT, .meaning = "The same for Inf."),
    OUTPUT(has_made_up_inputs, "made_up_inputs", ETF_FLAG,
           .meaning = "Whether etfast made the inputs up.")};
const etf_columns etf_output_change_columns = ETF_COLUMNS(columns);

static etf_output_change change_of(const etf_output_change_tag *tag, etf_group group) {
  etf_output_change change = {group,
                              tag->output,
                              ETF_ABSENT,
                              ETF_ABSENT,
                              ETF_ABSENT,
                              ETF_ABSENT,
                              .has_made_up_inputs = tag->flags & ETF_MADE_UP_INPUTS};
  etf_clear_numbers(etf_output_change_columns, &change);
  if (tag->flags & ETF_NOT_COMPARABLE)
    return change;
  change.is_comparable = true;
  change.is_identical = tag->max_error == 0;
  change.snr_db = change.is_identical ? INFINITY : tag->snr_db;
  change.max_error = tag->max_error;
  change.new_nans = tag->new_nans;
  change.new_infs = tag->new_infs;
  change.tops = tag->tops;
  change.top_agreement_percent = tag->tops ? 100.0 * tag->agreeing_tops / tag->tops : NAN;
  if (tag->worst_channel >= 0 && !change.is_identical) {
    change.worst_channel = tag->worst_channel;
    change.worst_channel_snr_db = tag->worst_channel_snr_db;
  }
  return change;
}

static uint64_t first_model_of(const etf_report *report) {
  etf_runs runs;
  etf_error ignored;
  etf_runs_begin(&runs, report->trace, &(etf_selection){0}, &ignored);
  while (etf_runs_next(&runs) && runs.run < 0) {
  }
  const uint32_t number = runs.identity.model_number;
  const uint64_t id = number ? runs.identities.models.items[number - 1].id : 0;
  etf_runs_end(&runs);
  return id;
}

// A saved dump may since have been set beside that of a third model.
static bool add_changes(etf_diff *diff, etf_report *const sides[2], const etf_run_row *run) {
  const etf_summary *group = &sides[1]->labels.items[run->label_index];
  const etf_block_sections sections = etf_trace_sections(sides[1]->trace, run->block);
  for (const etf_block_section *one = sections.next; one != sections.end; one++) {
    etf_output_change_tag tag;
    if (one->tag != ETF_TAG_OUTPUT_CHANGE || one->payload.size_bytes < sizeof tag)
      continue;
    memcpy(&tag, one->payload.data, sizeof tag);
    if (tag.first_model != first_model_of(sides[0]))
      continue;
    if (!ETF_APPEND(diff->outputs, change_of(&tag, group->group)))
      return false;
    if (!(tag.flags & ETF_NOT_COMPARABLE) && (tag.new_nans || tag.new_infs))
      diff->with_new_nan = group->title;
  }
  return true;
}

static bool has_new_fault(const etf_group_pair *pair, size_t fault) {
  return pair->sides[1] && pair->sides[1]->output_faults.outputs[fault] &&
         !(pair->sides[0] && pair->sides[0]->output_faults.outputs[fault]);
}

bool etf_diff_outputs(etf_diff *diff, etf_report *const sides[2], const etf_group_pairs *pairs) {
  for (const etf_group_pair *pair = pairs->items; pair != ETF_END_OF(*pairs); pair++)
    if (has_new_fault(pair, ETF_NAN_OUTPUT) || has_new_fault(pair, ETF_INF_OUTPUT))
      diff->with_new_nan = pair->sides[1]->title;
  bool ok = true;
  for (size_t i = 0; ok && diff->evidence.unit == ETF_OF_PROCESSES && i < sides[1]->runs.count; i++)
    ok = add_changes(diff, sides, &sides[1]->runs.items[i]);
  return ok;
}
