// An operator needs at least the time of its flops at the peak rate, and that of its bytes at the
// peak bandwidth. The longer of the two is its bound.
#include "report/steps.h"

#include "read/context.h"

#include <stdlib.h>

// At this time an event, XNNPACK's rounding is up to a fifth of it.
static const double LEAST_ROUNDED_US = 5;
// The run's best rates may lie far below the machine's, so a close call tells nothing.
static const double LEAST_MARGIN = 2;

typedef struct group_rates {
  double gflop_per_s[ETF_IN_OTHER + 1], gb_per_s; // The best; the first by arithmetic.
  double weight_bytes;                            // That a run reads.
  const etf_peaks_tag *peaks;
} group_rates;

// What was measured on the group's count of threads; or null.
static const etf_peaks_tag *peaks_of(const etf_report *report, const etf_summary *group) {
  const etf_trace *trace = report->trace;
  const etf_text recorded = etf_context_value(trace, etf_text_of("threads"));
  for (size_t i = 0; i < etf_trace_peaks_count(trace); i++) {
    char count[16];
    snprintf(count, sizeof count, "%u", (unsigned)trace->peaks[i].threads);
    if (group->scaling.threads == ETF_ABSENT ? etf_text_is(recorded, count)
                                             : group->scaling.threads == trace->peaks[i].threads)
      return &trace->peaks[i];
  }
  return NULL;
}

// Data of that size may stay in a cache, so this takes the rate of the next smaller sweep.
static double bandwidth_for(const etf_peaks_tag *peaks, double size_bytes) {
  size_t sweep = 0;
  while (sweep + 1 < ETF_SWEEP_COUNT && (double)etf_sweep_bytes(sweep + 1) <= size_bytes)
    sweep++;
  return peaks->mb_per_s[sweep] / 1000.0;
}

static void note_site(group_rates *rates, const etf_site *site) {
  if (site->cost.kind == ETF_WORK_DELEGATE || !(site->calls > 0))
    return;
  rates->weight_bytes += fmax(site->cost.weight_bytes, 0);
  const double ns = 1000 * site->us / site->calls;
  if (!(ns > 0) || (site->is_event && ns < 1000 * LEAST_ROUNDED_US))
    return;
  double *best = &rates->gflop_per_s[site->cost.arithmetic];
  *best = fmax(*best, site->cost.flops / ns);
  rates->gb_per_s = fmax(rates->gb_per_s, site->cost.bytes / ns);
}

typedef struct roof {
  double share; // Of it, that the row reaches.
  const char *source;
} roof;

static const char RUN[] = "run";

static roof compute_roof(const etf_report *report, const etf_row *row, const group_rates *rates) {
  const unsigned arithmetic = etf_sums_of(report, row)->work.arithmetic;
  if (report->options.peak_gflop_per_s > 0)
    return (roof){row->work.gflop_per_s / report->options.peak_gflop_per_s, "given"};
  if (rates->peaks && arithmetic == ETF_IN_FLOAT32)
    return (roof){1000 * row->work.gflop_per_s / rates->peaks->mflop_per_s, "measured"};
  const bool is_mixed = arithmetic & (arithmetic - 1);
  // Narrower numbers are hardly slower to multiply than float32.
  const double least = rates->peaks ? rates->peaks->mflop_per_s / 1000.0 : 0;
  return (roof){
      is_mixed ? NAN : row->work.gflop_per_s / fmax(rates->gflop_per_s[arithmetic], least), RUN};
}

// A weight was last read a whole run ago, and the other tensors just now.
static roof memory_roof(const etf_report *report, const etf_row *row, const group_rates *rates) {
  if (report->options.peak_gb_per_s > 0)
    return (roof){row->work.gb_per_s / report->options.peak_gb_per_s, "given"};
  if (!rates->peaks)
    return (roof){row->work.gb_per_s / rates->gb_per_s, RUN};
  const etf_work *work = &etf_sums_of(report, row)->work;
  const double weights = work->weight_bytes / work->bytes;
  const double other_bytes = (work->bytes - work->weight_bytes) / work->calls;
  return (roof){row->work.gb_per_s * (weights / bandwidth_for(rates->peaks, rates->weight_bytes) +
                                      (1 - weights) / bandwidth_for(rates->peaks, other_bytes)),
                "measured"};
}

static void find_bound(const etf_report *report, etf_row *row, const group_rates *rates) {
  const roof compute = compute_roof(report, row, rates), memory = memory_roof(report, row, rates);
  if (!isfinite(compute.share) || !isfinite(memory.share))
    return;
  const bool is_compute = compute.share > memory.share;
  const roof near = is_compute ? compute : memory, far = is_compute ? memory : compute;
  row->work.peak_percent = 100 * near.share;
  row->work.peak_source = near.source;
  const bool is_clear = near.share >= LEAST_MARGIN * far.share &&
                        !(is_compute && row->work.flops_per_byte <= ETF_LOW_FLOPS_PER_BYTE);
  if (is_clear || (near.source != RUN && far.source != RUN))
    row->work.bound = is_compute ? "compute" : "memory";
}

static void rate_row(const etf_report *report, etf_row *row, const group_rates *rates) {
  const etf_work *work = &etf_sums_of(report, row)->work;
  if (!(work->calls > 0))
    return;
  const double runs = (double)report->labels.items[row->label_index].typical.runs;
  const double flops = work->flops > 0 ? work->flops : NAN;
  // A layer has no calls of its own, so its figures are a run's.
  const double calls = etf_is_by_layer(report->options.by) ? runs : work->calls;
  row->work.flops_per_run = flops / runs;
  row->work.bytes_per_run = work->bytes / runs;
  row->work.flops = flops / calls;
  row->work.bytes = work->bytes / calls;
  if (work->bytes == 0)
    return;
  row->work.flops_per_byte = flops / work->bytes;
  const double us = row->per_run_us * runs;
  if (report->rate_is_guessed || !(us > LEAST_ROUNDED_US * work->rounded_calls))
    return;
  row->work.gflop_per_s = flops / us / 1000;
  row->work.gb_per_s = work->bytes / us / 1000;
  find_bound(report, row, rates);
}

static void note_peaks(const etf_report *report, etf_summary *group, const etf_peaks_tag *peaks) {
  const etf_report_options *given = &report->options;
  group->peak_gflop_per_s = peaks ? peaks->mflop_per_s / 1000.0 : NAN;
  group->peak_gb_per_s = peaks ? bandwidth_for(peaks, INFINITY) : NAN;
  if (given->peak_gflop_per_s > 0)
    group->peak_gflop_per_s = given->peak_gflop_per_s;
  if (given->peak_gb_per_s > 0)
    group->peak_gb_per_s = given->peak_gb_per_s;
}

bool etf_report_rate_rows(etf_report *report) {
  group_rates *rates = calloc(report->labels.count + 1, sizeof *rates);
  if (!rates)
    return false;
  for (size_t i = 0; i < report->labels.count; i++) {
    rates[i].peaks = peaks_of(report, &report->labels.items[i]);
    note_peaks(report, &report->labels.items[i], rates[i].peaks);
  }
  for (etf_site *site = report->sites.items; site != ETF_END_OF(report->sites); site++) {
    const double runs = (double)report->labels.items[site->group].typical.runs;
    site->us = fmax(site->us, 0) / runs;
    site->calls /= runs;
    note_site(&rates[site->group], site);
  }
  const etf_report_options *options = &report->options;
  const bool has_peaks = etf_trace_peaks_count(report->trace) || options->peak_gflop_per_s > 0 ||
                         options->peak_gb_per_s > 0;
  report->shows_work = options->shows_work;
  for (etf_row *row = report->rows.items; row != ETF_END_OF(report->rows); row++) {
    rate_row(report, row, &rates[row->label_index]);
    report->shows_work |= has_peaks && row->work.flops > 0;
  }
  free(rates);
  return true;
}
