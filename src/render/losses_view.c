// What a recording lost, and where its process died, as JSON.
#include "render/views.h"

#include "read/trace.h"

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
