// A loss's id is its key in JSON.
#include "report/trace_notes.h"

#include "read/context.h"
#include "runs/model_match.h"

#include <math.h>

static void note_crash(etf_notes *notes, const etf_trace_info *info) {
  if (!info->unfinished_count)
    return;
  etf_printer spans = {0};
  for (size_t i = info->unfinished_count; i--;) {
    const etf_unfinished_span *span = &info->unfinished[i];
    etf_print(&spans, etf_note_name(notes, etf_short_name(span->name)));
    if (span->chain >= 0)
      etf_printf(&spans, " (instruction %d)", (int)span->instruction);
    etf_print(&spans, i ? ", within " : "");
  }
  ETF_NOTE(notes, true, "unfinished", "The recording stopped in %s.",
           etf_note_words(notes, &spans));
}

// A recording with a context is a host's, whose log grows.
static void note_needed_buffer(etf_notes *notes, const etf_trace *trace) {
  static const double NAMES_BYTES = 2048, SPAN_BYTES = 16, RUN_BYTES = 56;
  const etf_trace_info *info = &trace->info;
  const double log_bytes =
      NAMES_BYTES + SPAN_BYTES * ((double)info->event_count + (double)info->losses.dropped_events) +
      RUN_BYTES * ((double)info->block_count + (double)info->losses.dropped_runs);
  ETF_NOTE(notes, info->losses.dropped_runs && !trace->context.data && log_bytes < 1e15,
           "buffer_too_small",
           "To keep every run, give the adapter a buffer of %s bytes. A quarter of that is enough "
           "if you stream the dump out.",
           ETF_GROUPED((int64_t)(4 * fmin(log_bytes, 1e15))));
}

void etf_note_losses(etf_notes *notes, const etf_trace *trace) {
  const etf_losses *losses = &trace->info.losses;
  const etf_gaps *gaps = &trace->gaps;
  const struct {
    const char *id;
    uint64_t count;
    const char *before, *noun, *after;
  } kinds[] = {
      {"dropped_runs", losses->dropped_runs, "lost", "run",
       "that did not fit, so the others may not be typical. Give the recorder more memory, or "
       "sample"},
      {"dropped_events", losses->dropped_events, "lost", "event",
       "that did not fit, or came outside any run"},
      {"lost_values", losses->lost_values, "lost", "value",
       "of an unsupported type, or refused by a full or missing sink"},
      {"lost_names", losses->lost_names, "lost", "name",
       "that did not fit, shown as " ETF_LOST_NAME},
      {"bad_calls", losses->bad_calls, "lost", "bad call",
       "with a stale span, a null name or a wrong delegate id"},
      {"damaged_dumps", gaps->damaged_dumps, "lost", "damaged dump", "elsewhere in the file"},
      {"missing_files", gaps->missing_files, "lacks", "file", "between its others"},
      {"unclosed_drains", gaps->unclosed_drains, "has", "drain",
       "not closed: still running, killed, out of disk or without its last file"},
      {"torn_ends", gaps->torn_batches, "has", "torn end", "of a file, half written and left out"},
      {"unsaved_tracers", gaps->unsaved_tracers, "has", "tracer",
       "whose later runs reached no file"},
      {"evicted_runs", losses->evicted_runs, "did not keep", "older run",
       "that made way for newer ones"},
      {"fast_runs", losses->fast_runs, "did not keep", "run",
       "under the latency threshold, so its figures are not those of a usual run"}};
  note_crash(notes, &trace->info);
  for (size_t i = 0; i < ETF_COUNT_OF(kinds); i++)
    ETF_NOTE(notes, kinds[i].count, kinds[i].id, "The recording %s %s %s.", kinds[i].before,
             ETF_COUNTED(kinds[i].count, kinds[i].noun), kinds[i].after);
  note_needed_buffer(notes, trace);
  ETF_NOTE(notes, trace->has_newer_footer, "newer_footer",
           "A later etfast wrote this dump's footer, so its tick rate and losses are not known.");
}

void etf_note_doubts(etf_notes *notes, const etf_trace *trace, const etf_selection *selection) {
  const etf_models models = selection->models;
  const etf_text misread = etf_context_value(trace, etf_text_of("wrong_layout"));
  ETF_NOTE(
      notes, misread.data, "wrong_layout",
      "The program passed %s in another memory layout than the method was exported for, so the "
      "results are wrong. Give it the layout of the export's example, as with `.contiguous()`.",
      etf_note_name(notes, misread));
  for (size_t i = 0; i < models.count; i++)
    if (models.items[i].program && etf_is_of_another_model(trace, models.items[i].program))
      ETF_NOTE(
          notes, true, "other_model",
          "%s is not the file that was run, by its hash, so its names and shapes may be wrong.",
          etf_note_name(notes, models.items[i].name));
  ETF_NOTE(notes, selection->method && !etf_have_programs(models) && !trace->block_sections.count,
           "unnamed_methods",
           "The dump does not name its methods, so `--method` needs `--pte` to select any runs.");
  ETF_NOTE(notes,
           trace->is_from_arm_runner && trace->gaps.uncounted_dumps && !(selection->tick_hz > 0),
           "board_rate",
           "A board wrote this dump without its clock's rate, so ticks are shown as ns. Pass "
           "`--tick-hz`.");
}
