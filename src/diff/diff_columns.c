// The diff's columns, and which of them each table shows.
#include "diff/diff.h"

#include "report/columns.h"
#include "runs/places.h"

static void compose_title(etf_printer *out, const void *data) {
  const etf_change *change = data;
  etf_compose_title(out, change->row);
  etf_print(out, change->row->kind == ETF_ROW_INNER ? " (inner)" : "");
}

static void compose_interval(etf_printer *out, const void *data) {
  const etf_change *change = data;
  if (!isnan(change->low_percent))
    etf_printf(out, "%+.1f%% to %+.1f%%", change->low_percent, change->high_percent);
}

#define COMPOSE_AMOUNT(name, field)                                                                \
  static void name(etf_printer *out, const void *row) {                                            \
    etf_compose_amount(out, ((const etf_change *)row)->field,                                      \
                       &((const etf_change *)row)->foreign);                                       \
  }
COMPOSE_AMOUNT(compose_before, before_amount)
COMPOSE_AMOUNT(compose_after, after_amount)

#define CHANGE(...) ETF_COLUMN(etf_change, __VA_ARGS__)
#define GROUP                                                                                      \
  CHANGE(group.number, "group", NULL, ETF_INDEX), CHANGE(group_title, "title", "runs", ETF_TEXT),  \
      CHANGE(group.method, "method", NULL, ETF_TEXT),                                              \
      CHANGE(group.shapes, "input_shapes", NULL, ETF_LITERAL)

static const etf_column operators[] = {
    CHANGE(group.label, "label", "label", ETF_TEXT),
    CHANGE(name, "name", NULL, ETF_TEXT),
    CHANGE(title, "operator", "operator, median time/run", ETF_TEXT, .compose = compose_title),
    CHANGE(parent_title, "parent", NULL, ETF_TEXT,
           .meaning = "The `operator` of the row that this one lies within."),
    CHANGE(before_us, "before_us", "before", ETF_DURATION,
           .meaning = "Its median time per run on the first side."),
    CHANGE(after_us, "after_us", "after", ETF_DURATION, .meaning = "The same on the second side."),
    CHANGE(change_us, "change_us", "change", ETF_DURATION_CHANGE, .meaning = "The difference."),
    CHANGE(change_percent, "change_percent", "", ETF_PERCENT_CHANGE,
           .meaning = "The difference as a share of `before_us`."),
    CHANGE(verdict, "verdict", "", ETF_WORD,
           .meaning = "`slower`, `faster`, `unchanged`, `added`, `removed` or `unknown`."),
    CHANGE(significant, "significant", NULL, ETF_FLAG,
           .meaning = "Whether the change is beyond the noise, and over 2%."),
    CHANGE(before_calls, "before_calls_per_run", NULL, ETF_NUMBER,
           .meaning = "Its calls per run on the first side."),
    CHANGE(after_calls, "after_calls_per_run", NULL, ETF_NUMBER,
           .meaning = "The same on the second side."),
    GROUP,
    ETF_LAYER_COLUMNS(etf_change),
    CHANGE(instruction, "instruction", "instr", ETF_INDEX),
    CHANGE(foreign.unit, "unit", NULL, ETF_WORD, .meaning = "The unit of a delegate's own clock."),
    CHANGE(before_amount, "foreign_before", "before", ETF_NUMBER, .compose = compose_before,
           .meaning = "The amount per run on the first side, in that unit."),
    CHANGE(after_amount, "foreign_after", "after", ETF_NUMBER, .compose = compose_after,
           .meaning = "The same on the second side."),
    CHANGE(change_amount, "foreign_change", NULL, ETF_NUMBER,
           .meaning = "The difference, in that unit."),
    CHANGE(foreign.is_total, "is_total", NULL, ETF_FLAG,
           .meaning = "Whether it is a backend's total, which includes other rows."),
    CHANGE(foreign.is_estimate, "is_estimate", NULL, ETF_FLAG,
           .meaning = "Whether the backend estimated it and did not measure it."),
    CHANGE(foreign.compute_unit, "compute_unit", "runs on", ETF_TEXT,
           .meaning = "Where Core ML ran it."),
    CHANGE(low_percent, "change_low_percent", "interval", ETF_PERCENT_CHANGE,
           .compose = compose_interval,
           .meaning =
               "The low end of the confidence interval. It needs several recordings or processes."),
    CHANGE(high_percent, "change_high_percent", NULL, ETF_PERCENT_CHANGE,
           .meaning = "The high end of that interval."),
    CHANGE(group.model, "model", NULL, ETF_TEXT)};
const etf_columns etf_operator_change_columns = ETF_COLUMNS(operators);

const etf_shown etf_operator_changes[] = {{"title"},
                                          {"operator"},
                                          {"before_us"},
                                          {"after_us"},
                                          {"change_us", .is_optional = true},
                                          {"change_percent"},
                                          {"change_low_percent", .is_optional = true},
                                          {"verdict"},
                                          {0}};

const etf_shown etf_layer_changes[] = {{"title"},
                                       {"operator", "layer, median time/run"},
                                       {"before_us"},
                                       {"after_us"},
                                       {"change_us", .is_optional = true},
                                       {"change_percent"},
                                       {"change_low_percent", .is_optional = true},
                                       {"verdict"},
                                       {0}};
const etf_shown etf_foreign_changes[] = {{"title"},
                                         {"instruction"},
                                         {"operator", "in a delegate's own clock, median per run"},
                                         {"compute_unit"},
                                         {"foreign_before"},
                                         {"foreign_after"},
                                         {"change_percent"},
                                         {"change_low_percent", .is_optional = true},
                                         {"verdict"},
                                         {0}};
const etf_shown etf_changes_on_page[] = {{"operator"},
                                         {"before_us"},
                                         {"after_us"},
                                         {"change_us"},
                                         {"change_percent", "%"},
                                         {"verdict", "verdict"},
                                         {0}};

static const etf_column latencies[] = {
    CHANGE(group.label, "label", NULL, ETF_TEXT),
    CHANGE(before_calls, "before_runs", NULL, ETF_NUMBER, .meaning = "The runs on the first side."),
    CHANGE(after_calls, "after_runs", NULL, ETF_NUMBER, .meaning = "The runs on the second side."),
    CHANGE(before_us, "before_latency_p50_us", NULL, ETF_DURATION,
           .meaning = "The median latency on the first side."),
    CHANGE(after_us, "after_latency_p50_us", NULL, ETF_DURATION,
           .meaning = "The same on the second side."),
    CHANGE(change_us, "latency_change_us", NULL, ETF_DURATION_CHANGE, .meaning = "The difference."),
    CHANGE(change_percent, "latency_change_percent", NULL, ETF_PERCENT_CHANGE,
           .meaning = "The change as a share of the first side's latency."),
    CHANGE(verdict, "verdict", NULL, ETF_WORD,
           .meaning = "`slower`, `faster`, `unchanged`, `added`, `removed` or `unknown`."),
    CHANGE(significant, "significant", NULL, ETF_FLAG,
           .meaning = "Whether the change is beyond the noise, and over 2%."),
    GROUP,
    CHANGE(other_title, "before_title", NULL, ETF_TEXT,
           .meaning = "The group's title on the first side, if it differs."),
    CHANGE(cluster, "cluster", NULL, ETF_INDEX, .meaning = "The number of a cluster of latencies."),
    CHANGE(is_of_detail, "of_detailed_runs", NULL, ETF_FLAG,
           .meaning = "Whether runs with detail were compared, because only one side has others."),
    CHANGE(has_unjudged_runs, "has_unjudged_runs", NULL, ETF_FLAG,
           .meaning = "Whether a few far slower runs were left out of the comparison."),
    CHANGE(low_percent, "latency_change_low_percent", NULL, ETF_PERCENT_CHANGE,
           .meaning =
               "The low end of the confidence interval. It needs several recordings or processes."),
    CHANGE(high_percent, "latency_change_high_percent", NULL, ETF_PERCENT_CHANGE,
           .meaning = "The high end of that interval."),
    CHANGE(recordings[0], "before_recordings", NULL, ETF_COUNT,
           .meaning = "The recordings or processes on the first side."),
    CHANGE(recordings[1], "after_recordings", NULL, ETF_COUNT,
           .meaning = "The same on the second side."),
    CHANGE(phase, "phase", NULL, ETF_WORD,
           .meaning = "For a language model, `prefill` or `decode`."),
    CHANGE(group.model, "model", NULL, ETF_TEXT)};
const etf_columns etf_latency_change_columns = ETF_COLUMNS(latencies);

static const etf_column sizes[] = {ETF_COLUMN(etf_size_change, before_bytes, "before_bytes", NULL,
                                              ETF_SIZE, .meaning = "The size on the first side."),
                                   ETF_COLUMN(etf_size_change, after_bytes, "after_bytes", NULL,
                                              ETF_SIZE, .meaning = "The size on the second side."),
                                   ETF_COLUMN(etf_size_change, change_percent, "change_percent",
                                              NULL, ETF_PERCENT_CHANGE,
                                              .meaning = "The change as a share of the first.")};

const etf_columns etf_size_change_columns = ETF_COLUMNS(sizes);
