// Every caveat of a report: first those on the whole of it, and then group by group.
#include "report/steps.h"

#include "read/context.h"
#include "report/trace_notes.h"

#include <stdlib.h>

static void note_on_layers(etf_report *report) {
  etf_notes *notes = &report->notes;
  bool lacks_program = false, has_lowered_part = false, has_detail = false;
  for (const etf_summary *one = report->labels.items; one != ETF_END_OF(report->labels); one++) {
    const etf_model *files = one->identity.files;
    if (!files || !files->etrecord)
      continue;
    has_detail |= one->detailed_runs > 0;
    lacks_program |= !files->program && !isnan(one->typical.xnnpack.rest_us);
    has_lowered_part |= files->etrecord->has_lowered_part;
  }
  if (report->options.refusal)
    ETF_NOTE(notes, true, "refused_etrecord",
             "The report has no layers, because the ETRecord was refused: %s.",
             etf_note_name(notes, etf_text_of(report->options.refusal)));
  ETF_NOTE(notes, lacks_program, "needs_pte",
           "The layers within XNNPACK's calls need the model too. Pass `--pte`.");
  ETF_NOTE(
      notes, has_lowered_part, "lowered_part",
      "A part was lowered before the ETRecord was made, so the layers within delegates are not "
      "known. Let `to_edge_transform_and_lower(..., generate_etrecord=True)` lower it all.");
  ETF_NOTE(
      notes, has_detail && !report->has_layers, "no_layers",
      "The ETRecord gives no layers. Either it has no map of instructions, as with `torch.map`, "
      "or several of its methods fit, and `--method` must choose.");
}

static void note_on_recording(etf_report *report) {
  etf_notes *notes = &report->notes;
  const etf_losses *losses = &report->trace->info.losses;
  etf_note_losses(notes, report->trace);
  etf_note_doubts(notes, report->trace, &report->options.selection);
  ETF_NOTE(notes, report->unfinished_runs, "unfinished_runs",
           "The report leaves out %s that did not finish.",
           ETF_COUNTED(report->unfinished_runs, "run"));
  ETF_NOTE(notes, report->backwards_spans, "backwards_spans",
           "The clock stepped back, so %s ended before starting, and counted as empty.",
           ETF_COUNTED(report->backwards_spans, "span"));
  const etf_text ignored = etf_context_value(report->trace, etf_text_of("ignored"));
  if (ignored.data)
    ETF_NOTE(notes, true, "ignored_variables",
             "The recording ignored these variables, whose values were wrong: %s.",
             etf_note_name(notes, ignored));
  note_on_layers(report);
  ETF_NOTE(notes, report->rate_is_guessed, "unknown_rate",
           "The clock's rate is not in the dump, so ticks are shown as ns. Pass `--tick-hz`.");
  ETF_NOTE(notes,
           report->rate_is_assumed && !report->rate_is_guessed &&
               !report->trace->is_from_arm_runner,
           "assumed_rate",
           "The dump does not give its clock's rate, so a tick is taken as 1 ns, as on Linux, "
           "Android and Apple's systems. For a board, pass `--tick-hz`.");
  ETF_NOTE(notes,
           report->loads && !report->runs.count && !report->unfinished_runs && !losses->fast_runs &&
               !losses->dropped_runs,
           "no_runs", "The model was loaded, and no run of it was recorded with this tracer.");
}

// One group, with what its rows say of it.
typedef struct subject {
  etf_notes *notes;
  const etf_summary *group;
  double most_stall_us;
  etf_text stalled_in;
  bool has_own_best, is_above_peak, has_work, has_foreign_events;
} subject;

#define NOTE(s, ...) etf_note_on((s)->notes, (s)->group->group.number, __VA_ARGS__)

static void add_row(subject *s, const etf_rows *rows, const etf_row *row) {
  if (!row->has_children && row->kind != ETF_ROW_FOREIGN && row->stall_us > s->most_stall_us) {
    s->most_stall_us = row->stall_us;
    s->stalled_in = (row->kind == ETF_ROW_UNATTRIBUTED ? &rows->items[row->parent] : row)->title;
  }
  s->has_own_best |= row->work.peak_source && strcmp(row->work.peak_source, "run") == 0;
  s->is_above_peak |= row->work.peak_percent > 110;
  s->has_foreign_events |= row->kind == ETF_ROW_FOREIGN && !row->foreign.is_total;
  s->has_work |= row->work.bytes > 0;
}

static void note_on_identity(const subject *s) {
  const etf_summary *group = s->group;
  const etf_clusters *clusters = &group->latency.clusters;
  NOTE(s, group->latency.us.max == 0, "stopped_clock",
       "The clock never moved, so no time is known. Check the PAL's clock.");
  NOTE(
      s, group->identity.is_unplaced, "unknown_method",
      "Nothing tells which method these runs are of, so they count for none, and the tracer's cost "
      "cannot be told.");
  if (group->identity.candidates.data)
    NOTE(s, true, "ambiguous_method",
         "Several methods fit these runs, so names and shapes may be another's: %s. Choose with "
         "`--method`.",
         etf_note_name(s->notes, group->identity.candidates));
  NOTE(s, group->identity.pooled_shapes && group->typical.runs, "mixed_shapes",
       "These runs differ in shape, and the table shows their mean of %s.",
       ETF_TIME(group->typical.us));
  if (clusters->count < 2)
    return;
  etf_printer list = {0};
  for (size_t i = 0; i < clusters->count; i++)
    etf_printf(&list, "%s%s around %s", i ? ", " : "", ETF_COUNTED(clusters->items[i].runs, "run"),
               ETF_TIME(clusters->items[i].p50_us));
  NOTE(s, true, "clusters", "The figures mix clusters of runs: %s.",
       etf_note_words(s->notes, &list));
}

static void note_stalls(const subject *s) {
  static const char *const causes[ETF_CAUSE_COUNT] = {"waited for the disk", "had many page faults",
                                                      "lost the CPU to another task",
                                                      "slept or waited", "showed no cause"};
  const etf_summary *group = s->group;
  etf_printer words = {0};
  etf_printf(&words, "%s stalled", ETF_COUNTED(group->stalls.runs, "run"));
  if (s->most_stall_us > group->typical.us / 2)
    etf_printf(&words, "%s %s in %s",
               group->latency.runs < group->runs ? ", and those with detail lost" : ", losing",
               ETF_TIME(s->most_stall_us), etf_note_name(s->notes, s->stalled_in));
  etf_print(&words, group->identity.is_recorded
                        ? ""
                        : ". They may also have done other work, which this dump does not show");
  for (size_t i = 0, listed = 0; i < ETF_CAUSE_COUNT; i++)
    if (group->stalls.by_cause[i])
      etf_printf(&words, "%s %s %s", listed++ ? "," : ". By the system's counters,",
                 ETF_COUNTED(group->stalls.by_cause[i], "run"), causes[i]);
  NOTE(s, true, "stalls", "%s.", etf_note_words(s->notes, &words));
}

static void note_on_times(const subject *s) {
  const etf_summary *group = s->group;
  const etf_typical_run *typical = &group->typical;
  NOTE(s, group->runs_with_tensors, "tensors_logged",
       "The times include copying tensors in %s. To see true times and findings, record without "
       "tensors.",
       ETF_COUNTED(group->runs_with_tensors, "run"));
  if (group->stalls.runs)
    note_stalls(s);
  NOTE(s, typical->runs < group->detailed_runs, "typical_run",
       "The table shows the mean of %s runs with detail, and leaves out %s far slower than the "
       "rest.",
       ETF_GROUPED(typical->runs), ETF_GROUPED(group->detailed_runs - typical->runs));
  const bool is_explained = group->tracer.is_clear || group->identity.pooled_shapes ||
                            group->runs_with_tensors || group->latency.clusters.count > 1;
  if (!is_explained && group->latency.runs < group->runs &&
      typical->us > 1.5 * group->latency.us.p50)
    NOTE(s, true, "slow_detail",
         "The table adds up to %s, because the runs with detail were far slower than the median.",
         ETF_TIME(typical->us));
  NOTE(s, typical->unplaced_us > 0, "unplaced_events",
       "%s, or %.1f%% of a run, is in events of XNNPACK's that fit no one node of its graph.",
       ETF_TIME(typical->unplaced_us), 100 * typical->unplaced_us / typical->us);
  const double hidden_percent = 100 * group->hidden_layers_us / (double)typical->runs / typical->us;
  NOTE(s, hidden_percent >= 5, "hidden_layers",
       "%.0f%% of a run is in a `no_grad` or `autocast` block, whose layers ExecuTorch does not "
       "tell apart. To see them, call `etfast.remedies.open_blocks(program)` before lowering.",
       hidden_percent);
  static const char *const including[2][2] = {
      {"", "framework's share includes"},
      {"latency includes", "latency and the framework's share include"}};
  NOTE(s, group->latency.includes_tracer || typical->includes_tracer, "includes_tracer",
       "The %s the tracer's cost.",
       including[group->latency.includes_tracer][typical->includes_tracer]);
}

// Of a list, it is the first.
static int64_t count_in_context(const etf_trace *trace, const char *key) {
  const etf_text value = etf_context_value(trace, etf_text_of(key));
  return value.data ? strtoll(value.data, NULL, 10) : 0; // A line's end follows it.
}

void etf_note_machine(etf_notes *notes, const etf_report *report, const etf_summary *group) {
  const etf_stalls *stalls = &group->stalls;
  const int64_t number = group->group.number, cores = count_in_context(report->trace, "cpus");
  const int64_t threads = group->scaling.threads == ETF_ABSENT
                              ? count_in_context(report->trace, "threads")
                              : group->scaling.threads;
  etf_note_on(notes, number, etf_was_preempted(stalls), "preempted",
              "In %s of %s, other tasks had the core for %.0f%% of the time, so these times are "
              "too long. Measure again on an idle machine.",
              ETF_GROUPED(stalls->preempted_runs), ETF_COUNTED(stalls->timed_runs, "run"),
              100 - 100 * stalls->cpu_us / stalls->wall_us);
  etf_note_on(notes, number, cores > 0 && threads > cores, "too_many_threads",
              "The process had %s and %s, so the threads waited for each other. Use fewer threads.",
              ETF_COUNTED(threads, "thread"), ETF_COUNTED(cores, "core"));
  etf_note_on(notes, number, group->latency.us.max > 0 && 10 * group->empty_spans > group->spans,
              "coarse_clock",
              "The clock's step is too coarse: %.0f%% of the operators' spans took no tick. Only "
              "their means over many runs are of use.",
              100 * (double)group->empty_spans / (double)group->spans);
}

static void note_on_work(const subject *s) {
  NOTE(s, s->has_own_best, "no_peak",
       "A share with ~ is of the best such rate that was seen, which may be far below the peak.");
  NOTE(s, s->is_above_peak, "above_peak",
       "A share above 100%% means that a cache helped, or that the peak is too low, as on a busy "
       "machine.");
  NOTE(s, !s->has_work, "no_work",
       "No work is known, because the shapes are only bounds, or etfast has no formula.");
}

static void note_on_threads(const subject *s) {
  const etf_group_scaling *scaling = &s->group->scaling;
  NOTE(s, isnan(scaling->round_spread_percent), "one_round",
       "This thread count was measured once, so a change in the machine's speed shows as a "
       "speed-up.");
  NOTE(s, !isnan(scaling->round_spread_percent), "round_spread",
       "Repeated measurements with this thread count differ by up to %.0f%%, so a smaller gain may "
       "be noise.",
       scaling->round_spread_percent);
}

bool etf_report_add_notes(etf_report *report) {
  subject *subjects = calloc(report->labels.count + 1, sizeof *subjects);
  if (!subjects)
    return false;
  for (const etf_row *row = report->rows.items; row != ETF_END_OF(report->rows); row++)
    add_row(&subjects[row->label_index], &report->rows, row);
  note_on_recording(report);
  for (size_t i = 0; i < report->labels.count; i++) {
    subject *s = &subjects[i];
    s->notes = &report->notes;
    s->group = &report->labels.items[i];
    etf_note_outputs(s->notes, s->group);
    note_on_identity(s);
    etf_note_machine(s->notes, report, s->group);
    note_on_times(s);
    NOTE(s, s->group->identity.has_qnn && !s->has_foreign_events, "no_qnn_events",
         "QNN logged no layers. To get each layer's cycles, export with `profile_level=2` in "
         "`generate_qnn_executorch_compiler_spec`.");
    if (report->shows_work && s->group->detailed_runs)
      note_on_work(s);
    if (report->labels.count > 1 && s->group->scaling.threads != ETF_ABSENT)
      note_on_threads(s);
  }
  free(subjects);
  return !report->notes.failed;
}
