// The result of each analysis, in each format. Every view has a file of its own.
#ifndef ETF_RENDER_VIEWS_H
#define ETF_RENDER_VIEWS_H

#include "accuracy/accuracy.h"
#include "base/printer.h"
#include "diff/comparison.h"
#include "events/check.h"
#include "findings/findings.h"
#include "plan/kernels.h"
#include "plan/memory.h"
#include "render/table.h"
#include "report/columns.h"
#include "report/report.h"
#include "runs/runs.h"
#include "tensors/tensors.h"

// The rows of a table, unless the user asks for another number.
enum { ETF_TABLE_ROWS = 25 };
enum { ETF_SCREEN_COLUMNS = 80, ETF_HEADING_COLUMNS = 15 };

// `title` says what was read, and heads the table format. `top` limits the brief view's tables.
void etf_print_report(etf_printer *out, const etf_explained *explained, etf_text title,
                      uint64_t top, etf_format format);
void etf_print_report_json(etf_printer *out, const char *key, const etf_explained *explained);
// `top` is the rows of a table for people; 0 for all.
void etf_print_diff(etf_printer *out, const etf_diff *diff, uint64_t top, etf_format format);
// The diff of two sides, as JSON. It changes their selections to those that it grouped the runs by.
etf_status etf_print_comparison(etf_printer *out, const char *key, etf_side sides[2],
                                const etf_report_options *options, etf_error *error);

void etf_print_check(etf_printer *out, const etf_check *check, etf_text title, etf_format format);

// A line for each contender's wall-clock latencies, with its median against the first's.
void etf_print_latencies(etf_printer *out, const etf_report *report);

// Streams the selected blocks' events, as CSV or as JSON Lines.
etf_status etf_print_events(etf_printer *out, const etf_trace *trace,
                            const etf_selection *selection, etf_format format, etf_error *error);

void etf_print_kernels(etf_printer *out, const etf_kernels *kernels, etf_format format);
// ExecuTorch's selected_operators.yaml. It sorts the rows by name.
void etf_print_kernels_yaml(etf_printer *out, etf_kernels *kernels, const char *model_path);

// The default is the peak's tensors and the largest data; in CSV, all tensors. JSON has every list.
typedef enum etf_memory_list {
  ETF_LIST_TENSORS,
  ETF_LIST_INSTRUCTIONS,
  ETF_LIST_DATA,
  ETF_LIST_METHODS,
  ETF_LIST_DEFAULT
} etf_memory_list;
#define ETF_MEMORY_LIST_NAMES "tensor|instruction|data|method"

// `top` is the rows of a table for people; 0 for all.
void etf_print_memory(etf_printer *out, const etf_memory *memory, etf_text title,
                      etf_memory_list list, uint64_t top, etf_format format);

// After etf_tensor_measure, etf_tensors_first_nan and etf_tensors_compare, in that order.
void etf_print_tensors(etf_printer *out, const etf_tensors *tensors, etf_format format);
void etf_print_first_nan(etf_printer *out, const etf_tensors *tensors, const etf_first_nan *first,
                         etf_format format);
void etf_print_tensor_pairs(etf_printer *out, const etf_tensors *tensors,
                            const etf_pairing *pairing, etf_format format);

// `top` is the rows of a table for people; 0 for all.
void etf_print_accuracy(etf_printer *out, const etf_accuracy *accuracy, etf_text title,
                        uint64_t top, etf_format format);
void etf_print_accuracy_json(etf_printer *out, const char *key, const etf_accuracy *accuracy);

// Parts of a report that other commands show too.

// A group's latency and its split of time; and the peaks that its work is set against.
void etf_print_summary(etf_printer *out, const etf_report *report, const etf_summary *summary);
void etf_print_slowest(etf_printer *out, const etf_summary *summary);
void etf_print_peaks(etf_printer *out, const etf_report *report, const etf_summary *group);
void etf_print_findings(etf_printer *out, const etf_explained *explained);
// False if there is only one count of threads.
bool etf_print_scaling(etf_printer *out, const etf_report *report, uint64_t top);
void etf_print_llms(etf_printer *out, const etf_report *report);

void etf_print_runtime(etf_printer *out, const etf_trace *trace);

// These print nothing, or an empty object, for a trace that has no context.
void etf_print_context(etf_printer *out, const etf_trace *trace);
void etf_print_context_json(etf_printer *out, const char *key, const etf_trace *trace);

// The keys from "losses" to "unfinished".
void etf_print_losses_json(etf_printer *out, const etf_trace *trace);

// A table after an empty line, unless it has no rows; and a line for the rows that were left out.
void etf_print_paragraph_table(etf_printer *out, etf_table rows, const etf_shown *view);
void etf_print_hidden(etf_printer *out, int64_t count);
// "and 3 more (remedy)", unless there are none.
void etf_print_more(etf_printer *out, int64_t count, const char *remedy);
// The notes from `*next` on that are of that group.
void etf_print_notes(etf_printer *out, const etf_notes *notes, int64_t group, size_t *next);
void etf_print_notes_json(etf_printer *out, const etf_notes *notes);
// Starts the title of a part of a report.
void etf_print_section(etf_printer *out, const char *words, etf_text title);
// A line's heading, in a column of its own.
void etf_print_heading(etf_printer *out, const char *heading);
// A heading and safe text, wrapped to the screen's width. A null heading takes no column.
__attribute__((format(printf, 3, 4))) void etf_print_line(etf_printer *out, const char *heading,
                                                          const char *format, ...);
// The same for a line that is put together in pieces. The second frees it.
static inline etf_printer etf_begin_line(const etf_printer *out) {
  return (etf_printer){.markdown = out->markdown};
}
void etf_end_line(etf_printer *out, const char *heading, etf_printer *line);

// In logical order. Floats that NumPy lacks become float32, exactly; packed types stay bytes.
void etf_print_npy(etf_printer *out, const etf_tensor_row *row);

// Streams the selected blocks, one at a time.
etf_status etf_print_timeline(etf_printer *out, const etf_trace *trace,
                              const etf_selection *selection, etf_error *error);

// The self-contained HTML report.
typedef struct etf_page {
  etf_side sides[2];                      // Without a second trace, there is no diff.
  double peak_gflop_per_s, peak_gb_per_s; // As in etf_report_options.
  const etf_accuracy *accuracy;           // May be null.
} etf_page;

etf_status etf_print_page(etf_printer *out, const etf_page *page, etf_error *error);

// Adds "runs" and "names" to the open JSON object.
etf_status etf_print_page_runs(etf_printer *out, const etf_report *report, etf_error *error);

#endif
