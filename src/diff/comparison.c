// Both sides must be grouped and sampled alike.
#include "diff/comparison.h"

#include "stats/intervals.h"

static bool names_methods(const etf_trace *trace) {
  for (size_t i = 0; i < trace->block_sections.count; i++)
    if (trace->block_sections.items[i].tag == ETF_TAG_RUN)
      return true;
  return false;
}

etf_evidence etf_evidence_of(const etf_trace *before, const etf_trace *after) {
  const size_t count = before->recording_ends.count;
  if (count + after->recording_ends.count <= 2)
    return (etf_evidence){ETF_OF_RUNS, ETF_INTERVAL_LEVEL};
  const bool are_paired = before->trial_count == count && after->trial_count == count &&
                          after->recording_ends.count == count;
  return (etf_evidence){are_paired ? ETF_OF_PROCESSES : ETF_OF_RECORDINGS, ETF_INTERVAL_LEVEL};
}

etf_status etf_compare(etf_diff *diff, etf_report reports[2], const etf_side sides[2],
                       const etf_report_options *options, etf_evidence evidence, etf_error *error) {
  for (size_t i = 0; i < 2; i++) {
    etf_report_options own = *options;
    own.selection = sides[i].selection;
    own.selection.forgets_methods = names_methods(sides[0].trace) != names_methods(sides[1].trace);
    own.selection.counts_each_recording = true;
    own.samples = evidence.unit == ETF_OF_RUNS ? ETF_SAMPLES_PER_RUN : ETF_SAMPLES_BY_RECORDING;
    const etf_status status = etf_report_build(&reports[i], sides[i].trace, &own, error);
    if (status != ETF_OK) {
      etf_error_name_file(error, sides[i].title);
      return status;
    }
  }
  return etf_diff_build(diff, &reports[0], &reports[1], evidence, error);
}
