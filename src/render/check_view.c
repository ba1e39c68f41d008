// What `check` found, for a terminal and as JSON.
#include "render/views.h"

#include "read/trace.h"

static void print_counts(etf_printer *out, const char *verb, const etf_obstacle_text *texts,
                         const uint64_t *counts, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (texts[i].key && counts[i])
      etf_print_line(out, "Inspector", "%s %s (%s)", verb, texts[i].description,
                     ETF_GROUPED(counts[i]));
}

static void print_for_people(etf_printer *out, const etf_check *check, etf_text title) {
  const etf_trace *trace = check->trace;
  etf_print_text(out, title);
  etf_printf(out, ": valid, with %s and %s\n\n", ETF_COUNTED(check->runs, "run"),
             ETF_COUNTED(trace->info.event_count, "event"));
  etf_print_notes(out, &check->notes, ETF_ABSENT, &(size_t){0});
  if (!check->has_losses) {
    etf_print_heading(out, "lost");
    etf_print(out, !trace->gaps.uncounted_dumps
                       ? "nothing\n"
                       : "not known: only etfast's dumps count their losses\n");
  }
  print_counts(out, "fails on", etf_obstacle_texts, check->obstacles, ETF_OBSTACLE_COUNT);
  print_counts(out, "misreads", etf_misreading_texts, check->misreadings, ETF_MISREADING_COUNT);
  etf_print_heading(out, "Inspector");
  if (!check->has_rows)
    etf_print(out, "fails, since there is no event that it could show\n");
  else if (check->has_obstacles)
    etf_print(out, "loads it after `etfast convert --for-inspector`\n");
  else
    etf_printf(out,
               trace->form ? "loads it after `etfast convert`, since this is %s\n" : "loads it\n",
               trace->form);
}

static void print_counts_json(etf_printer *out, const char *key, const etf_obstacle_text *texts,
                              const uint64_t *counts, size_t count) {
  etf_json_open(out, key, '{');
  for (size_t i = 0; i < count; i++)
    if (texts[i].key && counts[i])
      etf_json_count(out, texts[i].key, (int64_t)counts[i]);
  etf_json_close(out, '}');
}

static void print_json(etf_printer *out, const etf_check *check) {
  const etf_trace *trace = check->trace;
  etf_json_open(out, NULL, '{');
  etf_json_flag(out, "valid", true);
  etf_json_count(out, "dumps", (int64_t)trace->info.dump_count);
  etf_json_count(out, "blocks", (int64_t)trace->info.block_count);
  etf_json_count(out, "runs", (int64_t)check->runs);
  etf_json_count(out, "events", (int64_t)trace->info.event_count);
  etf_json_flag(out, "written_by_etfast", trace->parts.items[0].has_footer);
  etf_print_notes_json(out, &check->notes);
  etf_print_losses_json(out, trace);
  etf_json_open(out, "inspector", '{');
  etf_json_flag(out, "loads", !check->has_obstacles && !trace->form);
  etf_json_flag(out, "needs_convert", trace->form);
  print_counts_json(out, "fails_on", etf_obstacle_texts, check->obstacles, ETF_OBSTACLE_COUNT);
  print_counts_json(out, "misreads", etf_misreading_texts, check->misreadings,
                    ETF_MISREADING_COUNT);
  etf_json_close(out, '}');
  etf_json_close(out, '}');
}

void etf_print_check(etf_printer *out, const etf_check *check, etf_text title, etf_format format) {
  if (format == ETF_FORMAT_JSON)
    print_json(out, check);
  else
    print_for_people(out, check, title);
}
