// A report's findings, each with its evidence and what to try.
#include "render/views.h"

#include "format/bytes.h"
#include "os/files.h"

static void print_place(etf_printer *out, const etf_finding *finding) {
  if (!finding->title.data)
    return;
  etf_printer line = etf_begin_line(out);
  if (finding->layer.module.size_bytes) {
    etf_print_text(&line, finding->layer.module);
    etf_print(&line, ", ");
  }
  if (finding->layer.source.size_bytes) {
    etf_print_text(&line, etf_text_of(etf_path_name(finding->layer.source.data)));
    etf_print(&line, ", ");
  }
  etf_printf(&line, "instruction %lld, ", (long long)finding->instruction);
  etf_print_text(&line, finding->title);
  if (finding->layer.origin.data) {
    etf_print(&line, ", from ");
    etf_print_text(&line, finding->layer.origin);
  }
  etf_end_line(out, "  most in", &line);
}

static void print_finding(etf_printer *out, const etf_report *report, const etf_finding *finding) {
  etf_printer line = etf_begin_line(out);
  if (finding->gain_bytes != ETF_ABSENT)
    etf_printf(&line, "%s: up to %s to gain", finding->rule, ETF_SIZED(finding->gain_bytes));
  else
    etf_printf(&line, "%s: up to %.0f%% to gain", finding->rule, finding->gain_percent);
  if (finding->gain_us > 0)
    etf_printf(&line, " (%s per run)", ETF_TIME(finding->gain_us));
  if (report->labels.count > 1) {
    etf_print(&line, " in ");
    etf_print_text(&line, report->labels.items[finding->group.number].title);
  }
  etf_print(out, "\n");
  etf_end_line(out, "finding", &line);
  etf_print_line(out, "  because", "%s", finding->evidence);
  print_place(out, finding);
  etf_print_line(out, "  try", "%s", finding->advice);
}

static void print_hidden_warnings(etf_printer *out, const etf_findings *findings, size_t count) {
  for (size_t i = 0; i < findings->all.count; i++) {
    const etf_finding *finding = &findings->all.items[i];
    bool is_hidden = finding->is_warning;
    for (size_t shown = 0; shown < count; shown++)
      is_hidden &= findings->shown[shown] != finding;
    if (is_hidden)
      etf_print_line(out, "note", "%s", finding->evidence);
  }
}

void etf_print_findings(etf_printer *out, const etf_explained *explained) {
  const etf_findings *findings = &explained->findings;
  const bool is_verbose = out->wordiness == ETF_VERBOSE;
  const size_t most = out->wordiness == ETF_BRIEF ? 1 : ETF_SHOWN_FINDINGS;
  const size_t count = is_verbose ? findings->all.count : ETF_MIN(findings->shown_count, most);
  if (!is_verbose)
    print_hidden_warnings(out, findings, count);
  for (size_t i = 0; i < count; i++)
    print_finding(out, &explained->report,
                  is_verbose ? &findings->all.items[i] : findings->shown[i]);
  if (count < findings->all.count)
    etf_print_line(out, "", "--verbose shows %s.",
                   ETF_COUNTED(findings->all.count - count, "more finding"));
}
