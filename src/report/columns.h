// The report's columns, and which of them each table shows.
#ifndef ETF_REPORT_COLUMNS_H
#define ETF_REPORT_COLUMNS_H

#include "report/row.h"

extern const etf_columns etf_summary_columns, etf_row_columns, etf_run_columns, etf_cluster_columns,
    etf_allocator_columns, etf_load_columns, etf_llm_columns;
extern const etf_shown etf_runs_shown[], etf_groups_shown[], etf_rows_by_operator[],
    etf_rows_by_instruction[], etf_rows_by_module[], etf_rows_by_source[], etf_rows_by_type[],
    etf_foreign_rows[], etf_foreign_totals[], etf_rows_on_page[], etf_instructions_on_page[],
    etf_modules_on_page[], etf_sources_on_page[], etf_foreign_rows_on_page[], etf_growing_rows[],
    etf_work_by_operator[], etf_work_by_instruction[], etf_work_by_layer[];

// The group's rows, which start at `*next`.
etf_table etf_take_group_rows(const etf_rows *all, size_t group, size_t *next);

// As a table words them: a row's name, and an amount in a delegate's own unit.
void etf_compose_title(etf_printer *out, const etf_row *row);
void etf_compose_amount(etf_printer *out, double amount, const etf_foreign_event *of);

#endif
