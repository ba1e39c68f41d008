// Opens two recordings, and compares them.
#include "cli/comparison.h"

#include "analyze/intervals.h"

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

static void free_results(etf_comparison *comparison) {
  etf_diff_free(&comparison->diff);
  etf_report_free(&comparison->reports[0]);
  etf_report_free(&comparison->reports[1]);
}

void etf_comparison_build(etf_comparison *comparison, const etf_report_options *options,
                          etf_evidence evidence) {
  etf_error error;
  free_results(comparison);
  // Both sides must be grouped alike.
  const bool one_names_methods =
      names_methods(comparison->sources[0].trace) != names_methods(comparison->sources[1].trace);
  for (size_t i = 0; i < 2; i++) {
    etf_source *source = &comparison->sources[i];
    source->selection.forgets_methods = one_names_methods;
    source->selection.counts_each_recording = true;
    etf_report_options own = *options;
    own.selection = source->selection;
    own.samples = evidence.unit == ETF_OF_RUNS ? ETF_SAMPLES_PER_RUN : ETF_SAMPLES_BY_RECORDING;
    if (etf_report_build(&comparison->reports[i], source->trace, &own, &error) != ETF_OK)
      etf_die("%s: %s", source->title, error.message);
  }
  etf_require(etf_diff_build(&comparison->diff, &comparison->reports[0], &comparison->reports[1],
                             evidence, &error),
              &error);
}

static etf_evidence_unit unit_of(const etf_comparison *comparison) {
  const etf_trace *before = comparison->sources[0].trace, *after = comparison->sources[1].trace;
  const size_t count = before->recording_ends.count;
  if (count + after->recording_ends.count <= 2)
    return ETF_OF_RUNS;
  const bool are_paired = before->trial_count == count && after->trial_count == count &&
                          after->recording_ends.count == count;
  return are_paired ? ETF_OF_PROCESSES : ETF_OF_RECORDINGS;
}

// It would agree with itself, and make the noise look small.
static void refuse_repeats(const etf_paths *paths) {
  etf_dictionary seen = {0};
  for (size_t i = 0; i < paths->count; i++)
    if (etf_dictionary_add(&seen, etf_text_of(paths->items[i])) < i)
      etf_die("%s is named twice on one side; each recording counts once", paths->items[i]);
  etf_dictionary_free(&seen);
}

void etf_comparison_open(etf_comparison *comparison, const etf_pair_flags *flags,
                         const etf_paths sides[2]) {
  *comparison = (etf_comparison){0};
  for (size_t i = 0; i < 2; i++) {
    etf_source *source = &comparison->sources[i];
    const etf_source_flags own = etf_flags_of_side(flags, i, 2);
    refuse_repeats(&sides[i]);
    etf_source_open(source, &own, sides[i].items, sides[i].count);
    if (etf_trace_describe(source->trace)->losses.fast_runs)
      etf_warn("%s holds only the runs over a latency threshold", source->title);
  }
  etf_comparison_build(comparison, &flags->options,
                       (etf_evidence){unit_of(comparison), ETF_INTERVAL_LEVEL});
}

void etf_comparison_close(etf_comparison *comparison) {
  free_results(comparison);
  etf_source_close(&comparison->sources[0]);
  etf_source_close(&comparison->sources[1]);
}
