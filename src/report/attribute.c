// Gives every tick of a run to one row, or to the framework.
#include "report/groups.h"
#include "report/layer_rows.h"
#include "report/own_times.h"
#include "report/steps.h"

#include <math.h>
#include <stdlib.h>

// What a span's children are part of.
typedef enum scope_kind {
  OUTSIDE,   // No run.
  FRAMEWORK, // A run, but no operator.
  CALL,      // An OPERATOR_CALL, whose child is the kernel whatever its name.
  OWNED,     // A kernel or delegate, whose row covers all that is within.
  SPAN       // Another runtime's span, which gives way to the spans within it.
} scope_kind;

enum { MAX_ROWS = 1 << 29 };

typedef struct scope {
  uint32_t row : 29, kind : 3;
} scope;

typedef struct row_key {
  uint32_t label, kind, name, parent;
  int32_t chain, instruction;
  uint32_t method;                     // By instruction: its place in the model.
  uint32_t model_name, model_overload; // By operator: what the model calls it.
} row_key;

typedef struct collector {
  etf_report *report;
  etf_runs runs;
  etf_grouper grouper;
  etf_layer_rows layer_rows;
  etf_own_times own_times;
  etf_work_counter counter;
  etf_work work; // Of the current span.
  etf_dictionary rows, allocators, stems, load_rows;
  bool revisits; // A run that is counted already.
  ETF_ARRAY(scope) scopes;
  ETF_ARRAY(uint32_t) row_of_key;
  row_key last_key;
  uint32_t last_row;
  etf_run_row run;
} collector;

// Such a row stands for instructions of the model, and covers all that happens within them.
static bool is_instruction(etf_row_kind kind) {
  return kind == ETF_ROW_KERNEL || kind == ETF_ROW_OPERATOR || kind == ETF_ROW_DELEGATE;
}

static etf_row new_row(collector *c, const etf_node *node, const row_key *key) {
  etf_describer *describer = &c->report->describer;
  bool by_instruction = c->report->options.by == ETF_BY_INSTRUCTION;
  etf_row row = {.name = etf_dictionary_keep(&describer->texts, etf_node_name(&c->runs.tree, node)),
                 .chain = by_instruction ? node->chain : ETF_ABSENT,
                 .instruction = by_instruction && node->chain >= 0 ? node->instruction : ETF_ABSENT,
                 .layer = etf_node_layer(&c->runs, node),
                 .depth = ETF_ABSENT,
                 .kind = (etf_row_kind)key->kind,
                 .label_index = key->label,
                 .parent = key->parent,
                 .number = (uint32_t)c->report->rows.count};
  describer->failed |= !row.name.data;
  row.title = etf_short_name(row.name);
  const etf_instruction *instruction =
      is_instruction(key->kind) ? etf_node_instruction(&c->runs, node) : NULL;
  if (instruction)
    row.title = etf_describe_operator(describer, instruction->name, instruction->overload);
  if (instruction && key->kind == ETF_ROW_DELEGATE)
    row.backend = instruction->name;
  if (instruction && by_instruction)
    row.shapes = etf_describe_shapes(describer, c->runs.model->program, instruction);
  const etf_text shapes = etf_node_place(&c->runs, node).shapes;
  if (shapes.data && by_instruction)
    describer->failed |= !(row.shapes = etf_dictionary_keep(&describer->texts, shapes)).data;
  return row;
}

static row_key key_for(collector *c, const etf_node *node, etf_row_kind kind, uint32_t parent) {
  row_key key = {.label = c->run.label_index, .kind = kind, .name = node->name, .parent = parent};
  const etf_instruction *instruction =
      is_instruction(kind) ? etf_node_instruction(&c->runs, node) : NULL;
  if (c->report->options.by == ETF_BY_INSTRUCTION) {
    key.chain = node->chain;
    key.instruction = node->instruction;
    key.method =
        c->runs.method ? (uint32_t)(c->runs.method - c->runs.model->program->methods.items) : 0;
  } else if (instruction && kind != ETF_ROW_KERNEL) {
    key.model_name = etf_dictionary_add(&c->stems, instruction->name);
    key.model_overload = etf_dictionary_add(&c->stems, instruction->overload);
  } else if (kind == ETF_ROW_INNER) {
    key.name =
        etf_dictionary_add(&c->stems, etf_without_number(etf_node_name(&c->runs.tree, node)));
  }
  c->report->describer.failed |=
      key.name == ETF_NONE || key.model_name == ETF_NONE || key.model_overload == ETF_NONE;
  return key;
}

// Null when memory runs out.
static etf_row *row_of_key(collector *c, const etf_node *node, const row_key *key) {
  etf_rows *rows = &c->report->rows;
  if (!c->rows.keys.count || memcmp(key, &c->last_key, sizeof *key) != 0) {
    c->last_key = *key;
    const uint32_t number = etf_dictionary_add(&c->rows, ETF_KEY(*key));
    if (number == ETF_NONE || rows->count >= MAX_ROWS ||
        (number == c->row_of_key.count && !(ETF_APPEND(c->row_of_key, (uint32_t)rows->count) &&
                                            etf_report_add_row(c->report, new_row(c, node, key)))))
      return NULL;
    c->last_row = c->row_of_key.items[number];
  }
  etf_row *row = &rows->items[c->last_row];
  if (c->runs.model->etrecord)
    row->layer = etf_layers_share(row->layer, etf_node_layer(&c->runs, node));
  return row;
}

static etf_row *row_for(collector *c, const etf_node *node, etf_row_kind kind, uint32_t parent) {
  const row_key key = key_for(c, node, kind, parent);
  etf_row *row = row_of_key(c, node, &key);
  // A row that stands for several numbered operators loses the number.
  if (row && kind == ETF_ROW_INNER &&
      !etf_text_same(row->name, etf_node_name(&c->runs.tree, node))) {
    row->name.size_bytes = etf_without_number(etf_node_name(&c->runs.tree, node)).size_bytes;
    row->title = row->name;
  }
  return row;
}

static bool add_sample(const collector *c, etf_row_sums *sums, bool is_foreign, double amount) {
  const etf_sampling sampling = c->report->options.samples;
  const bool has_timings = sampling == ETF_SAMPLES_BY_RECORDING;
  if (sampling == ETF_FOREIGN_SAMPLES && !is_foreign)
    return true;
  const bool is_by_run = has_timings || sampling == ETF_SAMPLES_PER_RUN || sums->module_calls > 0;
  if (is_by_run && sums->last_run == c->run.run) {
    sums->samples.items[sums->samples.count - 1] += amount;
    if (has_timings)
      sums->timings.items[sums->timings.count - 1].us += amount;
    return true;
  }
  return ETF_APPEND(sums->samples, amount) &&
         (!has_timings || ETF_APPEND(sums->timings, (etf_timing){amount, c->run.recording}));
}

static void add_time(const collector *c, etf_time_sums *sums, double amount) {
  if (!c->revisits)
    sums->all += amount;
  if (c->revisits && c->run.is_untypical)
    sums->untypical += amount;
  if (c->run.is_stalled)
    sums->stalled += amount;
}

static bool add_at_position(const collector *c, etf_row_sums *sums, double amount) {
  if (c->run.quarter < 0)
    return true;
  etf_samples *samples = &sums->at_position[c->run.quarter];
  if (!samples->count || sums->last_revisited_run != c->run.run) {
    sums->last_revisited_run = c->run.run;
    return ETF_APPEND(*samples, amount);
  }
  samples->items[samples->count - 1] += amount;
  return true;
}

// The amounts are in the row's unit.
static bool add_call(collector *c, const etf_row *row, double amount, double own_amount) {
  etf_row_sums *sums = etf_sums_of(c->report, row);
  add_time(c, &sums->total, amount);
  add_time(c, &sums->self, own_amount);
  if (c->work.calls != 0)
    etf_add_work(&sums->work, &c->work);
  if (c->revisits)
    return add_at_position(c, sums, amount);
  // A module's calls are counted once a run, and not with each of its operators.
  sums->calls += sums->module_calls == 0 || sums->last_run != c->run.run;
  const bool ok = add_sample(c, sums, row->kind == ETF_ROW_FOREIGN, amount);
  sums->last_run = c->run.run;
  return ok;
}

// A delegate's time outside its events is no layer's.
static bool is_overhead_of_events(const collector *c, const etf_node *node, etf_row_kind kind) {
  const etf_node *nodes = c->runs.tree.nodes.items;
  return kind == ETF_ROW_DELEGATE && node != nodes && node[-1].parent == (uint32_t)(node - nodes) &&
         !node[-1].foreign;
}

static bool count_own_time(collector *c, const etf_node *node, etf_row_kind kind) {
  if (!c->runs.model->etrecord || is_overhead_of_events(c, node, kind) ||
      (c->revisits && !c->run.is_untypical))
    return true;
  const double us = (double)node->self_ticks * c->runs.us_per_tick;
  return etf_own_times_add(
      &c->own_times,
      (etf_own_time){c->run.label_index, etf_node_layer(&c->runs, node), c->revisits ? -us : us});
}

// Each span gives its own time to its layer, and to the modules around that.
static bool count_for_layer(collector *c, const etf_node *node, etf_row_kind kind) {
  const bool is_overhead = is_overhead_of_events(c, node, kind);
  const uint32_t own = etf_layer_row(&c->layer_rows, c->report, c->run.label_index,
                                     etf_node_place(&c->runs, node), is_overhead);
  const double time_us = (double)node->self_ticks * c->runs.us_per_tick;
  if (is_overhead) // The call's events have its work.
    c->work.calls = 0;
  bool ok = own != ETF_NONE;
  for (uint32_t number = own; ok && number != ETF_NONE;
       number = c->report->rows.items[number].parent)
    ok = add_call(c, &c->report->rows.items[number], time_us, number == own ? time_us : 0);
  return ok;
}

// Gives the row that the span's children belong to.
static bool count_for_operator(collector *c, const etf_node *node, etf_row_kind kind, scope outer,
                               double time_us, scope *inner) {
  etf_row *row = row_for(c, node, kind, kind == ETF_ROW_INNER ? outer.row : ETF_NONE);
  if (!row)
    return false;
  if (kind == ETF_ROW_INNER) {
    etf_row *parent = &c->report->rows.items[outer.row];
    parent->has_children = true;
    if (outer.kind == SPAN)
      add_time(c, &etf_sums_of(c->report, parent)->total, time_us);
  } else {
    inner->row = row->number & (MAX_ROWS - 1);
  }
  return add_call(c, row, time_us, (double)node->self_ticks * c->runs.us_per_tick);
}

static bool count_work(collector *c, const etf_node *node, etf_row_kind kind, double time_us) {
  c->work.calls = 0;
  if (!c->report->options.explains || !c->runs.model->program ||
      (c->revisits && !c->run.is_untypical))
    return true;
  const etf_counted_span span = {node, c->run.label_index, kind == ETF_ROW_INNER, time_us,
                                 c->revisits ? -1 : 1};
  return etf_count_work(&c->counter, &c->runs, span, &c->report->sites, &c->report->describer,
                        &c->work);
}

static void count_span(etf_span_counts *counts, const etf_node *node, scope outer,
                       bool is_delegated) {
  if (node->role == ETF_ROLE_DELEGATE_EVENT)
    counts->delegate_events++;
  else if (outer.kind == OWNED || outer.kind == SPAN)
    counts->inner++;
  else if (is_delegated)
    counts->delegates++;
  else
    counts->kernels++;
}

// Counts the span as a call of its row, and gives the scope of its children.
static bool count_call(collector *c, const etf_node *node, etf_row_kind kind, scope outer,
                       scope *inner) {
  const bool covers_children = is_instruction(kind);
  const double time_us =
      (double)(covers_children ? etf_node_ticks(node) : node->self_ticks) * c->runs.us_per_tick;
  *inner = kind == ETF_ROW_INNER ? outer : (scope){0, covers_children ? OWNED : SPAN};
  const bool is_counted_by_parent = kind == ETF_ROW_INNER && outer.kind != SPAN;
  const bool is_delegated = kind == ETF_ROW_DELEGATE || node->role == ETF_ROLE_DELEGATE_EVENT;
  if (!is_counted_by_parent && is_delegated)
    c->run.delegates_us += time_us;
  else if (!is_counted_by_parent)
    c->run.kernels_us += time_us;
  etf_summary *group = &c->report->labels.items[c->run.label_index];
  group->spans += covers_children;
  group->empty_spans += covers_children && !etf_node_ticks(node);
  count_span(&c->run.work_spans, node, outer, is_delegated);
  const etf_place place = etf_node_place(&c->runs, node);
  c->run.unplaced_us += place.is_unplaced ? time_us : 0;
  c->report->has_layers |= place.layer != NULL;
  if (!count_work(c, node, kind, time_us) || !count_own_time(c, node, kind))
    return false;
  return etf_is_by_layer(c->report->options.by)
             ? count_for_layer(c, node, kind)
             : count_for_operator(c, node, kind, outer, time_us, inner);
}

// What a report by layer calls the event's row; absent if the event has no layer of its own.
static etf_text layer_title(const collector *c, const etf_node *node) {
  const etf_place place = etf_node_place(&c->runs, node);
  const etf_grouping by = c->report->options.by;
  if (!place.layer || place.is_from_call || by == ETF_BY_OPERATOR || by == ETF_BY_INSTRUCTION)
    return (etf_text){0};
  if (by == ETF_BY_MODULE)
    return place.layer->module;
  return by == ETF_BY_TYPE ? place.layer->type : place.layer->source;
}

static bool count_foreign(collector *c, const etf_node *node) {
  etf_describer *describer = &c->report->describer;
  etf_foreign_event event = etf_foreign_event_of(&c->runs, node);
  row_key key = key_for(c, node, ETF_ROW_FOREIGN, ETF_NONE);
  const bool is_grouped = c->report->options.by != ETF_BY_INSTRUCTION;
  if (layer_title(c, node).size_bytes)
    event.title = layer_title(c, node);
  if (is_grouped)
    key.name = etf_dictionary_add(&c->stems, event.title);
  if (event.is_numbered) {
    key.chain = node->chain;
    key.instruction = node->instruction;
  }
  key.model_name = etf_dictionary_add(&c->stems, event.compute_unit);
  key.model_overload = etf_dictionary_add(&c->stems, etf_text_of(event.unit));
  etf_row *row = row_of_key(c, node, &key);
  if (!row || key.name == ETF_NONE || key.model_name == ETF_NONE || key.model_overload == ETF_NONE)
    return false;
  if (!etf_sums_of(c->report, row)->calls) {
    row->title = event.title = etf_dictionary_keep(&describer->texts, event.title);
    describer->failed |= !row->title.data;
    row->name = is_grouped ? row->title : row->name;
    row->foreign = event;
    if (event.is_numbered && node->chain >= 0) {
      row->chain = node->chain;
      row->instruction = node->instruction;
    }
  }
  row->foreign.is_total &= event.is_total;
  c->work.calls = 0;
  return add_call(c, row, (double)etf_node_ticks(node), (double)etf_node_ticks(node));
}

static bool is_call_of_qnn(const collector *c, const etf_node *node) {
  const etf_instruction *instruction = etf_node_instruction(&c->runs, node);
  return instruction && etf_text_is(instruction->name, "QnnBackend");
}

static bool attribute(collector *c, const etf_node *node, scope outer, scope *inner) {
  *inner = outer;
  if (node->role == ETF_ROLE_LOAD && outer.kind == FRAMEWORK)
    inner->kind = OUTSIDE;
  else if (node->role == ETF_ROLE_EXECUTE && outer.kind == OUTSIDE)
    inner->kind = FRAMEWORK;
  if (inner->kind == OUTSIDE)
    return true;
  c->run.spans += node->role != ETF_ROLE_EXECUTE;
  if (outer.kind == OWNED || (outer.kind == SPAN && node->role == ETF_ROLE_DELEGATE_EVENT))
    return count_call(c, node, ETF_ROW_INNER, outer, inner);
  switch ((etf_role)node->role) {
  case ETF_ROLE_OPERATOR_CALL:
    inner->kind = CALL;
    return node->has_span_child || count_call(c, node, ETF_ROW_OPERATOR, outer, inner);
  case ETF_ROLE_DELEGATE_CALL:
    c->report->labels.items[c->run.label_index].identity.has_qnn |= is_call_of_qnn(c, node);
    return count_call(c, node, ETF_ROW_DELEGATE, outer, inner);
  case ETF_ROLE_KERNEL:
    return count_call(c, node, ETF_ROW_KERNEL, outer, inner);
  case ETF_ROLE_PLAIN:
  case ETF_ROLE_DELEGATE_EVENT:
    return count_call(c, node, outer.kind == CALL ? ETF_ROW_KERNEL : ETF_ROW_SPAN, outer, inner);
  default:
    inner->kind = FRAMEWORK;
    return true;
  }
}

static bool attribute_run(collector *c) {
  const etf_span_tree *tree = &c->runs.tree;
  if (!ETF_RESERVE(c->scopes, tree->nodes.count))
    return false;
  const scope top = {0, c->runs.uses_execute ? OUTSIDE : FRAMEWORK};
  for (size_t i = tree->nodes.count; i--;) {
    const etf_node *node = &tree->nodes.items[i];
    const scope outer =
        node->parent == ETF_NONE || node->foreign ? top : c->scopes.items[node->parent];
    if (!(node->foreign ? count_foreign(c, node) : attribute(c, node, outer, &c->scopes.items[i])))
      return false;
  }
  c->run.framework_us = fmax(c->run.latency_us - c->run.kernels_us - c->run.delegates_us, 0);
  return true;
}

static bool add_run(collector *c) {
  const etf_runs *runs = &c->runs;
  etf_report *report = c->report;
  c->run = (etf_run_row){.thread = runs->block.thread_name,
                         .block = runs->index,
                         .recording = runs->recording,
                         .xnnpack = etf_xnnpack_cost_of(runs),
                         .unplaced_us = runs->places.has_xnnpack ? 0 : NAN,
                         .run = runs->run,
                         .position = ETF_ABSENT,
                         .quarter = -1,
                         .latency_us = (double)runs->latency_ticks * runs->us_per_tick,
                         .label_index = etf_group_of(&c->grouper, report, runs),
                         .has_detail = runs->has_detail,
                         .has_values = runs->tree.value_count > 0,
                         .has_inner_values = runs->tree.has_inner_values,
                         .is_recorded = runs->identity.is_recorded};
  etf_read_block_section(runs->sections, ETF_TAG_TOKENS, &c->run.tokens, sizeof c->run.tokens);
  etf_span_cost_tag cost = {0};
  etf_read_block_section(runs->sections, ETF_TAG_SPAN_COST, &cost, sizeof cost);
  c->run.empty_span_us = (float)(cost.whole_milliticks * runs->us_per_tick / 1000);
  c->run.inside_empty_span_us = (float)(cost.inside_milliticks * runs->us_per_tick / 1000);
  etf_usage_tag usage;
  const bool has_usage =
      etf_read_block_section(runs->sections, ETF_TAG_USAGE, &usage, sizeof usage);
  for (size_t i = 0; i < ETF_USAGE_COUNTS; i++)
    c->run.usage[i] = has_usage ? usage.counts[i] : ETF_ABSENT;
  etf_conditions_tag state = {.core = UINT32_MAX};
  etf_read_block_section(runs->sections, ETF_TAG_CONDITIONS, &state, sizeof state);
  c->run.core = state.core == UINT32_MAX ? ETF_ABSENT : (int64_t)state.core;
  c->run.clock_mhz = state.khz ? state.khz / 1e3 : NAN;
  c->run.top_clock_mhz = state.top_khz ? state.top_khz / 1e3 : NAN;
  c->run.temperature_c = state.millidegrees ? state.millidegrees / 1e3 : NAN;
  c->run.cpu_us = has_usage ? usage.cpu_us : 0;
  if (c->run.label_index == ETF_NONE)
    return false;
  etf_add_output_faults(&report->labels.items[c->run.label_index], runs);
  if (!runs->has_detail)
    c->run.kernels_us = c->run.delegates_us = c->run.framework_us = NAN;
  else if (!attribute_run(c))
    return false;
  return ETF_APPEND(report->runs, c->run);
}

static bool add_allocations(collector *c) {
  etf_event event;
  for (size_t i = 0; etf_block_event(&c->runs.block, i, &event); i++) {
    if (event.kind != ETF_EVENT_ALLOCATION)
      continue;
    etf_text name = {0};
    if (!etf_block_allocator(&c->runs.block, event.allocator_id, &name) || !name.data)
      name = etf_text_of("(unknown allocator)");
    uint32_t number = etf_dictionary_add(&c->allocators, name);
    if (number == ETF_NONE || (number == c->report->allocators.count &&
                               !ETF_APPEND(c->report->allocators, (etf_allocator_row){name, 0, 0})))
      return false;
    c->report->allocators.items[number].count++;
    c->report->allocators.items[number].total_bytes += event.allocation_bytes;
  }
  return true;
}

static void note_block(etf_report *report, const etf_runs *runs) {
  bool has_rate = runs->selection.tick_hz > 0 || runs->block.tick_hz;
  report->tick_hz = runs->tick_hz;
  report->backwards_spans += (int64_t)runs->tree.backwards_count;
  report->rate_is_guessed |= !has_rate && (runs->block.has_footer || runs->tree.wrapped);
  report->rate_is_assumed |= !has_rate;
  report->unfinished_runs += runs->run < 0 && !runs->is_load && runs->has_detail;
}

static bool add_load(collector *c) {
  etf_report *report = c->report;
  const etf_span_tree *tree = &c->runs.tree;
  for (const etf_node *node = tree->nodes.items; node != ETF_END_OF(tree->nodes); node++) {
    if (node->role == ETF_ROLE_LOAD && node->parent == ETF_NONE) {
      report->loads++;
      report->load_us += (double)etf_node_ticks(node) * c->runs.us_per_tick;
    }
    if (!c->runs.is_load || node->role == ETF_ROLE_LOAD || node->foreign)
      continue;
    const uint32_t number = etf_dictionary_add(&c->load_rows, ETF_KEY(node->name));
    const etf_text name = etf_dictionary_keep(&report->describer.texts, etf_node_name(tree, node));
    if (number == ETF_NONE || !name.data ||
        (number == report->load_rows.count &&
         !ETF_APPEND(report->load_rows, (etf_load_row){name, 0})))
      return false;
    report->load_rows.items[number].self_us += (double)node->self_ticks * c->runs.us_per_tick;
  }
  return true;
}

// Some runs are set apart as untypical, and some count for a quarter of decoding. Going over those
// again costs less than keeping every run's times.
static bool revisit_runs(collector *c) {
  c->revisits = true;
  for (size_t i = 0; i < c->report->runs.count; i++) {
    c->run = c->report->runs.items[i];
    if ((c->run.is_untypical || c->run.quarter >= 0) && c->run.has_detail &&
        etf_runs_revisit(&c->runs, c->run.block) && !attribute_run(c))
      return false;
  }
  return true;
}

etf_status etf_report_collect(etf_report *report, etf_error *error) {
  collector c = {.report = report, .layer_rows.runs = &c.runs};
  report->tick_hz = NAN;
  etf_runs_begin(&c.runs, report->trace, &report->options.selection, error);
  while (etf_runs_next(&c.runs)) {
    note_block(report, &c.runs);
    if ((c.runs.run >= 0 && !add_run(&c)) ||
        (etf_role_in(ETF_ROLE_LOAD, c.runs.tree.role_mask) && !add_load(&c)) ||
        (c.runs.tree.allocation_count && !add_allocations(&c)) || report->describer.failed)
      etf_runs_out_of_memory(&c.runs);
  }
  if (c.runs.status == ETF_OK && !(etf_groups_settle(&c.grouper, report, &c.runs) &&
                                   etf_find_generations(report) && revisit_runs(&c)))
    etf_runs_out_of_memory(&c.runs);
  etf_own_times_finish(&c.own_times, report);
  etf_grouper_free(&c.grouper);
  etf_dictionary_free(&c.rows);
  etf_dictionary_free(&c.allocators);
  etf_dictionary_free(&c.stems);
  etf_dictionary_free(&c.load_rows);
  etf_layer_rows_free(&c.layer_rows);
  etf_work_counter_free(&c.counter);
  free(c.row_of_key.items);
  free(c.scopes.items);
  return etf_runs_end(&c.runs);
}
