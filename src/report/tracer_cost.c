// The two kinds of run differ by what the spans cost. The recorder has also timed empty spans,
// which tells how much of that cost lies inside a span. It tells the cost itself only roughly,
// because a processor overlaps a span's work with the model's.
#include "report/tracer_cost.h"

#include "report/groups.h"

#include <math.h>
#include <stdlib.h>

// Up to this share of a run, the empty spans' rough cost is good enough.
static const double MOST_ROUGH_SHARE = 0.02;
// A difference of more than this many times their cost has another cause too.
static const double MOST_TIMES_EMPTY = 2;

bool etf_tracer_evidence_add(etf_tracer_evidence *evidence, const etf_run_row *run) {
  if (!run->has_detail) {
    evidence->last_plain_us = run->latency_us;
    return true;
  }
  evidence->runs++;
  evidence->spans += (double)run->spans;
  evidence->kernels += run->work_spans.kernels;
  evidence->delegates += run->work_spans.delegates;
  evidence->inner += run->work_spans.inner;
  evidence->delegate_events += run->work_spans.delegate_events;
  // Neighbours meet the machine in one state, which the medians of the two kinds may not.
  if (evidence->last_plain_us > 0 && run->latency_us > 0 &&
      !ETF_APPEND(evidence->added_shares, 1 - evidence->last_plain_us / run->latency_us))
    return false;
  return !(run->empty_span_us > 0) ||
         (ETF_APPEND(evidence->empty_span_us, run->empty_span_us) &&
          ETF_APPEND(evidence->inside_shares,
                     fmin(run->inside_empty_span_us / run->empty_span_us, 1)));
}

void etf_tracer_evidence_free(etf_tracer_evidence *evidence) {
  free(evidence->added_shares.items);
  free(evidence->empty_span_us.items);
  free(evidence->inside_shares.items);
}

static double median(etf_samples *samples) {
  return etf_distribution_of(samples).p50;
}

static double percent_within_range(double part, double whole) {
  return fmin(fmax(100 * part / whole, 0), 100);
}

// Without the empty spans, all that is known is that the operators' own spans hold between none and
// all of their cost.
static void describe_difference(etf_summary *summary, const etf_tracer_evidence *evidence,
                                double added_us, double bookkeeping_us) {
  const double spans_us = fmax(added_us - bookkeeping_us, 0),
               spans = evidence->spans / evidence->runs;
  const double work_spans =
      evidence->kernels + evidence->delegates + evidence->inner + evidence->delegate_events;
  const double least_us = summary->typical.traced_framework_us - spans_us,
               true_us = summary->typical.us - added_us;
  summary->tracer.ns_per_span = 1000 * spans_us / spans;
  summary->tracer.percent = 100 * spans_us / (summary->typical.us - bookkeeping_us);
  summary->tracer.tax_low_percent = percent_within_range(least_us, true_us);
  summary->tracer.tax_high_percent =
      percent_within_range(least_us + spans_us * work_spans / evidence->spans, true_us);
}

// What detail adds to a typical run; NaN unless that stands out from the noise.
static double measure_difference(etf_summary *summary, etf_tracer_evidence *evidence,
                                 double tick_hz) {
  const double added_us = fmax(median(&evidence->added_shares), 0) * summary->typical.us;
  if (!evidence->added_shares.count || summary->identity.is_unplaced ||
      !(evidence->spans > 0 && added_us < summary->typical.us))
    return NAN;
  // A delegate's own profiling is no span's cost, and is in both kinds of run if both have a
  // tracer.
  const double bookkeeping_us =
      summary->latency.is_untraced
          ? fmin(fmax(summary->typical.xnnpack.bookkeeping_us, 0), added_us)
          : 0;
  const bool is_clear =
      added_us > 0 && etf_samples_differ(&summary->latency.detailed_samples,
                                         &summary->latency.samples, ETF_SIGNIFICANCE);
  const double outside_operators_us =
      summary->typical.traced_framework_us +
      fmax(summary->typical.xnnpack.rounding_us + summary->typical.xnnpack.rest_us, 0);
  const double most_us =
      etf_most_tracer_us(outside_operators_us, evidence->spans / evidence->runs, tick_hz);
  if (added_us - bookkeeping_us <= most_us) {
    describe_difference(summary, evidence, added_us, bookkeeping_us);
    summary->tracer.is_clear = is_clear;
  }
  return is_clear ? added_us : NAN;
}

// NaN if the cost is not known.
static double choose_span_cost_us(const etf_summary *summary, etf_tracer_evidence *evidence,
                                  double added_us) {
  const double timed_spans = (evidence->spans - evidence->delegate_events) / evidence->runs;
  const double empty_us = median(&evidence->empty_span_us);
  const double bookkeeping_us =
      summary->latency.is_untraced ? fmax(summary->typical.xnnpack.bookkeeping_us, 0) : 0;
  const double measured_us = (added_us - bookkeeping_us) / timed_spans;
  // A delegate that profiles itself adds more than its spans do.
  if (evidence->delegate_events > 0 && measured_us > empty_us)
    return empty_us;
  if (measured_us > 0 && measured_us <= MOST_TIMES_EMPTY * empty_us)
    return measured_us;
  return empty_us * timed_spans <= MOST_ROUGH_SHARE * summary->typical.us ? empty_us : NAN;
}

// A span costs less than an empty one where the processor works on while it reads the clock. Of a
// span's two readings, one hides work inside it and one hides work outside.
static double inside_span_us(etf_tracer_evidence *evidence, double span_us) {
  const double empty_us = median(&evidence->empty_span_us);
  const double inside_us = median(&evidence->inside_shares) * empty_us - (empty_us - span_us) / 2;
  return fmin(fmax(inside_us, 0), span_us);
}

etf_split etf_find_tracer_cost(etf_summary *summary, etf_tracer_evidence *evidence,
                               etf_split typical, double tick_hz) {
  const double added_us = measure_difference(summary, evidence, tick_hz);
  const double span_us = choose_span_cost_us(summary, evidence, added_us);
  summary->typical.includes_tracer = summary->detailed_runs && isnan(span_us);
  if (isnan(span_us))
    return (etf_split){0};
  // The framework's spans hold almost no work, so they cost no more than empty ones. Whatever is
  // left lies in the operators' spans, whose last clock reading waits for their work.
  const double least_us = fmin(span_us, median(&evidence->empty_span_us));
  const double each_us = least_us / evidence->runs,
               inside_us = inside_span_us(evidence, least_us) / evidence->runs;
  const double timed_spans = evidence->spans - evidence->delegate_events,
               outermost = evidence->kernels + evidence->delegates;
  const double left_us = (span_us / evidence->runs - each_us) * timed_spans;
  const double in_operator_us = inside_us + left_us / fmax(outermost, 1);
  etf_split cost = {
      .kernels_us =
          fmin(in_operator_us * evidence->kernels + each_us * evidence->inner, typical.kernels_us),
      .delegates_us =
          in_operator_us * evidence->delegates + fmax(summary->typical.xnnpack.bookkeeping_us, 0),
      .framework_us = fmin(each_us * (timed_spans - evidence->inner) - inside_us * outermost,
                           typical.framework_us)};
  // Runs that differ in their work may differ in time for that reason.
  if (etf_is_same_work(summary))
    cost.delegates_us = fmax(cost.delegates_us, added_us - cost.kernels_us - cost.framework_us);
  cost.delegates_us = fmin(cost.delegates_us, typical.delegates_us);
  return cost;
}
