// `etfast diff A.pte B.pte`, within etfast-run.
#ifndef ETF_CLI_MODEL_DIFF_H
#define ETF_CLI_MODEL_DIFF_H

#include "measure/runner.h"

ETF_BEGIN_DECLS

// `words` are the program's own, with ETF_MODEL_DIFF_WORD second.
int etf_model_diff_main(const etf_runtime *runtime, int count, char **words);

ETF_END_DECLS

#endif
