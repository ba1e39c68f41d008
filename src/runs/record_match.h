// Ties a dump, and XNNPACK's graphs, to an ETRecord, and refuses the record of another export.
#ifndef ETF_RUNS_RECORD_MATCH_H
#define ETF_RUNS_RECORD_MATCH_H

#include "model/etrecord.h"
#include "model/program.h"
#include "model/xnn_graph.h"
#include "runs/span_tree.h"

// Finds the record's method for the block whose spans are in `tree`. `name` is the method that
// ran, if that is known; otherwise `likely`, which may be absent, is tried first.
etf_status etf_match_recorded_method(const etf_etrecord *record, const etf_span_tree *tree,
                                     etf_text name, etf_text likely,
                                     const etf_recorded_method **method, etf_error *error);

// Whether a kernel's span is of one of the origin's operators.
bool etf_origin_has_kernel(const etf_origin *origin, etf_text span_name);

// With no dump: fills in the layers, which may be null, at the places of the method's instructions.
etf_status etf_match_instructions(const etf_etrecord *record, const etf_program *program,
                                  const etf_method *method, const etf_layer **layers,
                                  etf_error *error);

// Fills in a layer for each node that has one, and the handles that it can tell. `call` may be
// null.
etf_status etf_match_xnn_graph(const etf_etrecord *record, const etf_recorded_method *method,
                               const etf_origin *call, etf_xnn_graph *graph,
                               const etf_layer **layers, etf_error *error);

#endif
