// Where in the model each span of a block belongs: its layer, and for XNNPACK's events their node.
#ifndef ETF_RUNS_PLACES_H
#define ETF_RUNS_PLACES_H

#include "model/cost.h"
#include "model/describe.h"
#include "model/etrecord.h"
#include "model/xnn_graph.h"
#include "runs/span_tree.h"

typedef struct etf_place {
  const etf_layer *layer;   // The innermost that is sure to hold it; or null.
  etf_text shapes;          // Only of an event of XNNPACK's. It lasts as long as the places.
  const etf_xnn_part *part; // Likewise, until the next block.
  bool is_unplaced;         // An event of XNNPACK's whose node is not known, although the model is.
  bool is_from_call;        // The layer is that of the whole delegate call.
} etf_place;

static inline etf_layer etf_layer_of(etf_place place) {
  etf_layer layer = place.layer ? *place.layer : (etf_layer){0};
  // That a delegate lies within the model says nothing.
  if (place.is_from_call && !layer.module.size_bytes)
    layer.module = layer.type = (etf_text){0};
  return layer;
}

// What there is to go by. Any of it may be null.
typedef struct etf_model_view {
  const etf_program *program;
  const etf_method *method;
  const etf_etrecord *record;
  const etf_recorded_method *recorded_method;
} etf_model_view;

typedef struct etf_xnn_call etf_xnn_call;

// Zero it once, and fill it for block after block: each graph is read and aligned once.
typedef struct etf_places {
  ETF_ARRAY(etf_place) of_node; // Empty if there is nothing to say.
  const etf_recorded_method *recorded_method;
  bool has_xnnpack; // Some events of this block were aligned.
  ETF_ARRAY(uint32_t) events;
  etf_dictionary call_numbers;
  ETF_ARRAY(etf_xnn_call) calls;
  size_t graph_items; // Of all the graphs so far.
  etf_describer describer;
} etf_places;

etf_status etf_places_fill(etf_places *places, const etf_model_view *model,
                           const etf_span_tree *tree, etf_error *error);
// A node of the graph of one of XNNPACK's calls. Its members last as long as the places.
typedef struct etf_inner_place {
  const etf_xnn_node *node; // Null if the graph has no such node.
  const etf_xnn_value *output;
  const etf_layer *layer;
} etf_inner_place;

etf_status etf_place_inner_value(etf_places *places, const etf_model_view *model,
                                 const etf_instruction *instruction, size_t node,
                                 etf_inner_place *place, etf_error *error);
void etf_places_free(etf_places *places);

// The first and the last node that an event may come from; ETF_NONE if it may come from none.
typedef struct etf_xnn_match {
  uint32_t first, last;
} etf_xnn_match;

// `names` are the events', in the order of logging. False when memory runs out.
bool etf_xnn_align(const etf_xnn_graph *graph, const etf_text *names, size_t count,
                   etf_xnn_match *matches);

// The columns that a table gains from an ETRecord. Its rows have an etf_layer named `layer`.
#define ETF_LAYER_COLUMNS(row_type)                                                                \
  ETF_COLUMN(row_type, layer.module, "module", "module", ETF_TEXT),                                \
      ETF_COLUMN(row_type, layer.type, "module_type", NULL, ETF_TEXT),                             \
      ETF_COLUMN(row_type, layer.source, "source", NULL, ETF_TEXT)

#endif
