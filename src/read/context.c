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

bool etf_value_lists(etf_text value, etf_text item) {
  for (size_t at = 0; at + item.size_bytes <= value.size_bytes; at++) {
    const size_t end = at + item.size_bytes;
    if ((!at || (at >= 2 && etf_text_has_at(value, at - 2, ", "))) &&
        (end == value.size_bytes || etf_text_has_at(value, end, ", ")) &&
        etf_text_same((etf_text){value.data + at, item.size_bytes}, item))
      return true;
  }
  return false;
}

// What does not fit is left out.
static void insert(etf_trace *trace, size_t at, const etf_text *pieces, size_t count) {
  size_t size_bytes = 0;
  for (size_t i = 0; i < count; i++)
    size_bytes += pieces[i].size_bytes;
  if (trace->context.size_bytes + size_bytes > sizeof trace->context_room)
    return;
  char *place = trace->context_room + at;
  memmove(place + size_bytes, place, trace->context.size_bytes - at);
  for (size_t i = 0; i < count; place += pieces[i++].size_bytes)
    memcpy(place, pieces[i].data, pieces[i].size_bytes);
  trace->context = (etf_text){trace->context_room, trace->context.size_bytes + size_bytes};
}

// Zeros are room for lines to come, and a kill may have left half a line before them.
static etf_text from_next_whole_line(etf_text text) {
  size_t start = 0;
  for (size_t i = 0; i < text.size_bytes && text.data[i] != '\n'; i++)
    if (!text.data[i])
      start = i + 1;
  return etf_text_from(text, start);
}

void etf_context_add(etf_trace *trace, etf_text stored) {
  if (etf_text_same(stored, trace->last_stored_context))
    return;
  trace->last_stored_context = stored;
  etf_fact one;
  for (etf_text rest = from_next_whole_line(stored); etf_take_fact(&rest, &one);
       rest = from_next_whole_line(rest)) {
    const etf_text known = etf_context_value(trace, one.key);
    if (!known.data)
      insert(trace, trace->context.size_bytes,
             (etf_text[]){one.key, etf_text_of("="), one.value, etf_text_of("\n")}, 4);
    else if (!etf_value_lists(known, one.value))
      insert(trace, (size_t)(known.data - trace->context_room) + known.size_bytes,
             (etf_text[]){etf_text_of(", "), one.value}, 2);
  }
}
