// The findings that end a report.
#include "render/views.h"

#include "os/files.h"

static void print_place(etf_printer *out, const etf_finding *finding) {
  if (!finding->title.data)
    return;
  etf_print_heading(out, "  most in");
  if (finding->layer.module.size_bytes) {
    etf_print_text(out, finding->layer.module);
    etf_print(out, ", ");
  }
  if (finding->layer.source.size_bytes) {
    etf_print_text(out, etf_text_of(etf_path_name(finding->layer.source.data)));
    etf_print(out, ", ");
  }
  etf_printf(out, "instruction %lld, ", (long long)finding->instruction);
  etf_print_text(out, finding->title);
  if (finding->layer.origin.data) {
    etf_print(out, ", from ");
    etf_print_text(out, finding->layer.origin);
  }
  etf_print(out, "\n");
}

static void print_finding(etf_printer *out, const etf_report *report, const etf_finding *finding) {
  etf_print(out, "\n");
  if (finding->gain_bytes != ETF_ABSENT)
    ETF_PRINT_LINE(out, "finding", "%s: up to %s to gain", finding->rule,
                   ETF_SIZED(finding->gain_bytes));
  else
    ETF_PRINT_LINE(out, "finding", "%s: up to %.0f%% to gain", finding->rule,
                   finding->gain_percent);
  if (finding->gain_us > 0)
    etf_printf(out, " (%s a run)", ETF_TIME(finding->gain_us));
  if (report->labels.count > 1) {
    etf_print(out, " in ");
    etf_print_text(out, report->labels.items[finding->group.number].title);
  }
  etf_print(out, "\n");
  etf_print_wrapped(out, "  because", finding->evidence);
  print_place(out, finding);
  etf_print_wrapped(out, "  try", finding->advice);
}

void etf_print_findings(etf_printer *out, const etf_explained *explained) {
  const etf_findings *findings = &explained->findings;
  for (size_t i = 0; i < findings->shown_count; i++)
    print_finding(out, &explained->report, findings->shown[i]);
  etf_print_more(out, (int64_t)(findings->all.count - findings->shown_count),
                 "--format json has all");
}
