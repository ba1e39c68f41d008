// Where and of what a recording was made.
#include "render/views.h"

#include "read/context.h"

void etf_print_context_json(etf_printer *out, const char *key, const etf_trace *trace) {
  etf_json_open(out, key, '{');
  etf_fact one;
  for (etf_text rest = trace->context; etf_take_fact(&rest, &one);) {
    etf_json_text(out, NULL, one.key); // It is the user's, and needs escaping.
    etf_print(out, ": ");
    etf_print_json_text(out, one.value);
  }
  etf_json_close(out, '}');
}

void etf_print_runtime(etf_printer *out, const etf_trace *trace) {
  const etf_text source = etf_context_value(trace, etf_text_of("executorch_from"));
  if (!source.data)
    return;
  etf_printer line = etf_begin_line(out);
  etf_print(&line, "ExecuTorch ");
  etf_print_text(&line, etf_context_value(trace, etf_text_of("executorch")));
  if (etf_text_is(source, "etfast"))
    etf_print(&line, ", the copy that comes with etfast");
  else if (etf_text_is(source, "environment"))
    etf_print(&line, ", from the environment");
  etf_end_line(out, "runtime", &line);
}

void etf_print_context(etf_printer *out, const etf_trace *trace) {
  etf_printer line = etf_begin_line(out);
  etf_fact one;
  for (etf_text rest = trace->context; etf_take_fact(&rest, &one);) {
    etf_print(&line, line.bytes.count ? "   " : "");
    etf_print_text(&line, one.key);
    etf_print(&line, " ");
    etf_print_text(&line, one.value);
  }
  if (!line.bytes.count)
    return;
  etf_print(out, "\n");
  etf_end_line(out, "recorded with", &line);
}
