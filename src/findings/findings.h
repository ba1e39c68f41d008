// What makes a model slow, and what to try.
#ifndef ETF_FINDINGS_FINDINGS_H
#define ETF_FINDINGS_FINDINGS_H

#include "report/report.h"

// What makes a group's runs slow, or their figures doubtful.
typedef struct etf_finding {
  etf_group group;
  const char *rule, *evidence, *advice; // Our own words, with code between backticks.
  const char *remedy; // A function in etfast.remedies; null if the user must change the model.
  int64_t gain_bytes;
  double gain_us, gain_percent; // At most.
  etf_text title;               // Of the slowest operator that it is about, if any.
  int64_t instruction;
  etf_layer layer;
  size_t number;
  bool is_warning; // Its evidence is shown even where the finding is not.
} etf_finding;

enum { ETF_SHOWN_FINDINGS = 3 };

typedef struct etf_findings {
  ETF_ARRAY(etf_finding) all; // The largest gain first.
  const etf_finding *shown[ETF_SHOWN_FINDINGS];
  size_t shown_count;
} etf_findings;

extern const etf_columns etf_finding_columns;

// A report with its findings.
typedef struct etf_explained {
  etf_report report;
  etf_findings findings;
} etf_explained;

// Free the result whatever this returns.
etf_status etf_explain(etf_explained *result, const etf_trace *trace, etf_report_options options,
                       etf_error *error);
void etf_explained_free(etf_explained *result);

#endif
