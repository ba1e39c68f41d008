// CSV, JSON and Python have every column, in this order.
#include "report/columns.h"

#include "report/report.h"

#include "os/files.h"

static etf_text after_last_dot(etf_text text) {
  return text.data && strrchr(text.data, '.') ? etf_text_of(strrchr(text.data, '.') + 1) : text;
}

void etf_compose_title(etf_printer *out, const etf_row *row) {
  etf_text title = row->title.size_bytes ? row->title : etf_text_of("(unnamed)");
  if (row->kind == ETF_ROW_SOURCE)
    title = etf_text_of(etf_path_name(title.data));
  etf_print_bytes(out, title.data, title.size_bytes);
  if (row->backend.data)
    etf_print(out, " (delegate)");
  else if (row->kind == ETF_ROW_OPERATOR && etf_text_same(row->title, row->name))
    etf_print(out, " (no kernel span)");
  if (row->foreign.is_estimate)
    etf_print(out, " (estimated)");
}

static void compose_indented(etf_printer *out, const void *data) {
  const etf_row *row = data;
  if (row->kind == ETF_ROW_MODULE) {
    etf_printf(out, "%*s", 2 * (int)(row->depth - 1), "");
    etf_print_bytes(out, row->title.data, row->title.size_bytes);
    return;
  }
  etf_print(out, row->parent == ETF_NONE ? "" : "  ");
  etf_compose_title(out, row);
}

static void compose_type(etf_printer *out, const void *data) {
  const etf_text name = after_last_dot(((const etf_row *)data)->layer.type);
  if (name.size_bytes)
    etf_print_bytes(out, name.data, name.size_bytes);
}

void etf_compose_amount(etf_printer *out, double amount, const etf_foreign_event *of) {
  if (isnan(amount))
    return;
  if (!isnan(of->us_per_unit)) {
    etf_print(out, ETF_TIME(amount * of->us_per_unit));
    return;
  }
  if (fabs(amount) < 1e15 && (fabs(amount) >= 100 || amount == rint(amount)))
    etf_printf(out, "%s%s", amount < 0 ? "-" : "", ETF_GROUPED(rint(fabs(amount))));
  else
    etf_printf(out, "%.3g", amount);
  if (of->unit && strcmp(of->unit, "count") != 0)
    etf_printf(out, " %s", of->unit);
}

#define COMPOSE_AMOUNT(name, field)                                                                \
  static void name(etf_printer *out, const void *row) {                                            \
    etf_compose_amount(out, ((const etf_row *)row)->field, &((const etf_row *)row)->foreign);      \
  }
COMPOSE_AMOUNT(compose_per_run, amounts.per_run)
COMPOSE_AMOUNT(compose_p50, amounts.call.p50)
COMPOSE_AMOUNT(compose_p90, amounts.call.p90)

static void compose_peak(etf_printer *out, const void *data) {
  const etf_row *row = data;
  if (row->work.peak_source)
    etf_printf(out, "%s%.0f%%", strcmp(row->work.peak_source, "run") == 0 ? "~" : "",
               row->work.peak_percent);
}

#define GROUP(COLUMN)                                                                              \
  COLUMN(group.number, "group", NULL, ETF_INDEX), COLUMN(group.method, "method", NULL, ETF_TEXT),  \
      COLUMN(group.shapes, "input_shapes", NULL, ETF_LITERAL)

#define ROW(...) ETF_COLUMN(etf_row, __VA_ARGS__)
static const etf_column rows[] = {
    ROW(group.label, "label", NULL, ETF_TEXT),
    ROW(name, "name", NULL, ETF_TEXT),
    ROW(title, "operator", "operator", ETF_TEXT, .compose = compose_indented),
    ROW(kind_name, "kind", NULL, ETF_WORD),
    ROW(parent_title, "parent", NULL, ETF_TEXT),
    ROW(chain, "chain", NULL, ETF_INDEX),
    ROW(instruction, "instruction", "instr", ETF_INDEX),
    ROW(calls, "calls", "calls", ETF_COUNT),
    ROW(calls_per_run, "calls_per_run", "calls/run", ETF_NUMBER),
    ROW(total_us, "total_us", NULL, ETF_DURATION),
    ROW(self_us, "self_us", NULL, ETF_DURATION),
    ROW(per_run_us, "per_run_us", "time/run", ETF_DURATION),
    ROW(share_percent, "share_percent", "share", ETF_PERCENT),
    ROW(call_us.mean, "mean_us", NULL, ETF_DURATION),
    ROW(call_us.min, "min_us", NULL, ETF_DURATION),
    ROW(call_us.p10, "p10_us", NULL, ETF_DURATION),
    ROW(call_us.p50, "p50_us", "p50", ETF_DURATION),
    ROW(call_us.p90, "p90_us", "p90", ETF_DURATION),
    ROW(call_us.p99, "p99_us", NULL, ETF_DURATION),
    ROW(call_us.max, "max_us", NULL, ETF_DURATION),
    ROW(amounts.total, "foreign_ticks", "total, in its unit", ETF_NUMBER),
    ROW(backend, "backend", NULL, ETF_TEXT),
    ROW(shapes, "shapes", "tensors", ETF_TEXT),
    ROW(stall_us, "stall_us", NULL, ETF_DURATION),
    GROUP(ROW),
    ROW(layer.module, "module", "module", ETF_TEXT),
    ROW(layer.type, "module_type", "type", ETF_TEXT, .compose = compose_type),
    ROW(layer.source, "source", NULL, ETF_TEXT),
    ROW(depth, "depth", NULL, ETF_INDEX),
    ROW(foreign.unit, "unit", NULL, ETF_WORD),
    ROW(amounts.per_run, "foreign_per_run", "a run", ETF_NUMBER, .compose = compose_per_run),
    ROW(amounts.call.p50, "foreign_p50", "p50/call", ETF_NUMBER, .compose = compose_p50),
    ROW(amounts.call.p90, "foreign_p90", "p90/call", ETF_NUMBER, .compose = compose_p90),
    ROW(amounts.call.p99, "foreign_p99", NULL, ETF_NUMBER),
    ROW(foreign.is_total, "is_total", NULL, ETF_FLAG),
    ROW(foreign.is_estimate, "is_estimate", NULL, ETF_FLAG),
    ROW(foreign.compute_unit, "compute_unit", "runs on", ETF_TEXT),
    ROW(growth.early_us, "early_position_us", "early", ETF_DURATION),
    ROW(growth.late_us, "late_position_us", "late", ETF_DURATION),
    ROW(growth.is_clear, "grows_with_position", NULL, ETF_FLAG),
    ROW(speedup, "speedup", NULL, ETF_NUMBER),
    ROW(work.flops, "flops", "flops", ETF_LARGE_COUNT),
    ROW(work.bytes, "bytes", "bytes", ETF_MEAN_SIZE),
    ROW(work.gflop_per_s, "gflop_per_s", "GFLOP/s", ETF_RATE),
    ROW(work.gb_per_s, "gb_per_s", "GB/s", ETF_RATE),
    ROW(work.flops_per_byte, "flops_per_byte", "flops/B", ETF_RATE),
    ROW(work.bound, "bound", "bound", ETF_WORD),
    ROW(work.peak_percent, "peak_percent", "peak", ETF_PERCENT, .compose = compose_peak),
    ROW(work.peak_source, "peak_source", NULL, ETF_WORD),
    ROW(group.model, "model", NULL, ETF_TEXT),
    ROW(self_per_run_us, "self_per_run_us", "its own", ETF_DURATION),
    ROW(work.flops_per_run, "flops_per_run", "flops/run", ETF_LARGE_COUNT),
    ROW(work.bytes_per_run, "bytes_per_run", "bytes/run", ETF_MEAN_SIZE),
    ROW(layer.origin, "origin", NULL, ETF_TEXT)};
const etf_columns etf_row_columns = ETF_COLUMNS(rows);

const etf_shown etf_rows_by_operator[] = {{"operator"},
                                          {"calls_per_run"},
                                          {"gflop_per_s"},
                                          {"per_run_us"},
                                          {"share_percent"},
                                          {"share_percent", "", .as_bar = true},
                                          {0}};

const etf_shown etf_rows_by_instruction[] = {{"instruction"},   {"operator"}, {"module"},
                                             {"calls"},         {"p50_us"},   {"p90_us"},
                                             {"share_percent"}, {"shapes"},   {0}};
#define TIME_AND_SHARE                                                                             \
  {"per_run_us"}, {"share_percent"}, {                                                             \
    "share_percent", "", .as_bar = true                                                            \
  }
const etf_shown etf_rows_by_module[] = {{"operator", "module"}, {"module_type"}, {"gflop_per_s"},
                                        {"self_per_run_us"},    TIME_AND_SHARE,  {0}};
const etf_shown etf_rows_by_source[] = {
    {"operator", "source"}, {"calls_per_run"}, TIME_AND_SHARE, {0}};
const etf_shown etf_rows_by_type[] = {{"operator", "type"}, {"calls_per_run"}, TIME_AND_SHARE, {0}};
#define WORK                                                                                       \
  {"share_percent"}, {"flops_per_run"}, {"bytes_per_run"}, {"gflop_per_s"}, {"gb_per_s"},          \
      {"flops_per_byte"}, {"bound"}, {"peak_percent"}
const etf_shown etf_work_by_operator[] = {{"operator"}, WORK, {0}};
const etf_shown etf_work_by_instruction[] = {{"instruction"}, {"operator"}, {"module"}, WORK, {0}};
const etf_shown etf_work_by_layer[] = {{"operator", "layer"}, WORK, {0}};
const etf_shown etf_growing_rows[] = {{"instruction"},
                                      {"operator", "grows with position"},
                                      {"early_position_us"},
                                      {"late_position_us"},
                                      {0}};
const etf_shown etf_foreign_rows[] = {{"instruction"},
                                      {"operator", "in a delegate's own clock"},
                                      {"compute_unit"},
                                      {"calls_per_run"},
                                      {"foreign_per_run"},
                                      {"foreign_p50"},
                                      {"foreign_p90"},
                                      {"share_percent"},
                                      {0}};
const etf_shown etf_foreign_totals[] = {
    {"instruction"},     {"operator", "its totals, which overlap"},
    {"foreign_per_run"}, {"foreign_p50"},
    {"foreign_p90"},     {0}};
const etf_shown etf_modules_on_page[] = {{"operator", "module"},
                                         {"module_type"},
                                         {"gflop_per_s"},
                                         {"self_per_run_us"},
                                         {"per_run_us"},
                                         {"share_percent", .as_bar = true},
                                         {0}};
const etf_shown etf_sources_on_page[] = {{"operator", "source line"},
                                         {"calls_per_run"},
                                         {"per_run_us"},
                                         {"share_percent", .as_bar = true},
                                         {0}};
const etf_shown etf_instructions_on_page[] = {{"operator"},
                                              {"instruction"},
                                              {"module"},
                                              {"gflop_per_s"},
                                              {"per_run_us"},
                                              {"share_percent", .as_bar = true},
                                              {0}};
const etf_shown etf_rows_on_page[] = {{"operator"},
                                      {"calls_per_run"},
                                      {"p50_us", "p50/call"},
                                      {"max_us", "max/call"},
                                      {"per_run_us"},
                                      {"share_percent", .as_bar = true},
                                      {0}};

const etf_shown etf_foreign_rows_on_page[] = {{"operator", "event"},
                                              {"instruction"},
                                              {"calls_per_run"},
                                              {"foreign_per_run"},
                                              {"unit", "unit"},
                                              {"compute_unit"},
                                              {"share_percent", .as_bar = true},
                                              {0}};

#define RUN(...) ETF_COLUMN(etf_run_row, __VA_ARGS__)
static const etf_column runs[] = {
    RUN(run, "run", "run", ETF_INDEX),
    RUN(group.label, "label", "label", ETF_TEXT),
    RUN(thread, "thread", "thread", ETF_TEXT),
    RUN(has_detail, "detailed", NULL, ETF_FLAG),
    RUN(latency_us, "latency_us", "latency", ETF_DURATION),
    RUN(kernels_us, "kernels_us", "kernels", ETF_DURATION),
    RUN(delegates_us, "delegates_us", "delegates", ETF_DURATION),
    RUN(framework_us, "framework_us", "framework", ETF_DURATION),
    RUN(spans, "spans", "spans", ETF_COUNT),
    RUN(is_stalled, "stalled", NULL, ETF_FLAG),
    GROUP(RUN),
    RUN(position, "position", "position", ETF_INDEX),
    RUN(usage[ETF_MINOR_FAULTS], "minor_faults", NULL, ETF_COUNT),
    RUN(usage[ETF_MAJOR_FAULTS], "major_faults", NULL, ETF_COUNT),
    RUN(usage[ETF_VOLUNTARY_SWITCHES], "voluntary_switches", NULL, ETF_COUNT),
    RUN(usage[ETF_INVOLUNTARY_SWITCHES], "involuntary_switches", NULL, ETF_COUNT),
    RUN(core, "core", NULL, ETF_COUNT),
    RUN(clock_mhz, "clock_mhz", NULL, ETF_NUMBER),
    RUN(temperature_c, "temperature_c", NULL, ETF_NUMBER),
    RUN(stall_cause, "stall_cause", "stall's likely cause", ETF_WORD),
    RUN(group.model, "model", "model", ETF_TEXT)};
const etf_columns etf_run_columns = ETF_COLUMNS(runs);

const etf_shown etf_runs_shown[] = {{"run"},
                                    {"label"},
                                    {"model"},
                                    {"method", "method"},
                                    {"input_shapes", "inputs"},
                                    {"position"},
                                    {"thread"},
                                    {"latency_us"},
                                    {"kernels_us"},
                                    {"delegates_us"},
                                    {"framework_us"},
                                    {"spans"},
                                    {"stall_cause"},
                                    {0}};

static const etf_column loads[] = {
    ETF_COLUMN(etf_load_row, name, "name", NULL, ETF_TEXT),
    ETF_COLUMN(etf_load_row, self_us, "self_us", NULL, ETF_DURATION)};
const etf_columns etf_load_columns = ETF_COLUMNS(loads);

static const etf_column clusters[] = {
    ETF_COLUMN(etf_cluster, runs, "runs", NULL, ETF_UNSIGNED),
    ETF_COLUMN(etf_cluster, p50_us, "latency_p50_us", NULL, ETF_DURATION)};
const etf_columns etf_cluster_columns = ETF_COLUMNS(clusters);

#define LLM(...) ETF_COLUMN(etf_llm, __VA_ARGS__)
static const etf_column llms[] = {
    LLM(group.label, "label", NULL, ETF_TEXT),
    GROUP(LLM),
    LLM(group.model, "model", NULL, ETF_TEXT),
    LLM(generations, "generations", NULL, ETF_COUNT),
    LLM(prompt_tokens, "prompt_tokens", NULL, ETF_NUMBER),
    LLM(decode_steps, "decode_steps", NULL, ETF_NUMBER),
    LLM(first_token_us, "time_to_first_token_us", NULL, ETF_DURATION),
    LLM(prefill_tokens_per_s, "prefill_tokens_per_s", NULL, ETF_NUMBER),
    LLM(decode_tokens_per_s, "decode_tokens_per_s", NULL, ETF_NUMBER),
    LLM(prefill_is_traced, "prefill_includes_tracer", NULL, ETF_FLAG),
    LLM(decode_is_traced, "decode_includes_tracer", NULL, ETF_FLAG),
    LLM(early_position, "early_position", NULL, ETF_NUMBER),
    LLM(late_position, "late_position", NULL, ETF_NUMBER),
    LLM(early_us, "early_position_us", NULL, ETF_DURATION),
    LLM(late_us, "late_position_us", NULL, ETF_DURATION)};
const etf_columns etf_llm_columns = ETF_COLUMNS(llms);

#define ALLOCATOR(...) ETF_COLUMN(etf_allocator_row, __VA_ARGS__)
static const etf_column allocators[] = {
    ALLOCATOR(name, "name", "allocator", ETF_TEXT),
    ALLOCATOR(count, "count", "allocations", ETF_COUNT),
    ALLOCATOR(total_bytes, "total_bytes", "bytes in all", ETF_UNSIGNED)};
const etf_columns etf_allocator_columns = ETF_COLUMNS(allocators);

#define SUMMARY(field, key, type) ETF_COLUMN(etf_summary, field, key, NULL, type)
static const etf_column summaries[] = {
    SUMMARY(group.label, "label", ETF_TEXT),
    SUMMARY(runs, "runs", ETF_COUNT),
    SUMMARY(detailed_runs, "detailed_runs", ETF_COUNT),
    SUMMARY(latency.runs, "latency_runs", ETF_COUNT),
    SUMMARY(load_us, "load_us", ETF_DURATION),
    SUMMARY(latency.first_run_us, "first_run_us", ETF_DURATION),
    SUMMARY(latency.us.p50, "latency_p50_us", ETF_DURATION),
    SUMMARY(latency.us.p90, "latency_p90_us", ETF_DURATION),
    SUMMARY(latency.us.p99, "latency_p99_us", ETF_DURATION),
    SUMMARY(latency.us.mean, "latency_mean_us", ETF_DURATION),
    SUMMARY(latency.us.min, "latency_min_us", ETF_DURATION),
    SUMMARY(latency.us.max, "latency_max_us", ETF_DURATION),
    SUMMARY(typical.kernels_percent, "kernels_percent", ETF_PERCENT),
    SUMMARY(typical.delegates_percent, "delegates_percent", ETF_PERCENT),
    SUMMARY(typical.framework_percent, "framework_tax_percent", ETF_PERCENT),
    SUMMARY(tracer.ns_per_span, "tracer_cost_ns_per_span", ETF_NUMBER),
    SUMMARY(tracer.percent, "tracer_cost_percent", ETF_PERCENT),
    SUMMARY(tracer.is_clear, "tracer_cost_significant", ETF_FLAG),
    SUMMARY(tracer.tax_low_percent, "framework_tax_estimate_low_percent", ETF_PERCENT),
    SUMMARY(tracer.tax_high_percent, "framework_tax_estimate_high_percent", ETF_PERCENT),
    SUMMARY(hidden_rows, "hidden_rows", ETF_COUNT),
    SUMMARY(group.number, "group", ETF_INDEX),
    SUMMARY(title, "title", ETF_TEXT),
    SUMMARY(group.model, "model", ETF_TEXT),
    SUMMARY(group.method, "method", ETF_TEXT),
    SUMMARY(identity.method_number, "method_number", ETF_INDEX),
    SUMMARY(identity.candidates, "method_candidates", ETF_TEXT),
    SUMMARY(identity.is_unplaced, "has_unplaced_runs", ETF_FLAG),
    SUMMARY(group.shapes, "input_shapes", ETF_LITERAL),
    SUMMARY(identity.pooled_shapes, "pooled_shapes", ETF_COUNT),
    SUMMARY(identity.is_after_warm_up, "after_warm_up", ETF_FLAG),
    SUMMARY(stalls.runs, "stalled_runs", ETF_COUNT),
    SUMMARY(runs_with_tensors, "runs_with_tensors", ETF_COUNT),
    SUMMARY(typical.runs, "typical_runs", ETF_COUNT),
    SUMMARY(typical.us, "typical_us", ETF_DURATION),
    SUMMARY(latency.is_untraced, "latency_untraced", ETF_FLAG),
    SUMMARY(latency.includes_tracer, "latency_includes_tracer", ETF_FLAG),
    SUMMARY(typical.includes_tracer, "split_includes_tracer", ETF_FLAG),
    SUMMARY(latency.estimate_us, "latency_estimate_us", ETF_DURATION),
    SUMMARY(typical.xnnpack.bookkeeping_us, "delegate_bookkeeping_us", ETF_DURATION),
    SUMMARY(typical.xnnpack.rounding_us, "delegate_rounding_us", ETF_DURATION),
    SUMMARY(typical.xnnpack.rest_us, "delegate_rest_us", ETF_DURATION),
    SUMMARY(typical.unplaced_us, "delegate_unplaced_us", ETF_DURATION),
    SUMMARY(hidden_foreign_rows, "hidden_foreign_rows", ETF_COUNT),
    SUMMARY(stalls.usual[ETF_MINOR_FAULTS], "minor_faults_per_run", ETF_NUMBER),
    SUMMARY(stalls.usual[ETF_MAJOR_FAULTS], "major_faults_per_run", ETF_NUMBER),
    SUMMARY(stalls.usual[ETF_VOLUNTARY_SWITCHES], "voluntary_switches_per_run", ETF_NUMBER),
    SUMMARY(stalls.usual[ETF_INVOLUNTARY_SWITCHES], "involuntary_switches_per_run", ETF_NUMBER),
    SUMMARY(scaling.threads, "threads", ETF_COUNT),
    SUMMARY(scaling.round_spread_percent, "round_spread_percent", ETF_NUMBER),
    SUMMARY(scaling.speedup, "speedup", ETF_NUMBER),
    SUMMARY(slowest.name, "slowest_layer", ETF_TEXT),
    SUMMARY(slowest.us, "slowest_layer_us", ETF_DURATION),
    SUMMARY(slowest.percent, "slowest_layer_percent", ETF_PERCENT),
    SUMMARY(peak_gflop_per_s, "peak_gflop_per_s", ETF_RATE),
    SUMMARY(peak_gb_per_s, "peak_gb_per_s", ETF_RATE)};
const etf_columns etf_summary_columns = ETF_COLUMNS(summaries);

etf_table etf_take_group_rows(const etf_rows *all, size_t group, size_t *next) {
  const size_t first = *next;
  while (*next < all->count && all->items[*next].label_index == group)
    ++*next;
  return (etf_table){etf_row_columns, *next > first ? all->items + first : NULL, sizeof *all->items,
                     *next - first};
}
