// Names come from models and delegates, and must stay text wherever they are shown.
#include "base/escape.h"

// Control characters, and those that reorder or break a line.
static bool is_unsafe(uint32_t c) {
  return c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
         (c >= 0x2066 && c <= 0x2069) || c == ETF_NOT_UTF8;
}

typedef enum medium { TERMINAL, CSV, JSON } medium;

static bool is_ordinary(char c) {
  return c >= 0x20 && c < 0x7f && c != '"' && c != '\\' && c != '<';
}

static void print_escape(etf_printer *out, uint32_t c, char first_byte, medium to) {
  if (to == JSON)
    etf_printf(out, "\\u%04x", c == ETF_NOT_UTF8 ? 0xfffd : (unsigned)c);
  else if (c == '\n' || c == '\t')
    etf_print(out, c == '\n' ? "\\n" : "\\t");
  else if (c == ETF_NOT_UTF8 || c < 0x80)
    etf_printf(out, "\\x%02x", (unsigned)(uint8_t)first_byte);
  else
    etf_printf(out, "\\u%04x", (unsigned)c);
}

static void print_escaped(etf_printer *out, etf_text text, medium to) {
  while (text.size_bytes) {
    size_t ordinary = 0;
    while (ordinary < text.size_bytes && is_ordinary(text.data[ordinary]))
      ordinary++;
    etf_print_bytes(out, text.data, ordinary);
    text = etf_text_from(text, ordinary);
    if (!text.size_bytes)
      return;
    const char *from = text.data;
    uint32_t c = etf_text_take_character(&text);
    if (is_unsafe(c) || (to == JSON && c == '<')) {
      print_escape(out, c, *from, to);
      continue;
    }
    if ((to == JSON && (c == '"' || c == '\\')) || (to == CSV && c == '"'))
      etf_print(out, to == JSON ? "\\" : "\"");
    etf_print_bytes(out, from, (size_t)(text.data - from));
  }
}

static void print_fence(etf_printer *out, etf_text text) {
  size_t longest = 0;
  for (size_t i = 0, length = 0; i < text.size_bytes; i++) {
    length = text.data[i] == '`' ? length + 1 : 0;
    longest = length > longest ? length : longest;
  }
  for (size_t i = 0; i <= longest; i++)
    etf_print(out, "`");
}

void etf_print_code_span(etf_printer *out, etf_text text, bool is_in_table) {
  if (!text.size_bytes)
    return;
  // Markdown takes one space off each end.
  const bool is_padded = strchr("` ", text.data[0]) || strchr("` ", text.data[text.size_bytes - 1]);
  print_fence(out, text);
  etf_print(out, is_padded ? " " : "");
  for (size_t i = 0; i < text.size_bytes; i++) {
    etf_print(out, is_in_table && text.data[i] == '|' ? "\\" : "");
    etf_print_bytes(out, text.data + i, 1);
  }
  etf_print(out, is_padded ? " " : "");
  print_fence(out, text);
}

void etf_print_text(etf_printer *out, etf_text text) {
  etf_printer plain = {0};
  print_escaped(out->markdown ? &plain : out, text, TERMINAL);
  etf_print_code_span(out, etf_printed(&plain), false);
  etf_print_release(&plain, out);
}

void etf_print_csv_text(etf_printer *out, etf_text text) {
  size_t first = 0;
  bool quoted = false;
  for (size_t i = 0; i < text.size_bytes; i++) {
    first += first == i && text.data[i] == ' ';
    quoted |= text.data[i] == '"' || text.data[i] == ',' || text.data[i] == ';';
  }
  etf_print(out, quoted ? "\"" : "");
  if (first < text.size_bytes && text.data[first] && strchr("=+-@", text.data[first]))
    etf_print(out, "'");
  print_escaped(out, text, CSV);
  etf_print(out, quoted ? "\"" : "");
}

void etf_print_json_text(etf_printer *out, etf_text text) {
  etf_print(out, "\"");
  print_escaped(out, text, JSON);
  etf_print(out, "\"");
}

void etf_print_hex(etf_printer *out, etf_text bytes) {
  for (size_t i = 0; i < bytes.size_bytes; i++) {
    const char pair[] = {"0123456789abcdef"[(uint8_t)bytes.data[i] >> 4],
                         "0123456789abcdef"[bytes.data[i] & 15]};
    etf_print_bytes(out, pair, sizeof pair);
  }
}

void etf_print_json_hex(etf_printer *out, etf_text bytes) {
  etf_print(out, "\"");
  etf_print_hex(out, bytes);
  etf_print(out, "\"");
}
