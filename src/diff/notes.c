// Those of a side's own recording come first, and say which side they are of.
#include "diff/steps.h"

#include "read/context.h"
#include "report/trace_notes.h"

static void note_on_side(etf_notes *notes, const etf_report *report, const char *side) {
  etf_notes own = {0};
  etf_note_losses(&own, report->trace);
  etf_note_doubts(&own, report->trace, &report->options.selection);
  for (size_t i = 0, count = own.all.count; i < report->labels.count && own.all.count == count; i++)
    etf_note_machine(&own, report, &report->labels.items[i]);
  for (size_t i = 0, count = own.all.count; i < report->labels.count && own.all.count == count; i++)
    etf_note_outputs(&own, &report->labels.items[i]);
  for (const etf_note *note = own.all.items; note != ETF_END_OF(own.all); note++)
    ETF_NOTE(notes, true, note->id, "%s: %s", side, note->text);
  notes->failed |= own.failed;
  etf_notes_free(&own);
}

static const char *value_in(etf_notes *notes, etf_text value) {
  return value.data ? etf_note_name(notes, value) : "none";
}

static void note_contexts(etf_notes *notes, const etf_trace *const traces[2]) {
  const bool are_of_trials = traces[0]->trial_count && traces[1]->trial_count;
  etf_fact one;
  for (size_t side = 0; side < 2 && traces[0]->context.data && traces[1]->context.data; side++)
    for (etf_text rest = traces[side]->context; etf_take_fact(&rest, &one);) {
      const etf_text before = etf_context_value(traces[0], one.key),
                     after = etf_context_value(traces[1], one.key);
      const bool is_expected = etf_text_is(one.key, "date") || etf_text_is(one.key, "model_hash") ||
                               (are_of_trials && etf_text_is(one.key, "model"));
      ETF_NOTE(notes, !is_expected && (side ? !before.data : !etf_text_same(before, after)),
               "other_context", "The recordings differ in %s: %s before, and %s after.",
               etf_note_name(notes, one.key), value_in(notes, before), value_in(notes, after));
    }
}

static bool has_only_detail(const etf_report *report) {
  return report->summary.detailed_runs == report->summary.runs;
}

bool etf_diff_add_notes(etf_diff *diff, etf_report *const sides[2]) {
  etf_notes *notes = &diff->notes;
  note_on_side(notes, sides[0], "Before");
  note_on_side(notes, sides[1], "After");
  note_contexts(notes, diff->traces);
  bool is_made_up = false;
  for (const etf_output_change *one = diff->outputs.items; one != ETF_END_OF(diff->outputs); one++)
    is_made_up |= one->has_made_up_inputs && one->is_comparable;
  ETF_NOTE(notes, is_made_up, "made_up_inputs",
           "The outputs were compared on made-up inputs. Real ones, given with `--input`, may show "
           "more error or less.");
  ETF_NOTE(notes, diff->evidence.unit == ETF_OF_RUNS, "one_recording",
           "With one recording a side, the noise between processes is not known. To measure it, "
           "compare the two .pte files, or give several recordings with `--before` and `--after`.");
  ETF_NOTE(notes, has_only_detail(sides[0]) != has_only_detail(sides[1]), "other_sampling",
           "One latency includes the tracer's cost and the other does not. Record both with the "
           "same `--profile-every`.");
  ETF_NOTE(notes, sides[0]->summary.runs_with_tensors || sides[1]->summary.runs_with_tensors,
           "tensors_logged",
           "The times include copying tensors. To compare speed, record without tensors.");
  for (const etf_change *one = diff->labels.items; one != ETF_END_OF(diff->labels); one++) {
    etf_note_on(notes, one->group.number, one->is_of_detail, "of_detailed_runs",
                "This compares the runs with detail, since only one side has runs with no tracer.");
    etf_note_on(notes, one->group.number, one->has_unjudged_runs, "unjudged_runs",
                "Some runs are far slower, and the median hides them. If they are other work, such "
                "as prefill, `etfast record` keeps them apart.");
  }
  return !notes->failed;
}
