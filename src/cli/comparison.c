// Opens two recordings, and compares them.
#include "cli/comparison.h"

static bool names_methods(const etf_trace *trace) {
  for (size_t i = 0; i < trace->block_sections.count; i++)
    if (trace->block_sections.items[i].tag == ETF_TAG_RUN)
      return true;
  return false;
}

void etf_comparison_open(etf_comparison *comparison, const etf_source_flags *flags,
                         const char *const paths[2]) {
  etf_error error;
  for (size_t i = 0; i < 2; i++)
    etf_source_open(&comparison->sources[i], flags, &paths[i], 1);
  // Both sides must be grouped alike.
  const bool one_names_methods =
      names_methods(comparison->sources[0].trace) != names_methods(comparison->sources[1].trace);
  for (size_t i = 0; i < 2; i++) {
    etf_source *source = &comparison->sources[i];
    source->selection.forgets_methods = one_names_methods;
    if (etf_trace_describe(source->trace)->losses.fast_runs)
      etf_warn("%s holds only the runs over a latency threshold", paths[i]);
    const etf_report_options options = {.selection = source->selection,
                                        .samples = ETF_SAMPLES_PER_RUN};
    if (etf_report_build(&comparison->reports[i], source->trace, &options, &error) != ETF_OK)
      etf_die("%s: %s", paths[i], error.message);
  }
  etf_require(
      etf_diff_build(&comparison->diff, &comparison->reports[0], &comparison->reports[1], &error),
      &error);
}

void etf_comparison_close(etf_comparison *comparison) {
  etf_diff_free(&comparison->diff);
  for (size_t i = 0; i < 2; i++) {
    etf_report_free(&comparison->reports[i]);
    etf_source_close(&comparison->sources[i]);
  }
}
