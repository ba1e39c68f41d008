// Finds plain base64 in text: a whole file of it, or a dump's lines among a console's other output.
#include "base/base64.h"
#include "read/finders.h"

#include <stdlib.h>

enum { HEADER_CHARS = 16 };

// Takes the next run of base64 characters off the line. Padding ends one, as in "dump=AAAA".
static etf_text take_word(etf_text *line) {
  size_t begin = 0;
  while (begin < line->size_bytes && !etf_is_base64(line->data[begin]))
    begin++;
  size_t end = begin;
  while (end < line->size_bytes && etf_is_base64(line->data[end]) && line->data[end] != '=')
    end++;
  while (end < line->size_bytes && line->data[end] == '=')
    end++;
  etf_text word = {line->data + begin, end - begin};
  *line = etf_text_from(*line, end);
  return word;
}

// Whether the word encodes the start of a dump or a log. `*size_bytes` is 0 if that does not say.
static bool starts_trace(etf_text word, uint64_t *size_bytes) {
  uint8_t header[HEADER_CHARS] = {0};
  etf_base64 decoder = {.bytes = {header, 0, sizeof header}};
  if (word.size_bytes >= HEADER_CHARS)
    etf_base64_add(&decoder, (etf_text){word.data, HEADER_CHARS});
  const etf_text bytes = {(const char *)header, sizeof header};
  *size_bytes = etf_text_has_at(bytes, 8, "ED00") ? (uint64_t)etf_load32(header) + 4 : 0;
  return etf_starts_as_dump(bytes) || etf_starts_as_log(bytes);
}

// The part of a line that goes on with a wrapped trace; absent if the line is the console's own. It
// is as wide as the first line, unless it is the last. `missing` digits are yet to come, or 0.
static etf_text piece_of(etf_text line, size_t width, uint64_t missing) {
  etf_text piece = {0};
  while (line.size_bytes) {
    const etf_text word = take_word(&line);
    const char *padding = memchr(word.data, '=', word.size_bytes);
    const size_t digits = padding ? (size_t)(padding - word.data) : word.size_bytes;
    const bool could_end = digits > missing && !line.size_bytes && word.size_bytes % 4 == 0;
    if (digits && (word.size_bytes >= width || digits == missing || could_end))
      piece = word;
  }
  return piece;
}

static bool add_wrapped_lines(etf_base64 *decoder, etf_text *text, etf_text piece,
                              uint64_t size_bytes) {
  const size_t width = piece.size_bytes;
  while (text->size_bytes && decoder->bytes.count != size_bytes && piece.size_bytes >= width &&
         piece.data[piece.size_bytes - 1] != '=') {
    // Bytes past the dump's end are padding or another dump, and go on to the first short line.
    const uint64_t missing_bytes = size_bytes - ETF_MIN(size_bytes, decoder->bytes.count);
    etf_text rest = *text;
    const etf_text next =
        piece_of(etf_take_line(&rest), width,
                 missing_bytes ? (8 * missing_bytes - decoder->bit_count + 5) / 6 : 0);
    if (starts_trace(next, &(uint64_t){0}))
      break;
    *text = rest;
    if (next.data && !etf_base64_add(decoder, piece = next))
      return false;
  }
  return true;
}

static etf_status decode(etf_trace *trace, etf_text first, etf_text *later_lines,
                         uint64_t size_bytes, etf_error *error) {
  etf_base64 decoder = {0};
  if (etf_base64_add(&decoder, first) &&
      (!later_lines || add_wrapped_lines(&decoder, later_lines, first, size_bytes)))
    return etf_read_decoded(trace, decoder.bytes.items, decoder.bytes.count, error);
  free(decoder.bytes.items);
  return ETF_NO_MEMORY(error);
}

// Such a file may be narrowly wrapped, or hold a memory image with a dump anywhere in it.
static bool is_only_base64(etf_text text) {
  for (size_t i = 0; i < text.size_bytes; i++)
    if (!etf_is_base64(text.data[i]) && text.data[i] != '\n')
      return false;
  return true;
}

etf_status etf_find_base64(etf_trace *trace, etf_text text, etf_error *error) {
  etf_text from_start = text;
  uint64_t size_bytes;
  if (is_only_base64(text) && !starts_trace(take_word(&from_start), &size_bytes)) {
    const etf_status status = decode(trace, text, NULL, 0, error);
    if (status != ETF_SKIPPED)
      return status;
  }
  etf_status status = ETF_SKIPPED;
  while (text.size_bytes && status <= ETF_SKIPPED)
    for (etf_text line = etf_take_line(&text); line.size_bytes && status <= ETF_SKIPPED;) {
      const etf_text word = take_word(&line);
      if (!starts_trace(word, &size_bytes))
        continue;
      // A space may follow it, but no more.
      const bool may_wrap = line.size_bytes <= 1;
      const etf_status found = decode(trace, word, may_wrap ? &text : NULL, size_bytes, error);
      status = found == ETF_SKIPPED ? status : found;
    }
  return status;
}
