// Finds plain base64 in text: a whole file of it, or a dump's lines among a console's other output.
#include "base/base64.h"
#include "read/finders.h"

#include <stdlib.h>

enum { HEADER_CHARS = 16 };

static bool is_all_base64(etf_text text) {
  for (size_t i = 0; i < text.size_bytes; i++)
    if (!etf_is_base64(text.data[i]) && text.data[i] != '\n' && text.data[i] != ' ' &&
        text.data[i] != '\t')
      return false;
  return true;
}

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

// Whether the word encodes a dump's first bytes; `*size_bytes` is 0 if there is no prefix.
static bool starts_dump(etf_text word, uint64_t *size_bytes) {
  *size_bytes = 0;
  if (word.size_bytes >= HEADER_CHARS &&
      etf_text_starts_with(word, "iUVURkxPRw")) // A raw log's magic.
    return true;
  // "ED00" at byte 8 encodes as "RDAw" at character 12; at byte 4, as "MD" at character 8.
  if (word.size_bytes < HEADER_CHARS ||
      (memcmp(word.data + 12, "RDAw", 4) != 0 && memcmp(word.data + 8, "MD", 2) != 0))
    return false;
  uint8_t header[HEADER_CHARS] = {0};
  etf_base64 decoder = {.bytes = {header, 0, sizeof header}};
  etf_base64_add(&decoder, (etf_text){word.data, HEADER_CHARS});
  bool has_prefix = etf_load32(header + 8) == ETF_DUMP_IDENTIFIER;
  *size_bytes = has_prefix ? (uint64_t)etf_load32(header) + 4 : 0;
  return has_prefix || etf_load32(header + 4) == ETF_DUMP_IDENTIFIER;
}

static etf_text longest_word(etf_text line) {
  etf_text longest = {line.data, 0};
  while (line.size_bytes) {
    etf_text word = take_word(&line);
    if (word.size_bytes >= longest.size_bytes)
      longest = word;
  }
  return longest;
}

// A line drawn across the console. No data is all dashes, and only URL-safe data has underscores.
static bool is_rule(etf_text word, const etf_base64 *decoder) {
  if (word.size_bytes < 3 || memcmp(word.data, word.data + 1, word.size_bytes - 1) != 0)
    return false;
  return word.data[0] == '-' || word.data[0] == '=' ||
         (word.data[0] == '_' && !decoder->is_url_safe);
}

static size_t digits_in(etf_text word) {
  while (word.size_bytes && word.data[word.size_bytes - 1] == '=')
    word.size_bytes--;
  return word.size_bytes;
}

// The dump's last, short line, which may have a time stamp in front that is longer than it.
static etf_text word_of_length(etf_text line, size_t digits) {
  etf_text found = {line.data, 0};
  while (line.size_bytes) {
    etf_text word = take_word(&line);
    if (digits_in(word) == digits && word.size_bytes % 4 == 0)
      found = word;
  }
  return found;
}

// Whether a line in the middle of a dump, which lacks `missing` digits, is the console's own.
static bool is_other_output(etf_text line, etf_text word, size_t width, uint64_t missing) {
  if (word.size_bytes >= width || digits_in(word) == missing)
    return false;
  return word.size_bytes < missing || word.size_bytes != line.size_bytes;
}

// Adds the lines that continue a wrapped dump. They are as wide as the first, but for the last;
// other lines are the console's own.
static bool add_wrapped_lines(etf_base64 *decoder, etf_text *text, size_t width,
                              uint64_t size_bytes) {
  size_t own_width = 0;
  while (text->size_bytes && decoder->bytes.count != size_bytes) {
    // Bytes past the dump's end are padding or another dump, and go on to the first short line.
    if (size_bytes && decoder->bytes.count > size_bytes)
      size_bytes = 0;
    etf_text rest = *text, line = etf_take_line(&rest), word = longest_word(line);
    uint64_t ignored,
        missing = size_bytes
                      ? ((size_bytes - decoder->bytes.count) * 8 - decoder->bit_count + 5) / 6
                      : UINT64_MAX;
    if (starts_dump(word, &ignored))
      break;
    *text = rest;
    if (is_rule(word, decoder))
      continue;
    bool is_last = word.size_bytes < width && !size_bytes;
    if (missing < width && word_of_length(line, (size_t)missing).size_bytes)
      word = word_of_length(line, (size_t)missing);
    else if (is_last ? !line.size_bytes : is_other_output(line, word, width, missing))
      continue;
    if (!etf_base64_add(decoder, word))
      return false;
    if (is_last || (word.size_bytes && word.data[word.size_bytes - 1] == '='))
      break;
    // The first line may be narrower, when a command stands before it.
    if (!own_width)
      width = own_width = word.size_bytes;
  }
  return true;
}

static etf_status find_among_lines(etf_trace *trace, etf_text text,
                                   etf_decoded_reader *read_decoded, etf_error *error) {
  etf_status status = ETF_SKIPPED;
  while (text.size_bytes && status <= ETF_SKIPPED) {
    bool may_wrap =
        true; // Once a line, or the next line would be scanned for each word of this one.
    for (etf_text line = etf_take_line(&text); line.size_bytes && status <= ETF_SKIPPED;) {
      etf_text word = take_word(&line);
      uint64_t size_bytes;
      if (!starts_dump(word, &size_bytes))
        continue;
      etf_base64 decoder = {0};
      bool is_closed = !may_wrap || word.data[word.size_bytes - 1] == '=' ||
                       (!size_bytes && line.size_bytes > 1);
      if (!etf_base64_add(&decoder, word) ||
          (!is_closed && !add_wrapped_lines(&decoder, &text, word.size_bytes, size_bytes))) {
        free(decoder.bytes.items);
        return ETF_NO_MEMORY(error);
      }
      may_wrap &= is_closed;
      etf_status found = read_decoded(trace, decoder.bytes.items, decoder.bytes.count, error);
      status = found == ETF_SKIPPED ? status : found;
    }
  }
  return status;
}

// Lines of one word each, all as wide as the first but for the last.
static bool is_evenly_wrapped(etf_text text) {
  size_t width = 0, narrow_lines = 0;
  while (text.size_bytes) {
    etf_text line = etf_take_line(&text), word = take_word(&line);
    if (is_rule(word, &(etf_base64){0}) && !line.size_bytes)
      continue;
    if (take_word(&line).size_bytes || (word.size_bytes && narrow_lines) ||
        (width && word.size_bytes > width))
      return false;
    width = width ? width : word.size_bytes;
    narrow_lines += word.size_bytes && word.size_bytes < width;
  }
  return true;
}

static etf_status find_in_whole(etf_trace *trace, etf_text text, etf_decoded_reader *read_decoded,
                                etf_error *error) {
  etf_base64 decoder = {0};
  while (text.size_bytes) {
    const etf_text line = etf_take_line(&text);
    if (!is_rule(longest_word(line), &decoder) && !etf_base64_add(&decoder, line)) {
      free(decoder.bytes.items);
      return ETF_NO_MEMORY(error);
    }
  }
  return read_decoded(trace, decoder.bytes.items, decoder.bytes.count, error);
}

etf_status etf_find_base64(etf_trace *trace, etf_lines *lines, etf_decoded_reader *read_decoded,
                           etf_error *error) {
  const etf_text text = lines->rest;
  lines->rest = etf_text_from(text, text.size_bytes);
  // Plain words are valid base64 too, so only an encoder's regular output is decoded as one.
  bool all_base64 = is_all_base64(text), regular = all_base64 && is_evenly_wrapped(text);
  etf_status status = regular ? find_in_whole(trace, text, read_decoded, error) : ETF_SKIPPED;
  if (status == ETF_SKIPPED)
    status = find_among_lines(trace, text, read_decoded, error);
  return status == ETF_SKIPPED && all_base64 && !regular
             ? find_in_whole(trace, text, read_decoded, error)
             : status;
}
