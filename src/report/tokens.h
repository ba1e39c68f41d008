// What a language model's runs say: tokens a second, and how a token's cost grows with position.
#ifndef ETF_REPORT_TOKENS_H
#define ETF_REPORT_TOKENS_H

#include "report/report.h"

// Both are false when memory runs out.

// Once runs have their groups: fills in the report's `llms`, and each run's position and quarter.
bool etf_find_generations(etf_report *report);

// Once rows have their times in those quarters.
bool etf_judge_growth(etf_report *report);

#endif
