// The steps that build.c takes, in their order. Those that return a bool fail for lack of memory.
#ifndef ETF_REPORT_STEPS_H
#define ETF_REPORT_STEPS_H

#include "report/report.h"

etf_status etf_report_collect(etf_report *report, etf_error *error);
void etf_add_output_faults(etf_summary *group, const etf_runs *runs); // Within that, for each run.
bool etf_find_generations(etf_report *report); // Within that, once the runs have their groups.
bool etf_report_summarise(etf_report *report);
bool etf_report_finish_rows(etf_report *report);
void etf_report_explain_stalls(etf_report *report);
bool etf_judge_growth(etf_report *report);
bool etf_report_find_scaling(etf_report *report);
bool etf_report_rate_rows(etf_report *report);
bool etf_report_add_notes(etf_report *report);
bool etf_report_arrange_rows(etf_report *report);
void etf_report_add_up_groups(etf_report *report);

#endif
