// Finds dumps anywhere in a file by their identifier: with or without a size prefix, padded,
// appended, or inside a memory image.
#include "read/finders.h"

enum { IDENTIFIER_AT = 4, MAX_HEADER_BYTES = 4096 };

// Our footer lies behind the names, further than anything points. Without a prefix, look for it.
static uint32_t footer_end_after(const etf_dump *dump, uint32_t reach) {
  for (uint32_t at = ETF_ALIGN(reach, 4); at + 8 <= dump->size_bytes; at += 4) {
    const uint8_t *version = dump->data + at;
    if (etf_load32(version + 4) == ETF_FOOTER_MAGIC && etf_is_known_footer(etf_load32(version)) &&
        etf_load32(version - 4) <= at + 8 - reach)
      return at + 8;
    if (etf_load32(version) == ETF_DUMP_IDENTIFIER)
      break;
  }
  return reach;
}

static bool has_footer(const uint8_t *data, uint32_t size_bytes) {
  return size_bytes >= 4 && etf_load32(data + size_bytes - 4) == ETF_FOOTER_MAGIC;
}

static etf_status cut_short(etf_error *error, uint64_t promised, uint64_t present) {
  return ETF_FAIL(
      error, ETF_ERROR_FORMAT,
      "cut short: the header promises %s bytes, the file has %s; copy or capture it again",
      ETF_GROUPED(promised), ETF_GROUPED(present));
}

// Reads the dump whose root offset is at `root`. `before` bytes in front of it are unclaimed.
static etf_status read_candidate(const uint8_t *root, size_t before, size_t left,
                                 etf_budget *budget, etf_dump *dump, etf_error *error) {
  uint32_t prefix = before >= 4 ? etf_load32(root - 4) : 0, reach = 0;
  *dump = (etf_dump){.data = root, .size_bytes = (uint32_t)ETF_MIN(left, ETF_MAX_DUMP_BYTES)};
  // Four bytes in front, and no more, can only be a prefix; or padding, if they are zero.
  if (before == 4 && prefix) {
    if (prefix > left)
      return cut_short(error, (uint64_t)prefix + 4, (uint64_t)left + 4);
    dump->size_bytes = ETF_MIN(prefix, dump->size_bytes);
    dump->has_prefix = true;
    return etf_dump_check(dump, budget, &reach, error);
  }
  etf_status status = etf_dump_check(dump, budget, &reach, error);
  bool just_past_the_data =
      status == ETF_OK && prefix >= reach && prefix - reach < MAX_HEADER_BYTES;
  if (prefix > left && prefix <= ETF_MAX_DUMP_BYTES &&
      (status == ETF_ERROR_FORMAT || just_past_the_data))
    return cut_short(error, (uint64_t)prefix + 4, (uint64_t)left + 4);
  if (status != ETF_OK)
    return status;
  dump->has_prefix = prefix >= reach && prefix <= dump->size_bytes &&
                     (just_past_the_data || has_footer(root, prefix));
  dump->size_bytes = dump->has_prefix ? prefix : footer_end_after(dump, reach);
  return ETF_OK;
}

// Every writer puts the root table near the front. Code that merely mentions "ED00" does not pass.
static bool looks_like_a_dump(const uint8_t *root) {
  uint32_t offset = etf_load32(root);
  return offset >= 8 && offset < MAX_HEADER_BYTES && offset % 4 == 0;
}

etf_status etf_find_dumps(etf_trace *trace, etf_text *rest, etf_error *error) {
  const uint32_t identifier = ETF_DUMP_IDENTIFIER;
  const uint8_t *data = (const uint8_t *)rest->data, *end = data + rest->size_bytes,
                *claimed = data;
  *rest = (etf_text){0};
  size_t found = 0, damaged = 0;
  for (const uint8_t *from = data; (size_t)(end - from) >= IDENTIFIER_AT + sizeof identifier;) {
    const uint8_t *mark = memmem(from + IDENTIFIER_AT, (size_t)(end - from) - IDENTIFIER_AT,
                                 &identifier, sizeof identifier);
    if (!mark)
      break;
    const uint8_t *root = mark - IDENTIFIER_AT;
    size_t before = (size_t)(root - claimed);
    from = root + 1;
    if (!looks_like_a_dump(root))
      continue;
    etf_dump dump;
    etf_status status =
        read_candidate(root, before, (size_t)(end - root), &trace->budget, &dump, error);
    // A memory image may hold remains of older dumps. A file that starts as a dump may not.
    if (status == ETF_ERROR_FORMAT && before > 4) {
      damaged++;
      continue;
    }
    if (status != ETF_OK || (status = etf_trace_add_dump(trace, &dump, error)) != ETF_OK)
      return status;
    if (!trace->form && (!dump.has_prefix || before != 4))
      trace->form = dump.has_prefix ? "a dump inside other data" : "a dump without a size prefix";
    claimed = from = root + dump.size_bytes;
    found++;
    if (etf_starts_as_log((etf_text){(const char *)claimed, (size_t)(end - claimed)})) {
      *rest = (etf_text){(const char *)claimed, (size_t)(end - claimed)};
      break;
    }
  }
  trace->gaps.damaged_dumps += found ? (uint32_t)damaged : 0;
  if (found)
    return ETF_OK;
  return damaged ? ETF_ERROR_FORMAT : ETF_SKIPPED;
}
