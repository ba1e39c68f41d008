// Sets the outputs of a diff's second model against those of the first. Failures end the program.
#ifndef ETF_MEASURE_OUTPUT_CHANGE_H
#define ETF_MEASURE_OUTPUT_CHANGE_H

#include "measure/passes.h"

typedef ETF_ARRAY(etf_output_change_tag) etf_output_change_tags;

// Both models have just run on their inputs. Language models then make a few more tokens.
etf_output_change_tags etf_compare_outputs(etf_driver drivers[2], etf_loaded_model *const models[2],
                                           uint64_t first_model);

#endif
