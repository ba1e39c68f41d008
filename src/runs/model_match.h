// Ties a dump to its model. Where a dump does not name its method, the instructions have to tell.
#ifndef ETF_RUNS_MODEL_MATCH_H
#define ETF_RUNS_MODEL_MATCH_H

#include "base/printer.h"
#include "model/program.h"
#include "runs/span_tree.h"

// Finds the method that ran the block whose spans are in `tree`, or says where the two disagree.
// `wanted` is tried first, unless it is null. On entry `*method` is the last block's, or null.
etf_status etf_match_method(const etf_program *program, const etf_span_tree *tree, etf_text label,
                            const char *wanted, const etf_method **method, etf_error *error);

// Whether any of its methods fits.
bool etf_program_fits(const etf_program *program, const etf_span_tree *tree);

// Prints the names of all that fit, and returns how many do.
size_t etf_print_fitting_methods(etf_printer *out, const etf_program *program,
                                 const etf_span_tree *tree);

// By the hashes in the trace's context. False if those do not tell.
bool etf_is_of_another_model(const etf_trace *trace, const etf_program *program);

#endif
