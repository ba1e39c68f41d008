// The flags that say how a report looks, which `report` and `run` share.
#ifndef ETF_CLI_REPORT_FLAGS_H
#define ETF_CLI_REPORT_FLAGS_H

#include "cli/screen.h"
#include "cli/source.h"
#include "report/report.h"

enum { ETF_NOT_CHOSEN = -1 };

typedef struct etf_report_flags {
  int format, by, order; // The last two start as ETF_NOT_CHOSEN.
  etf_optional_count top;
  etf_report_options options;
  bool is_verbose, opens;
} etf_report_flags;

extern const etf_option etf_report_flag_options[];

// `by` is the default. It dies if the source lacks what the flags need.
etf_report_options etf_settle_report_flags(const etf_report_flags *flags, const etf_source *source,
                                           etf_grouping by);

// Builds the report of the source, and prints it to `output`. If the source has just been measured,
// an ETRecord that does not fit costs only the layers. It frees `next`, which it shows with --open
// added. Returns the exit status, which is a failure if every run was lost.
int etf_show_report(etf_source *source, const etf_report_options *options,
                    const etf_report_flags *flags, const char *output, etf_next_command *next);

#endif
