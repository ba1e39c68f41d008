// Reports and diffs, in each format.
#ifndef ETF_RENDER_REPORT_VIEW_H
#define ETF_RENDER_REPORT_VIEW_H

#include "analyze/diff.h"
#include "render/table.h"

// The rows of a table, unless the user asks for another number.
enum { ETF_TABLE_ROWS = 25 };

// `title` says what was read, and heads the table format.
void etf_print_report(etf_printer *out, const etf_report *report, etf_text title,
                      etf_format format);
void etf_print_diff(etf_printer *out, const etf_diff *diff, etf_format format);

// Parts of a report that other commands show too.

// A line for each kind of loss, and for a crash.
void etf_print_losses(etf_printer *out, const etf_trace *trace);
// The keys "losses" and "unfinished".
void etf_print_losses_json(etf_printer *out, const etf_trace *trace);

// "1 run", "2 runs".
void etf_print_count(etf_printer *out, uint64_t count, const char *noun);
// A line's heading, in a column of its own.
void etf_print_heading(etf_printer *out, const char *heading);

#endif
