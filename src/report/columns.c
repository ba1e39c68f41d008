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
    ROW(kind_name, "kind", NULL, ETF_WORD,
        .meaning = "What the row stands for. See the kinds below."),
    ROW(parent_title, "parent", NULL, ETF_TEXT,
        .meaning = "The `operator` of the row that this one lies within."),
    ROW(chain, "chain", NULL, ETF_INDEX),
    ROW(instruction, "instruction", "instr", ETF_INDEX),
    ROW(calls, "calls", "calls", ETF_COUNT,
        .meaning = "Its calls in all runs with detail. For a module, these are the calls of its "
                   "`forward`."),
    ROW(calls_per_run, "calls_per_run", "calls/run", ETF_NUMBER,
        .meaning = "Its calls in one run."),
    ROW(total_us, "total_us", NULL, ETF_DURATION, .meaning = "Its time in all runs with detail."),
    ROW(self_us, "self_us", NULL, ETF_DURATION, .meaning = "That time without the rows within it."),
    ROW(per_run_us, "per_run_us", "time/run", ETF_DURATION,
        .meaning = "Its time in a typical run, as in the table."),
    ROW(share_percent, "share_percent", "share", ETF_PERCENT,
        .meaning = "Its share of a typical run."),
    ROW(call_us.mean, "mean_us", NULL, ETF_DURATION,
        .meaning = "The mean time of a call. For a module, a call's time is its time in a run, "
                   "divided by its calls in that run."),
    ROW(call_us.min, "min_us", NULL, ETF_DURATION, .meaning = "The shortest call."),
    ROW(call_us.p10, "p10_us", NULL, ETF_DURATION, .meaning = "The 10th percentile of the calls."),
    ROW(call_us.p50, "p50_us", "p50", ETF_DURATION, .meaning = "The median call."),
    ROW(call_us.p90, "p90_us", "p90", ETF_DURATION, .meaning = "The 90th percentile of the calls."),
    ROW(call_us.p99, "p99_us", NULL, ETF_DURATION, .meaning = "The 99th percentile of the calls."),
    ROW(call_us.max, "max_us", NULL, ETF_DURATION, .meaning = "The longest call."),
    ROW(amounts.total, "foreign_ticks", "total, in its unit", ETF_NUMBER,
        .meaning = "For an event in a delegate's own clock, the total in its `unit`."),
    ROW(backend, "backend", NULL, ETF_TEXT, .meaning = "The backend of a delegate call."),
    ROW(shapes, "shapes", "tensors", ETF_TEXT,
        .meaning =
            "The dtypes and shapes of its tensors. `<=` marks the bound of a dynamic shape."),
    ROW(stall_us, "stall_us", NULL, ETF_DURATION,
        .meaning = "The time that stalled runs lost in it."),
    GROUP(ROW),
    ROW(layer.module, "module", "module", ETF_TEXT),
    ROW(layer.type, "module_type", "type", ETF_TEXT, .compose = compose_type),
    ROW(layer.source, "source", NULL, ETF_TEXT),
    ROW(depth, "depth", NULL, ETF_INDEX, .meaning = "A module's level in the tree, from 1."),
    ROW(foreign.unit, "unit", NULL, ETF_WORD,
        .meaning = "The unit of a delegate's own clock, such as `ns` or `cycles`."),
    ROW(amounts.per_run, "foreign_per_run", "per run", ETF_NUMBER, .compose = compose_per_run,
        .meaning = "The amount in one run, in that unit."),
    ROW(amounts.call.p50, "foreign_p50", "p50/call", ETF_NUMBER, .compose = compose_p50,
        .meaning = "The median call, in that unit."),
    ROW(amounts.call.p90, "foreign_p90", "p90/call", ETF_NUMBER, .compose = compose_p90,
        .meaning = "The 90th percentile of the calls, in that unit."),
    ROW(amounts.call.p99, "foreign_p99", NULL, ETF_NUMBER,
        .meaning = "The 99th percentile of the calls, in that unit."),
    ROW(foreign.is_total, "is_total", NULL, ETF_FLAG,
        .meaning = "Whether it is a backend's total, which includes other rows."),
    ROW(foreign.is_estimate, "is_estimate", NULL, ETF_FLAG,
        .meaning = "Whether the backend estimated it and did not measure it."),
    ROW(foreign.compute_unit, "compute_unit", "runs on", ETF_TEXT,
        .meaning = "Where Core ML ran it."),
    ROW(growth.early_us, "early_position_us", "early", ETF_DURATION,
        .meaning = "For a language model, its median time in the first quarter of the positions."),
    ROW(growth.late_us, "late_position_us", "late", ETF_DURATION,
        .meaning = "The same in the last quarter."),
    ROW(growth.is_clear, "grows_with_position", NULL, ETF_FLAG,
        .meaning = "Whether it grew 10% more than the median row, by at least 1% of a run, and "
                   "beyond the noise."),
    ROW(speedup, "speedup", NULL, ETF_NUMBER,
        .meaning = "Its speed-up against the first count of threads."),
    ROW(work.flops, "flops", "flops", ETF_LARGE_COUNT,
        .meaning = "The floating-point or integer operations of a call. For a module, type or "
                   "source line, those of a run."),
    ROW(work.bytes, "bytes", "bytes", ETF_MEAN_SIZE,
        .meaning = "The bytes that a call must read and write. For a module, type or source line, "
                   "those of a run."),
    ROW(work.gflop_per_s, "gflop_per_s", "GFLOP/s", ETF_RATE,
        .meaning = "Its flops divided by its time in a typical run, in GFLOP/s."),
    ROW(work.gb_per_s, "gb_per_s", "GB/s", ETF_RATE,
        .meaning = "Its bytes divided by that time, in GB/s."),
    ROW(work.flops_per_byte, "flops_per_byte", "flops/B", ETF_RATE,
        .meaning = "Its arithmetic intensity. Where that is low, memory limits it."),
    ROW(work.bound, "bound", "bound", ETF_WORD,
        .meaning = "`compute` or `memory`, whichever peak it comes nearer to."),
    ROW(work.peak_percent, "peak_percent", "peak", ETF_PERCENT, .compose = compose_peak,
        .meaning = "Its share of that peak."),
    ROW(work.peak_source, "peak_source", NULL, ETF_WORD,
        .meaning = "Where that peak comes from: `measured`, `given` or `run`."),
    ROW(group.model, "model", NULL, ETF_TEXT),
    ROW(self_per_run_us, "self_per_run_us", "its own", ETF_DURATION,
        .meaning = "Its time in a typical run, without the rows within it."),
    ROW(work.flops_per_run, "flops_per_run", "flops/run", ETF_LARGE_COUNT,
        .meaning = "Its flops in one run."),
    ROW(work.bytes_per_run, "bytes_per_run", "bytes/run", ETF_MEAN_SIZE,
        .meaning = "Its bytes in one run."),
    ROW(layer.origin, "origin", NULL, ETF_TEXT)};
const etf_columns etf_row_columns = ETF_COLUMNS(rows);

const etf_shown etf_rows_by_operator[] = {{"operator"},
                                          {"calls_per_run", .is_optional = true},
                                          {"gflop_per_s", .is_optional = true},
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
const etf_shown etf_rows_by_module[] = {{"operator", "module"},
                                        {"module_type", .is_optional = true},
                                        {"gflop_per_s", .is_optional = true},
                                        {"self_per_run_us"},
                                        TIME_AND_SHARE,
                                        {0}};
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
                                      {"calls_per_run", .is_optional = true},
                                      {"foreign_per_run"},
                                      {"foreign_p50", .is_optional = true},
                                      {"foreign_p90", .is_optional = true},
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
    RUN(has_detail, "detailed", NULL, ETF_FLAG,
        .meaning = "Whether the run's operators were timed."),
    RUN(latency_us, "latency_us", "latency", ETF_DURATION,
        .meaning = "The time that the run took."),
    RUN(kernels_us, "kernels_us", "kernels", ETF_DURATION, .meaning = "Its time in CPU kernels."),
    RUN(delegates_us, "delegates_us", "delegates", ETF_DURATION,
        .meaning = "Its time in delegates."),
    RUN(framework_us, "framework_us", "framework", ETF_DURATION,
        .meaning = "The rest of its time."),
    RUN(spans, "spans", "spans", ETF_COUNT, .meaning = "How many spans it recorded."),
    RUN(is_stalled, "stalled", NULL, ETF_FLAG,
        .meaning = "Whether it took far longer than the other runs of its group."),
    GROUP(RUN),
    RUN(position, "position", "position", ETF_INDEX,
        .meaning = "For a language model, the position of its first token."),
    RUN(usage[ETF_MINOR_FAULTS], "minor_faults", NULL, ETF_COUNT,
        .meaning = "The process's page faults that read no file."),
    RUN(usage[ETF_MAJOR_FAULTS], "major_faults", NULL, ETF_COUNT,
        .meaning = "The process's page faults that read a file."),
    RUN(usage[ETF_VOLUNTARY_SWITCHES], "voluntary_switches", NULL, ETF_COUNT,
        .meaning = "How often the process slept or waited."),
    RUN(usage[ETF_INVOLUNTARY_SWITCHES], "involuntary_switches", NULL, ETF_COUNT,
        .meaning = "How often another task took its core."),
    RUN(core, "core", NULL, ETF_COUNT, .meaning = "The CPU core that it ended on."),
    RUN(clock_mhz, "clock_mhz", NULL, ETF_NUMBER, .meaning = "That core's clock speed."),
    RUN(temperature_c, "temperature_c", NULL, ETF_NUMBER,
        .meaning = "The CPU's temperature in degrees Celsius."),
    RUN(stall_cause, "stall_cause", "stall's likely cause", ETF_WORD,
        .meaning = "The likely cause of a stall: `disk`, `page_faults`, `preempted`, `waited` or "
                   "`unseen`."),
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
    ETF_COLUMN(etf_load_row, self_us, "self_us", NULL, ETF_DURATION,
               .meaning = "The event's time, without the events within it.")};
const etf_columns etf_load_columns = ETF_COLUMNS(loads);

static const etf_column clusters[] = {ETF_COLUMN(etf_cluster, runs, "runs", NULL, ETF_UNSIGNED,
                                                 .meaning = "The runs in the cluster."),
                                      ETF_COLUMN(etf_cluster, p50_us, "latency_p50_us", NULL,
                                                 ETF_DURATION, .meaning = "Their median latency.")};
const etf_columns etf_cluster_columns = ETF_COLUMNS(clusters);

#define LLM(...) ETF_COLUMN(etf_llm, __VA_ARGS__)
static const etf_column llms[] = {
    LLM(group.label, "label", NULL, ETF_TEXT),
    GROUP(LLM),
    LLM(group.model, "model", NULL, ETF_TEXT),
    LLM(generations, "generations", NULL, ETF_COUNT, .meaning = "How many prompts were answered."),
    LLM(prompt_tokens, "prompt_tokens", NULL, ETF_NUMBER,
        .meaning = "The median length of a prompt."),
    LLM(decode_steps, "decode_steps", NULL, ETF_NUMBER,
        .meaning = "The median number of decoding runs. The prompt gives the first new token, so "
                   "this is one less than the new tokens."),
    LLM(first_token_us, "time_to_first_token_us", NULL, ETF_DURATION,
        .meaning = "The median time that a prompt took."),
    LLM(prefill_tokens_per_s, "prefill_tokens_per_s", NULL, ETF_NUMBER,
        .meaning = "The median rate at which a prompt was read."),
    LLM(decode_tokens_per_s, "decode_tokens_per_s", NULL, ETF_NUMBER,
        .meaning = "The rate of new tokens, from the mean of all decoding runs."),
    LLM(prefill_is_traced, "prefill_includes_tracer", NULL, ETF_FLAG,
        .meaning = "Whether the prefill figures include the tracer's cost."),
    LLM(decode_is_traced, "decode_includes_tracer", NULL, ETF_FLAG,
        .meaning = "Whether the decoding figures include it."),
    LLM(early_position, "early_position", NULL, ETF_NUMBER,
        .meaning = "The median of the first quarter of the positions. This and the next three are "
                   "null with fewer than 8 positions."),
    LLM(late_position, "late_position", NULL, ETF_NUMBER,
        .meaning = "The median of the last quarter."),
    LLM(early_us, "early_position_us", NULL, ETF_DURATION,
        .meaning = "The median time for a token in the first quarter."),
    LLM(late_us, "late_position_us", NULL, ETF_DURATION,
        .meaning = "The median time for a token in the last quarter.")};
const etf_columns etf_llm_columns = ETF_COLUMNS(llms);

#define ALLOCATOR(...) ETF_COLUMN(etf_allocator_row, __VA_ARGS__)
static const etf_column allocators[] = {
    ALLOCATOR(name, "name", "allocator", ETF_TEXT),
    ALLOCATOR(count, "count", "allocations", ETF_COUNT, .meaning = "How many allocations it made."),
    ALLOCATOR(total_bytes, "total_bytes", "bytes in all", ETF_UNSIGNED,
              .meaning = "The sum of their sizes, which is not a peak.")};
const etf_columns etf_allocator_columns = ETF_COLUMNS(allocators);

#define SUMMARY(field, key, ...) ETF_COLUMN(etf_summary, field, key, NULL, __VA_ARGS__)
static const etf_column summaries[] = {
    SUMMARY(group.label, "label", ETF_TEXT),
    SUMMARY(runs, "runs", ETF_COUNT, .meaning = "All runs of the group."),
    SUMMARY(detailed_runs, "detailed_runs", ETF_COUNT,
            .meaning = "The runs whose operators were timed."),
    SUMMARY(latency.runs, "latency_runs", ETF_COUNT,
            .meaning = "The runs that the latency comes from. Those are the runs without detail, "
                       "if there are any."),
    SUMMARY(load_us, "load_us", ETF_DURATION, .meaning = "The time that loading took."),
    SUMMARY(latency.first_run_us, "first_run_us", ETF_DURATION,
            .meaning = "The latency of the first recorded run."),
    SUMMARY(latency.us.p50, "latency_p50_us", ETF_DURATION, .meaning = "The median latency."),
    SUMMARY(latency.us.p90, "latency_p90_us", ETF_DURATION,
            .meaning = "The 90th percentile of the latency."),
    SUMMARY(latency.us.p99, "latency_p99_us", ETF_DURATION,
            .meaning = "The 99th percentile of the latency."),
    SUMMARY(latency.us.mean, "latency_mean_us", ETF_DURATION, .meaning = "The mean latency."),
    SUMMARY(latency.us.min, "latency_min_us", ETF_DURATION, .meaning = "The lowest latency."),
    SUMMARY(latency.us.max, "latency_max_us", ETF_DURATION, .meaning = "The highest latency."),
    SUMMARY(typical.kernels_percent, "kernels_percent", ETF_PERCENT,
            .meaning = "The share of a typical run in CPU kernels."),
    SUMMARY(typical.delegates_percent, "delegates_percent", ETF_PERCENT,
            .meaning = "The share in delegates."),
    SUMMARY(typical.framework_percent, "framework_tax_percent", ETF_PERCENT,
            .meaning = "The share in neither, which is the runtime's own."),
    SUMMARY(tracer.ns_per_span, "tracer_cost_ns_per_span", ETF_NUMBER,
            .meaning = "What the tracer adds for each span."),
    SUMMARY(tracer.percent, "tracer_cost_percent", ETF_PERCENT,
            .meaning = "The tracer's share of a run with detail."),
    SUMMARY(tracer.is_clear, "tracer_cost_significant", ETF_FLAG,
            .meaning = "Whether that cost stands out from the noise."),
    SUMMARY(tracer.tax_low_percent, "framework_tax_estimate_low_percent", ETF_PERCENT,
            .meaning =
                "The framework tax if none of the tracer's cost lies inside the operators' spans."),
    SUMMARY(tracer.tax_high_percent, "framework_tax_estimate_high_percent", ETF_PERCENT,
            .meaning = "The framework tax if all of it does."),
    SUMMARY(hidden_rows, "hidden_rows", ETF_COUNT, .meaning = "How many rows `--top` left out."),
    SUMMARY(group.number, "group", ETF_INDEX),
    SUMMARY(title, "title", ETF_TEXT, .meaning = "The group's name in a table."),
    SUMMARY(group.model, "model", ETF_TEXT),
    SUMMARY(group.method, "method", ETF_TEXT),
    SUMMARY(
        identity.method_number, "method_number", ETF_INDEX,
        .meaning =
            "A number for the method, if the dump tells methods apart only by their instructions."),
    SUMMARY(identity.candidates, "method_candidates", ETF_TEXT,
            .meaning = "The methods that fit the runs, if several do."),
    SUMMARY(identity.is_unplaced, "has_unplaced_runs", ETF_FLAG,
            .meaning = "Whether nothing tells which method these runs are of."),
    SUMMARY(group.shapes, "input_shapes", ETF_LITERAL),
    SUMMARY(identity.pooled_shapes, "pooled_shapes", ETF_COUNT,
            .meaning = "How many rare input shapes were merged into this group."),
    SUMMARY(identity.is_after_warm_up, "after_warm_up", ETF_FLAG,
            .meaning = "Whether warm-up runs came before the first recorded one."),
    SUMMARY(stalls.runs, "stalled_runs", ETF_COUNT, .meaning = "How many runs stalled."),
    SUMMARY(runs_with_tensors, "runs_with_tensors", ETF_COUNT,
            .meaning = "How many runs logged tensors, which slows them."),
    SUMMARY(typical.runs, "typical_runs", ETF_COUNT,
            .meaning = "The runs with detail that were neither cold nor stalled."),
    SUMMARY(typical.us, "typical_us", ETF_DURATION,
            .meaning = "Their mean latency, which the table adds up to."),
    SUMMARY(latency.is_untraced, "latency_untraced", ETF_FLAG,
            .meaning = "Whether the latency comes from runs that had no tracer at all."),
    SUMMARY(latency.includes_tracer, "latency_includes_tracer", ETF_FLAG,
            .meaning = "Whether the latency includes the tracer's cost."),
    SUMMARY(typical.includes_tracer, "split_includes_tracer", ETF_FLAG,
            .meaning = "Whether the three shares above include it."),
    SUMMARY(latency.estimate_us, "latency_estimate_us", ETF_DURATION,
            .meaning = "The latency without XNNPACK's own profiling, if it includes that."),
    SUMMARY(typical.xnnpack.bookkeeping_us, "delegate_bookkeeping_us", ETF_DURATION,
            .meaning = "The time that XNNPACK's own profiling takes in a typical run."),
    SUMMARY(typical.xnnpack.rounding_us, "delegate_rounding_us", ETF_DURATION,
            .meaning = "The most that XNNPACK can have lost by rounding its times down."),
    SUMMARY(typical.xnnpack.rest_us, "delegate_rest_us", ETF_DURATION,
            .meaning = "The rest of XNNPACK's time outside its events."),
    SUMMARY(typical.unplaced_us, "delegate_unplaced_us", ETF_DURATION,
            .meaning =
                "The time of XNNPACK's events that could not be matched with a node of its graph."),
    SUMMARY(hidden_foreign_rows, "hidden_foreign_rows", ETF_COUNT,
            .meaning = "How many rows of `foreign_clock` were left out."),
    SUMMARY(stalls.usual[ETF_MINOR_FAULTS], "minor_faults_per_run", ETF_NUMBER,
            .meaning = "The mean of `minor_faults` over the runs that did not stall."),
    SUMMARY(stalls.usual[ETF_MAJOR_FAULTS], "major_faults_per_run", ETF_NUMBER,
            .meaning = "The same for `major_faults`."),
    SUMMARY(stalls.usual[ETF_VOLUNTARY_SWITCHES], "voluntary_switches_per_run", ETF_NUMBER,
            .meaning = "The same for `voluntary_switches`."),
    SUMMARY(stalls.usual[ETF_INVOLUNTARY_SWITCHES], "involuntary_switches_per_run", ETF_NUMBER,
            .meaning = "The same for `involuntary_switches`."),
    SUMMARY(scaling.threads, "threads", ETF_COUNT,
            .meaning = "The group's count of threads, if several counts were run."),
    SUMMARY(scaling.round_spread_percent, "round_spread_percent", ETF_NUMBER,
            .meaning = "How far apart the rounds on that count lie."),
    SUMMARY(scaling.speedup, "speedup", ETF_NUMBER,
            .meaning = "The speed-up against the first count of threads."),
    SUMMARY(slowest.name, "slowest_layer", ETF_TEXT,
            .meaning = "The module with the most time of its own. It needs an ETRecord."),
    SUMMARY(slowest.us, "slowest_layer_us", ETF_DURATION, .meaning = "That time in a typical run."),
    SUMMARY(slowest.percent, "slowest_layer_percent", ETF_PERCENT,
            .meaning = "Its share of a typical run."),
    SUMMARY(slowest_operator.name, "slowest_operator", ETF_TEXT,
            .meaning =
                "In a report by operator, the one with the most time, also inside delegates."),
    SUMMARY(slowest_operator.us, "slowest_operator_us", ETF_DURATION,
            .meaning = "That time in a typical run."),
    SUMMARY(slowest_operator.percent, "slowest_operator_percent", ETF_PERCENT,
            .meaning = "Its share of a typical run."),
    SUMMARY(peak_gflop_per_s, "peak_gflop_per_s", ETF_RATE,
            .meaning = "The machine's peak rate of arithmetic."),
    SUMMARY(peak_gb_per_s, "peak_gb_per_s", ETF_RATE,
            .meaning = "The machine's peak memory bandwidth.")};
const etf_columns etf_summary_columns = ETF_COLUMNS(summaries);

const etf_shown etf_groups_shown[] = {{"title", "group"},
                                      {"runs", "runs"},
                                      {"latency_p50_us", "p50"},
                                      {"latency_p90_us", "p90", .is_optional = true},
                                      {"slowest_layer", "slowest layer", .is_optional = true},
                                      {"slowest_operator", "slowest operator", .is_optional = true},
                                      {0}};

etf_table etf_take_group_rows(const etf_rows *all, size_t group, size_t *next) {
  const size_t first = *next;
  while (*next < all->count && all->items[*next].label_index == group)
    ++*next;
  return (etf_table){etf_row_columns, *next > first ? all->items + first : NULL, sizeof *all->items,
                     *next - first};
}
