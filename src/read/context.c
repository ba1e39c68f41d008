// Lines of KEY=VALUE.
#include "read/context.h"

#include "base/text.h"

bool etf_take_fact(etf_text *rest, etf_fact *taken) {
  const char *end = rest->size_bytes ? memchr(rest->data, '\n', rest->size_bytes) : NULL;
  const char *equals = end ? memchr(rest->data, '=', (size_t)(end - rest->data)) : NULL;
  if (!equals)
    return false;
  *taken = (etf_fact){{rest->data, (size_t)(equals - rest->data)},
                      {equals + 1, (size_t)(end - equals - 1)}};
  *rest = etf_text_from(*rest, (size_t)(end + 1 - rest->data));
  return true;
}

etf_text etf_context_value(const etf_trace *trace, etf_text key) {
  etf_fact one;
  for (etf_text rest = trace->context; etf_take_fact(&rest, &one);)
    if (etf_text_same(one.key, key))
      return one.value;
  return (etf_text){0};
}
