// A run is a block with a Method::execute span. In a trace that has none, from another runtime or
// from Method::step, it is any block with spans of its own.
#include "runs/runs.h"

#include "format/bytes.h"
#include "read/trace.h"
#include "runs/model_match.h"
#include "runs/record_match.h"

#include <stdlib.h>

static const etf_model no_model;

// Backwards, since Method::execute ends last; an ExecuTorch trace is known after a few events.
static void survey(etf_runs *runs) {
  etf_block block;
  for (size_t i = 0; etf_trace_block(runs->trace, i, &block); i++)
    for (size_t k = block.event_count; k--;) {
      etf_event event;
      etf_block_event(&block, k, &event);
      etf_role role = event.kind == ETF_EVENT_SPAN ? etf_role_of(event.name) : ETF_ROLE_PLAIN;
      runs->uses_execute |= role == ETF_ROLE_EXECUTE;
      runs->uses_calls |= etf_role_in(role, ETF_INSTRUCTION_ROLES);
      if (runs->uses_execute && runs->uses_calls)
        return;
    }
  // A process that died in its first run has none that finished.
  const etf_trace_info *info = etf_trace_describe(runs->trace);
  for (size_t i = 0; i < info->unfinished_count; i++)
    runs->uses_execute |= etf_role_of(info->unfinished[i].name) == ETF_ROLE_EXECUTE;
}

void etf_runs_begin(etf_runs *runs, const etf_trace *trace, const etf_selection *selection,
                    etf_error *error) {
  *runs = (etf_runs){.trace = trace, .selection = *selection, .error = error, .model = &no_model};
  survey(runs);
  if (!etf_identities_survey(&runs->identities, trace)) {
    etf_runs_out_of_memory(runs);
    return;
  }
  runs->is_one_model = selection->counts_each_recording && !runs->identities.mixes_models;
  runs->status = etf_model_choice_open(&runs->choice, selection->models, &runs->identities,
                                       runs->is_one_model, error);
}

// Whether the block is a run; if so, sets its latency.
static bool measure(etf_runs *runs) {
  uint64_t first = UINT64_MAX, last = 0, executing = 0, covered_from = UINT64_MAX;
  const etf_node *nodes = runs->tree.nodes.items;
  for (size_t i = runs->tree.nodes.count; i--;) {
    const etf_node *node = &nodes[i];
    if (node->role == ETF_ROLE_EXECUTE && node->end <= covered_from) {
      executing += etf_node_ticks(node);
      covered_from = node->start;
    }
    if (!runs->uses_execute && node->parent == ETF_NONE && node->role != ETF_ROLE_LOAD &&
        !node->foreign) {
      first = ETF_MIN(first, node->start);
      last = ETF_MAX(last, node->end);
    }
  }
  runs->latency_ticks = first <= last ? last - first : executing;
  return first <= last || etf_role_in(ETF_ROLE_EXECUTE, runs->tree.role_mask);
}

static bool is_listed(const etf_runs *runs) {
  const etf_selection *selection = &runs->selection;
  if (selection->block && !etf_text_is(runs->block.name, selection->block))
    return false;
  bool listed = !selection->runs.count;
  const uint64_t run = (uint64_t)runs->run - runs->first_counted_run;
  for (size_t i = 0; i < selection->runs.count && runs->run >= 0; i++)
    listed |= run >= selection->runs.items[i].first && run <= selection->runs.items[i].last;
  return listed;
}

static bool is_of_wanted_method(etf_runs *runs) {
  const etf_text method = runs->identity.method;
  const bool is_other =
      runs->selection.method && method.data && !etf_text_is(method, runs->selection.method);
  runs->saw_other_method |= is_other;
  return !is_other;
}

static bool note_candidates(etf_runs *runs, etf_identity *inferred) {
  etf_printer names = {0};
  const bool several = etf_print_fitting_methods(&names, runs->model->program, &runs->tree) > 1;
  if (several && !names.error)
    inferred->candidates = etf_dictionary_keep(&runs->identities.texts, etf_printed(&names));
  free(names.bytes.items);
  return !several || inferred->candidates.data;
}

static bool infer_identity(etf_runs *runs) {
  bool is_new;
  etf_identity *inferred = etf_inferred_identity(&runs->identities, &runs->tree, &is_new);
  if (!inferred || (is_new && runs->method && !note_candidates(runs, inferred)))
    return etf_runs_out_of_memory(runs);
  // Two models may have a method of one name and shape, so these count for a recorded run too.
  runs->identity.method_number = inferred->method_number;
  runs->identity.fingerprint = inferred->fingerprint;
  if (!runs->method || runs->identity.is_recorded)
    return true;
  runs->identity.candidates = inferred->candidates;
  const etf_text name = runs->method->name;
  const char *wanted = runs->selection.method;
  if (etf_text_same(name, runs->block.name) || (wanted && etf_text_is(name, wanted)))
    runs->identity.candidates = (etf_text){0};
  if (!runs->identity.candidates.data)
    runs->identity.method = name;
  else if (wanted)
    runs->identity.method = runs->identity.candidates; // Not the wanted one, whichever it is.
  return true;
}

static bool choose_model(etf_runs *runs) {
  const etf_model *model;
  runs->status = etf_choose_model(&runs->choice, &runs->identity, &runs->tree, &model, runs->error);
  model = model ? model : &no_model;
  if (model != runs->model)
    runs->method = NULL;
  runs->model = model;
  if (runs->is_one_model)
    runs->identity.model_number = 0;
  return runs->status == ETF_OK;
}

// False on an error, and for a run of another method than the wanted one.
static bool identify(etf_runs *runs) {
  const etf_identity *recorded = etf_recorded_identity(&runs->identities, runs->sections);
  runs->identity = recorded ? *recorded : (etf_identity){0};
  if (!is_of_wanted_method(runs) || !choose_model(runs))
    return false;
  if (runs->selection.forgets_methods)
    runs->identity = (etf_identity){.flags = runs->identity.flags};
  if (!(runs->tree.role_mask & ETF_INSTRUCTION_ROLES))
    return true;
  if (runs->model->program)
    runs->status = etf_match_method(runs->model->program, &runs->tree,
                                    recorded ? recorded->method : runs->block.name,
                                    runs->selection.method, &runs->method, runs->error);
  if (runs->model->program && runs->status == ETF_OK)
    runs->status = etf_check_model_file(&runs->choice, runs->model, runs->trace, &runs->identities,
                                        runs->error);
  if (runs->status != ETF_OK || !etf_role_in(ETF_ROLE_EXECUTE, runs->tree.role_mask))
    return runs->status == ETF_OK;
  return infer_identity(runs) && is_of_wanted_method(runs);
}

// Where a run does not say, its label may be a method's name.
static etf_text likely_method(const etf_runs *runs) {
  const etf_selection *selection = &runs->selection;
  if (etf_etrecord_method(runs->model->etrecord, runs->block.name))
    return runs->block.name;
  return etf_text_of(selection->method ? selection->method : selection->likely_method);
}

static bool place(etf_runs *runs) {
  etf_model_view model = {runs->model->program, runs->method, runs->model->etrecord};
  if (!(runs->tree.role_mask & ETF_INSTRUCTION_ROLES))
    return true;
  // Methods with the same instructions may have other layers, and other graphs in their delegates.
  if (runs->identity.candidates.data)
    return true;
  if (model.record)
    runs->status =
        etf_match_recorded_method(model.record, &runs->tree, runs->identity.method,
                                  likely_method(runs), &model.recorded_method, runs->error);
  runs->met_recorded_method |= model.recorded_method != NULL;
  if (model.record && !model.recorded_method && runs->identity.method.data)
    runs->unrecorded_method = runs->identity.method;
  if (runs->status == ETF_OK)
    runs->status = etf_places_fill(&runs->places, &model, &runs->tree, runs->error);
  return runs->status == ETF_OK;
}

bool etf_runs_out_of_memory(etf_runs *runs) {
  runs->status = ETF_NO_MEMORY(runs->error);
  return false;
}

static bool load_block(etf_runs *runs, size_t index) {
  if (runs->status != ETF_OK || !etf_trace_block(runs->trace, index, &runs->block))
    return false;
  runs->index = index;
  etf_inputs_pace(&runs->trace->inputs, &runs->unreleased_events, runs->block.event_count);
  runs->status = etf_span_tree_build(&runs->tree, &runs->block, runs->error);
  runs->sections = etf_trace_sections(runs->trace, index);
  runs->identity = (etf_identity){0};
  runs->places.of_node.count = 0;
  runs->places.has_xnnpack = false;
  // Some delegates log spans at any profiling level, which is no detail by itself.
  runs->has_detail =
      runs->tree.role_mask & (runs->uses_calls ? ETF_INSTRUCTION_ROLES : ETF_OTHER_ROLES);
  runs->tick_hz = runs->block.tick_hz ? (double)runs->block.tick_hz : 1e9;
  if (runs->selection.tick_hz > 0)
    runs->tick_hz = runs->selection.tick_hz;
  runs->us_per_tick = 1e6 / runs->tick_hz;
  return runs->status == ETF_OK;
}

static void find_recording(etf_runs *runs) {
  while (runs->recording < runs->trace->recording_ends.count &&
         runs->index >= runs->trace->recording_ends.items[runs->recording]) {
    runs->recording++;
    if (runs->selection.counts_each_recording) {
      runs->first_counted_run = runs->run_count;
      runs->most_skipped = ETF_MAX(runs->most_skipped, runs->skipped);
      runs->skipped = 0;
    }
  }
}

bool etf_runs_next(etf_runs *runs) {
  while (load_block(runs, runs->next_block)) {
    find_recording(runs);
    runs->next_block++;
    runs->run = measure(runs) ? (int64_t)runs->run_count++ : -1;
    runs->is_load = runs->run < 0 && etf_role_in(ETF_ROLE_LOAD, runs->tree.role_mask);
    if ((runs->is_load || is_listed(runs)) && identify(runs) &&
        (runs->run < 0 || ++runs->skipped > runs->selection.skip))
      return place(runs);
  }
  return false;
}

bool etf_runs_revisit(etf_runs *runs, size_t index) {
  return load_block(runs, index) && measure(runs) && identify(runs) && place(runs);
}

etf_status etf_runs_end(etf_runs *runs) {
  if (runs->status == ETF_OK && runs->unrecorded_method.data && !runs->met_recorded_method)
    runs->status = ETF_FAIL(runs->error, ETF_ERROR_ARGUMENT,
                            "the ETRecord does not match the dump: it has no method '%.*s'",
                            (int)ETF_MIN(runs->unrecorded_method.size_bytes, 100),
                            runs->unrecorded_method.data);
  etf_span_tree_free(&runs->tree);
  etf_identities_free(&runs->identities);
  etf_model_choice_free(&runs->choice);
  etf_places_free(&runs->places);
  const etf_selection *selection = &runs->selection;
  bool finished = runs->next_block == etf_trace_describe(runs->trace)->block_count;
  runs->skipped = ETF_MAX(runs->most_skipped, runs->skipped);
  if (runs->status != ETF_OK || !finished || runs->skipped > selection->skip)
    return runs->status;
  if (runs->skipped)
    return ETF_FAIL(runs->error, ETF_ERROR_ARGUMENT, "--skip %s leaves no run: there are %s",
                    ETF_GROUPED(selection->skip), ETF_GROUPED(runs->skipped));
  if (runs->saw_other_method)
    return ETF_FAIL(runs->error, ETF_ERROR_ARGUMENT,
                    "no selected run is of method '%s'; `etfast report` lists the methods",
                    selection->method);
  if (selection->block)
    return ETF_FAIL(runs->error, ETF_ERROR_ARGUMENT,
                    "no selected run is named '%s'; `etfast report --by run` lists the runs",
                    selection->block);
  if (selection->runs.count)
    return ETF_FAIL(runs->error, ETF_ERROR_ARGUMENT,
                    "--only-runs selects no run: there are %s, counted from 0",
                    ETF_GROUPED(runs->run_count));
  return ETF_OK;
}
