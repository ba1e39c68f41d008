// What a recording lost, and where its process died.
#include "render/views.h"

#include "read/trace.h"

static void print_loss(etf_printer *out, const char *heading, uint64_t count, const char *noun,
                       const char *cause) {
  if (!count)
    return;
  etf_print_heading(out, heading);
  etf_print_count(out, count, noun);
  etf_printf(out, " %s\n", cause);
}

static void print_unfinished(etf_printer *out, const etf_trace_info *info) {
  for (size_t i = info->unfinished_count; i--;) {
    const etf_unfinished_span *span = &info->unfinished[i];
    etf_print_heading(out, i + 1 == info->unfinished_count ? "stopped in" : "  within");
    etf_print_text(out, etf_short_name(span->name));
    if (span->chain >= 0)
      etf_printf(out, " (instruction %d)", (int)span->instruction);
    etf_print(out, "\n");
  }
}

static void print_gaps(etf_printer *out, const etf_gaps *gaps) {
  print_loss(out, "lost", gaps->damaged_dumps, "damaged dump", "elsewhere in the file");
  print_loss(out, "lost", gaps->missing_files, "file",
             "missing between the others of this recording");
  print_loss(out, "cut off", gaps->unclosed_drains, "drain",
             "not closed: still running, killed, out of disk or without its last file");
  print_loss(out, "cut off", gaps->torn_batches, "torn end",
             "of a file, half written and left out");
  print_loss(out, "cut off", gaps->unsaved_tracers, "tracer", "whose later runs reached no file");
}

void etf_print_losses(etf_printer *out, const etf_trace *trace) {
  const etf_losses *losses = &trace->info.losses;
  print_unfinished(out, &trace->info);
  print_loss(out, "lost", losses->dropped_runs, "run",
             "that did not fit; give the recorder more memory, or sample");
  print_loss(out, "lost", losses->dropped_events, "event",
             "that did not fit, or came outside any run");
  print_loss(out, "lost", losses->lost_values, "value",
             "of an unsupported type, or refused by a full or missing sink");
  print_loss(out, "lost", losses->lost_names, "name", "that did not fit, shown as " ETF_LOST_NAME);
  print_loss(out, "lost", losses->bad_calls, "bad call",
             "with a stale span, a null name or a wrong delegate id");
  print_gaps(out, &trace->gaps);
  print_loss(out, "not kept", losses->evicted_runs, "older run", "that made way for newer ones");
  print_loss(out, "not kept", losses->fast_runs, "run", "under the latency threshold");
  if (trace->has_newer_footer) {
    etf_print_heading(out, "note");
    etf_print(
        out,
        "a later etfast wrote this dump's footer, so its tick rate and losses are not known\n");
  }
}

#define LOSS(field) ETF_COLUMN(etf_losses, field, #field, NULL, ETF_UNSIGNED)

void etf_print_losses_json(etf_printer *out, const etf_trace *trace) {
  static const etf_column columns[] = {
      LOSS(dropped_runs), LOSS(dropped_events), LOSS(evicted_runs), LOSS(evicted_events),
      LOSS(fast_runs),    LOSS(lost_values),    LOSS(lost_names),   LOSS(bad_calls)};
  etf_json_row(out, "losses", (etf_columns)ETF_COLUMNS(columns), &trace->info.losses);
  const etf_gaps *gaps = &trace->gaps;
  etf_json_flag(out, "losses_known", !gaps->uncounted_dumps && !etf_trace_has_gaps(trace));
  etf_json_count(out, "damaged_dumps", gaps->damaged_dumps);
  etf_json_count(out, "missing_files", gaps->missing_files);
  etf_json_count(out, "unclosed_drains", gaps->unclosed_drains);
  etf_json_count(out, "torn_ends", gaps->torn_batches);
  etf_json_count(out, "unsaved_tracers", gaps->unsaved_tracers);
  etf_json_open(out, "unfinished", '[');
  for (size_t i = 0; i < trace->info.unfinished_count; i++) {
    const etf_unfinished_span *span = &trace->info.unfinished[i];
    etf_json_open(out, NULL, '{');
    etf_json_text(out, "name", span->name);
    etf_json_count(out, "instruction", span->chain < 0 ? ETF_ABSENT : span->instruction);
    etf_json_close(out, '}');
  }
  etf_json_close(out, ']');
}
