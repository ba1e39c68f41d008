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

void etf_print_context(etf_printer *out, const etf_trace *trace) {
  enum { LINE_BYTES = 84 };
  size_t used = 0;
  etf_fact one;
  for (etf_text rest = trace->context; etf_take_fact(&rest, &one);) {
    const size_t size_bytes = one.key.size_bytes + one.value.size_bytes + strlen(",  ");
    if (!used || used + size_bytes > LINE_BYTES) {
      etf_print(out, used ? ",\n" : "\n");
      etf_print_heading(out, used ? "" : "recorded with");
      used = 0;
    }
    etf_print(out, used ? ", " : "");
    etf_print_text(out, one.key);
    etf_print(out, " ");
    etf_print_text(out, one.value);
    used += size_bytes;
  }
  etf_print(out, used ? "\n" : "");
}
