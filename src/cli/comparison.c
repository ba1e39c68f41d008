// Opens two recordings, and compares them.
#include "cli/comparison.h"

const etf_option etf_pair_options[] = {
    {"--pte", "MODEL.pte",
     "take operators, backends and shapes from the model; may be given for each side",
     &etf_input_files_type, offsetof(etf_source_flags, models)},
    ETF_ETRECORD_OPTION(
        "take modules and source lines from its ETRecord; may be given for each side"),
    ETF_METHOD_OPTION(etf_source_flags, selection.method),
    {0}};

static etf_paths path_of_side(etf_paths paths, const char *flag, size_t side) {
  if (paths.count > 2)
    etf_die("%s goes once for both dumps, or once for each", flag);
  return paths.count == 2 ? (etf_paths){&paths.items[side], 1} : paths;
}

etf_source_flags etf_flags_of_side(const etf_source_flags *both, size_t side) {
  return (etf_source_flags){both->selection, path_of_side(both->models, "--pte", side),
                            path_of_side(both->etrecords, "--etrecord", side)};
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
  const etf_side sides[] = {etf_side_of(&comparison->sources[0]),
                            etf_side_of(&comparison->sources[1])};
  etf_require(etf_compare(&comparison->diff, comparison->reports, sides, options, evidence, &error),
              &error);
}

// It would agree with itself, and make the noise look small.
static void refuse_repeats(const etf_paths *paths) {
  etf_dictionary seen = {0};
  for (size_t i = 0; i < paths->count; i++)
    if (etf_dictionary_add(&seen, etf_text_of(paths->items[i])) < i)
      etf_die("%s is named twice on one side; each recording counts once", paths->items[i]);
  etf_dictionary_free(&seen);
}

void etf_comparison_open(etf_comparison *comparison, const etf_source_flags *flags,
                         const etf_paths sides[2]) {
  *comparison = (etf_comparison){0};
  for (size_t i = 0; i < 2; i++) {
    etf_source *source = &comparison->sources[i];
    refuse_repeats(&sides[i]);
    etf_source_open_trace(source, &flags->selection, sides[i].items, sides[i].count);
  }
  // Where a program ran several models, each side finds its own among all the files.
  const bool mixes_models = etf_trace_mixes_models(comparison->sources[0].trace) ||
                            etf_trace_mixes_models(comparison->sources[1].trace);
  for (size_t i = 0; i < 2; i++) {
    const etf_source_flags own = mixes_models ? *flags : etf_flags_of_side(flags, i);
    etf_source_add_models(&comparison->sources[i], own.models, own.etrecords);
  }
}

void etf_comparison_close(etf_comparison *comparison) {
  free_results(comparison);
  etf_source_close(&comparison->sources[0]);
  etf_source_close(&comparison->sources[1]);
}
