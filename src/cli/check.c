// etfast check
#include "cli/commands.h"

#include "analyze/inspector.h"
#include "read/trace.h"
#include "render/report_view.h"

// What the Inspector loads, and then gets wrong.
typedef enum misreading {
  REPEATS,
  STRIDES,
  FOREIGN_CLOCK,
  WRAP,
  BACKWARDS,
  MERGED_VALUES,
  MISREADING_COUNT
} misreading;

static const etf_obstacle_text misreading_texts[] = {
    {"repeats", "blocks in which an instruction runs again; it keeps the last call only"},
    {"strides", "tensors that are not contiguous; it ignores their strides"},
    {"foreign_clock", "events in a delegate's own clock; it shows them as time"},
    {"wrap", "blocks in which a 32-bit clock wraps; it is one tick short"},
    {"backwards", "spans that end before they start; it takes them for a wrap"},
    {"merged_values", "further runs with values; given a buffer, it fails unless all are equal"}};

typedef struct findings {
  uint64_t runs, obstacles[ETF_OBSTACLE_COUNT], misreadings[MISREADING_COUNT];
  bool has_rows, has_values;
} findings;

static bool is_contiguous(const etf_stored_tensor *tensor) {
  uint64_t stride = 1;
  for (uint32_t i = tensor->rank; i--; stride *= (uint64_t)tensor->sizes[i])
    if (tensor->sizes[i] > 1 && (uint64_t)tensor->strides[i] != stride && tensor->offset >= 0)
      return false;
  return true;
}

static void count_misreadings(const etf_runs *runs, findings *found) {
  etf_dictionary seen = {0};
  size_t spans = 0;
  for (size_t i = 0; i < runs->tree.nodes.count; i++) {
    const etf_node *node = &runs->tree.nodes.items[i];
    const uint32_t signature[] = {node->name, (uint32_t)node->instruction};
    found->misreadings[FOREIGN_CLOCK] += node->foreign;
    spans += etf_dictionary_add(&seen, ETF_KEY(signature)) != ETF_NONE;
  }
  found->misreadings[REPEATS] += seen.keys.count < spans;
  found->misreadings[BACKWARDS] += runs->tree.backwards_count;
  found->misreadings[MERGED_VALUES] += found->has_values && runs->tree.value_count;
  found->has_values |= runs->tree.value_count > 0;
  found->misreadings[WRAP] += runs->tree.wrapped;
  etf_dictionary_free(&seen);
  etf_event event;
  etf_stored_tensor tensor;
  for (size_t i = 0; runs->tree.value_count && etf_block_event(&runs->block, i, &event); i++)
    for (size_t k = 0; event.kind == ETF_EVENT_VALUE && etf_value_tensor(&event.value, k, &tensor);
         k++)
      found->misreadings[STRIDES] += !is_contiguous(&tensor);
}

static bool has_obstacles(const findings *found) {
  bool any = !found->has_rows;
  for (size_t i = ETF_OBSTACLE_NONE + 1; i < ETF_OBSTACLE_COUNT; i++)
    any |= found->obstacles[i] > 0;
  return any;
}

static bool has_losses(const etf_trace *trace) {
  const etf_losses *losses = &trace->info.losses;
  return losses->dropped_runs || losses->dropped_events || losses->lost_values ||
         losses->lost_names || losses->bad_calls || trace->info.unfinished_count ||
         trace->damaged_count;
}

static void print_counts(etf_printer *out, const char *verb, const etf_obstacle_text *texts,
                         const uint64_t *counts, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (texts[i].key && counts[i]) {
      etf_print_heading(out, "Inspector");
      etf_printf(out, "%s %s (%s)\n", verb, texts[i].description, ETF_GROUPED(counts[i]));
    }
}

static void print_for_people(etf_printer *out, const etf_source *source, const findings *found) {
  const etf_trace *trace = source->trace;
  etf_print_text(out, etf_text_of(source->title));
  etf_print(out, ": valid, with ");
  etf_print_count(out, found->runs, "run");
  etf_print(out, " and ");
  etf_print_count(out, trace->info.event_count, "event");
  etf_print(out, "\n\n");
  etf_print_losses(out, trace);
  if (!has_losses(trace)) {
    etf_print_heading(out, "lost");
    etf_print(out, trace->parts.items[0].has_footer
                       ? "nothing\n"
                       : "not known: only etfast's dumps count their losses\n");
  }
  print_counts(out, "fails on", etf_obstacle_texts, found->obstacles, ETF_OBSTACLE_COUNT);
  print_counts(out, "misreads", misreading_texts, found->misreadings, MISREADING_COUNT);
  etf_print_heading(out, "Inspector");
  if (!found->has_rows)
    etf_print(out, "fails, since there is no event that it could show\n");
  else if (has_obstacles(found))
    etf_print(out, "loads it after `etfast convert --for-inspector`\n");
  else
    etf_printf(out,
               trace->form ? "loads it after `etfast convert`, since this is %s\n" : "loads it\n",
               trace->form);
}

static void print_counts_json(etf_printer *out, const etf_obstacle_text *texts,
                              const uint64_t *counts, size_t count) {
  const char *separator = "";
  for (size_t i = 0; i < count; i++)
    if (texts[i].key && counts[i]) {
      etf_printf(out, "%s\"%s\": %llu", separator, texts[i].key, (unsigned long long)counts[i]);
      separator = ", ";
    }
}

static void print_json(etf_printer *out, const etf_trace *trace, const findings *found) {
  etf_printf(out,
             "{\"valid\": true, \"dumps\": %zu, \"blocks\": %zu, \"runs\": %llu, \"events\": %llu, "
             "\"written_by_etfast\": %s,\n",
             trace->info.dump_count, trace->info.block_count, (unsigned long long)found->runs,
             (unsigned long long)trace->info.event_count,
             trace->parts.items[0].has_footer ? "true" : "false");
  etf_print_losses_json(out, trace);
  etf_printf(out, ",\n\"inspector\": {\"loads\": %s, \"needs_convert\": %s, \"fails_on\": {",
             has_obstacles(found) || trace->form ? "false" : "true",
             trace->form ? "true" : "false");
  print_counts_json(out, etf_obstacle_texts, found->obstacles, ETF_OBSTACLE_COUNT);
  etf_print(out, "}, \"misreads\": {");
  print_counts_json(out, misreading_texts, found->misreadings, MISREADING_COUNT);
  etf_print(out, "}}}\n");
}

static int run(const etf_arguments *arguments) {
  bool json = etf_choice_argument(arguments, "--format", "table|json");
  etf_source source;
  etf_source_open(&source, arguments, arguments->operands, arguments->operand_count);
  findings found = {0};
  etf_error error;
  etf_runs runs;
  for (etf_runs_begin(&runs, source.trace, &source.selection, &error); etf_runs_next(&runs);
       found.runs += runs.run >= 0) {
    found.has_rows |= etf_count_obstacles(&runs.block, found.obstacles);
    count_misreadings(&runs, &found);
  }
  etf_require(etf_runs_end(&runs), &error);
  etf_printer *out = etf_output_open(arguments);
  if (json)
    print_json(out, source.trace, &found);
  else
    print_for_people(out, &source, &found);
  etf_output_close();
  bool is_clean = !has_losses(source.trace) && !has_obstacles(&found);
  etf_source_close(&source);
  return is_clean ? ETF_EXIT_OK : ETF_EXIT_FINDING;
}

static const etf_option options[] = {
    {"--format", "FORMAT", "table (default) or json", NULL}, ETF_OUTPUT_OPTION, {0}};

const etf_command etf_check_command = {
    .name = "check",
    .summary = "Is it valid, what was lost, and will the Inspector load it?",
    .operands = "FILE...",
    .details = "Exits with 1 if something was lost, the recording stopped inside a span, or the "
               "Inspector would\n"
               "fail on its events; with 2 if the file is not valid.",
    .examples = "  etfast check model.etdp\n"
                "  etfast check model.etdp --pte model.pte --format json\n",
    .options = {options, etf_model_options},
    .min_operands = 1,
    .run = run};
