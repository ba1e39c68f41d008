// Opens two recordings, and compares them.
#include "cli/comparison.h"

const etf_option etf_pair_options[] = {
    {"--pte", "MODEL.pte", "take operators, backends and shapes from the model; twice for two",
     &etf_input_files_type, offsetof(etf_pair_flags, models)},
    {"--etrecord", "FILE", "take modules and source lines from its ETRecord; twice for two",
     &etf_input_files_type, offsetof(etf_pair_flags, etrecords)},
    ETF_METHOD_OPTION(etf_pair_flags, source.selection.method),
    {0}};

static const char *path_of_side(const etf_paths *paths, const char *flag, size_t side,
                                size_t side_count) {
  if (side_count > 1 && paths->count > side_count)
    etf_die("%s goes once for both dumps, or once for each", flag);
  if (!paths->count)
    return NULL;
  return paths->items[paths->count == side_count ? side : paths->count - 1];
}

etf_source_flags etf_flags_of_side(const etf_pair_flags *flags, size_t side, size_t side_count) {
  return (etf_source_flags){flags->source.selection,
                            path_of_side(&flags->models, "--pte", side, side_count),
                            path_of_side(&flags->etrecords, "--etrecord", side, side_count)};
}

static bool names_methods(const etf_trace *trace) {
  for (size_t i = 0; i < trace->block_sections.count; i++)
    if (trace->block_sections.items[i].tag == ETF_TAG_RUN)
      return true;
  return false;
}

void etf_comparison_open(etf_comparison *comparison, const etf_pair_flags *flags,
                         const char *const paths[2]) {
  etf_error error;
  for (size_t i = 0; i < 2; i++) {
    const etf_source_flags own = etf_flags_of_side(flags, i, 2);
    etf_source_open(&comparison->sources[i], &own, &paths[i], 1);
  }
  // Both sides must be grouped alike.
  const bool one_names_methods =
      names_methods(comparison->sources[0].trace) != names_methods(comparison->sources[1].trace);
  for (size_t i = 0; i < 2; i++) {
    etf_source *source = &comparison->sources[i];
    source->selection.forgets_methods = one_names_methods;
    if (etf_trace_describe(source->trace)->losses.fast_runs)
      etf_warn("%s holds only the runs over a latency threshold", paths[i]);
    etf_report_options options = flags->options;
    options.selection = source->selection;
    options.samples = ETF_SAMPLES_PER_RUN;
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
