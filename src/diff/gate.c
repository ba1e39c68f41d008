// A gate passes only what it has judged.
#include "diff/gate.h"

#include "read/trace.h"

static const char *title_of(etf_notes *notes, const etf_change *change) {
  etf_printer words = {0};
  etf_printf(&words, "%s%s%s", change->phase ? change->phase : "", change->phase ? " of " : "",
             etf_note_name(notes, change->group_title));
  return etf_note_words(notes, &words);
}

// Returns whether every output was compared.
static bool judge_outputs(const etf_diff *diff, double least_db, etf_notes *reasons) {
  ETF_NOTE(reasons, diff->with_new_nan.data, "non_finite_output",
           "An output of %s has a NaN or an Inf that it did not have before.",
           etf_note_name(reasons, diff->with_new_nan));
  bool is_whole = diff->outputs.count;
  for (const etf_output_change *one = diff->outputs.items; one != ETF_END_OF(diff->outputs);
       one++) {
    ETF_NOTE(reasons, one->snr_db < least_db, "low_snr",
             "The SNR of output %lld of %s is below %g dB: %s.", (long long)one->output,
             etf_note_name(reasons, one->group.method), least_db, ETF_IN_DECIBELS(one->snr_db));
    is_whole &= one->is_comparable;
  }
  return is_whole;
}

static void find_failures(const etf_diff *diff, etf_limits limits, etf_notes *reasons) {
  const etf_change *worst = &diff->latency;
  const bool is_slower = worst->significant && etf_rise_percent(worst) > limits.latency_percent;
  const char *title = title_of(reasons, worst);
  ETF_NOTE(reasons, is_slower && isnan(worst->change_percent), "slower",
           "The latency of %s rose from zero.", title);
  ETF_NOTE(reasons, is_slower && !isnan(worst->change_percent), "slower",
           "The latency of %s rose by %.1f%%, which is above %g%%.", title, worst->change_percent,
           limits.latency_percent);
  for (const etf_size_change *one = diff->sizes;
       diff->has_sizes && one != diff->sizes + ETF_SIZE_KINDS; one++)
    ETF_NOTE(reasons, one->change_percent > limits.memory_percent, "larger",
             "The %s grew from %s to %s, which is more than %g%%.", one->title,
             ETF_SIZED(one->before_bytes), ETF_SIZED(one->after_bytes), limits.memory_percent);
}

// A ring's older runs are not among these, since the user asked for the latest.
static bool has_lost_runs(const etf_trace *trace) {
  const etf_losses *losses = &trace->info.losses;
  return losses->dropped_runs || losses->fast_runs || trace->info.unfinished_count ||
         etf_trace_has_gaps(trace);
}

static void find_doubts(const etf_diff *diff, double limit_percent, etf_notes *reasons) {
  const etf_change *unpaired = NULL, *sparse = NULL, *uneven = NULL, *widest = NULL;
  for (const etf_change *one = diff->gated.items; one != ETF_END_OF(diff->gated); one++) {
    if (isnan(one->before_calls) || isnan(one->after_calls))
      unpaired = one;
    else if (!etf_is_judged(one))
      sparse = one;
    else if (one->most_percent > (widest ? widest->most_percent : limit_percent))
      widest = one;
    uneven = one->has_unjudged_runs && one->mean_percent > limit_percent ? one : uneven;
  }
  ETF_NOTE(
      reasons, has_lost_runs(diff->traces[0]) || has_lost_runs(diff->traces[1]), "lost_runs",
      "A recording lacks some of its runs, so the others may not be typical. Record it again.");
  ETF_NOTE(
      reasons, diff->has_renamed_methods, "unpaired_methods",
      "Each model has a method that the other lacks. If one was renamed, it was not compared.");
  if (unpaired)
    ETF_NOTE(reasons, true, "unpaired_runs",
             "Only one side has %s. Give both the same work, or choose with `--method`, `--block` "
             "or `--only-runs`.",
             title_of(reasons, unpaired));
  if (sparse)
    ETF_NOTE(reasons, true, "too_few_runs",
             "To judge %s, the gate needs at least %d %s on each side.", title_of(reasons, sparse),
             ETF_MIN_COMPARED_RUNS, sparse->phase ? "generations" : "runs");
  if (uneven)
    ETF_NOTE(reasons, true, "unjudged_runs",
             "Some runs of %s are far slower and raise its mean above the limit, but the gate "
             "cannot tell them from stalls.",
             title_of(reasons, uneven));
  if (widest)
    ETF_NOTE(reasons, true, "wide_interval", "A rise above %g%% cannot be ruled out for %s. %s.",
             limit_percent, title_of(reasons, widest),
             diff->evidence.ending ? "Raise `--seconds`" : "Add recordings");
}

etf_outcome etf_gate_decide(const etf_diff *diff, etf_limits limits, etf_notes *reasons) {
  const bool has_outputs = judge_outputs(diff, limits.snr_db, reasons);
  find_failures(diff, limits, reasons);
  if (reasons->all.count)
    return ETF_FAILED;
  if (!isnan(limits.latency_percent))
    find_doubts(diff, limits.latency_percent, reasons);
  ETF_NOTE(reasons, !isnan(limits.memory_percent) && !diff->has_sizes, "no_sizes",
           "The gate cannot judge memory without both models. Pass `--pte` once for each.");
  ETF_NOTE(reasons, !isnan(limits.snr_db) && !has_outputs, "no_outputs",
           "The gate cannot judge every output. It needs two .pte files whose inputs and outputs "
           "have the same shapes.");
  return reasons->all.count || reasons->failed ? ETF_UNDECIDED : ETF_PASSED;
}
