// A magic, a version, the length of a header, the header as a Python dictionary, and the data.
#include "read/npy.h"

#include "base/flatbuffer.h"
#include "base/text.h"
#include "format/bytes.h"

#include <stdio.h>
#include <stdlib.h>

enum { VERSION_AT = 6, LENGTH_AT = 8, SMALLEST_FILE_BYTES = 12 };

const char *etf_npy_type(int32_t dtype) {
  static const char *const types[] = {
      [ETF_UINT8] = "|u1",    [ETF_INT8] = "|i1",     [ETF_INT16] = "<i2",   [ETF_INT32] = "<i4",
      [ETF_INT64] = "<i8",    [ETF_FLOAT16] = "<f2",  [ETF_FLOAT32] = "<f4", [ETF_FLOAT64] = "<f8",
      [ETF_BOOL] = "|b1",     [ETF_QINT8] = "|i1",    [ETF_QUINT8] = "|u1",  [ETF_QINT32] = "<i4",
      [ETF_QUINT4X2] = "|u1", [ETF_QUINT2X4] = "|u1", [ETF_BITS16] = "<u2",  [ETF_UINT16] = "<u2",
      [ETF_UINT32] = "<u4",   [ETF_UINT64] = "<u8"};
  return (uint32_t)dtype < ETF_COUNT_OF(types) ? types[dtype] : NULL;
}

// What follows the key in the dictionary, or null.
static const char *value_of(const char *header, const char *key) {
  const char *found = strstr(header, key);
  return found ? found + strlen(key) + strspn(found + strlen(key), "'\": ") : NULL;
}

static bool parse_header(etf_npy *npy, const char *header) {
  const char *type = value_of(header, "descr"), *order = value_of(header, "fortran_order"),
             *shape = value_of(header, "shape");
  if (!type || !order || !shape)
    return false;
  snprintf(npy->type, sizeof npy->type, "%.3s", type);
  npy->fortran_order = *order == 'T';
  for (npy->rank = 0;; npy->rank++) {
    shape += strcspn(shape, "0123456789)");
    if (*shape == ')')
      return true;
    if (!*shape || npy->rank == ETF_MAX_RANK)
      return false;
    char *end;
    npy->sizes[npy->rank] = strtoll(shape, &end, 10);
    shape = end;
  }
}

etf_status etf_npy_parse(etf_npy *npy, etf_text file, etf_error *error) {
  if (file.size_bytes < SMALLEST_FILE_BYTES || !etf_text_starts_with(file, "\x93NUMPY"))
    return ETF_SKIPPED;
  const size_t length_bytes = file.data[VERSION_AT] == 1 ? 2 : 4;
  const etf_text rest = etf_text_from(file, LENGTH_AT + length_bytes);
  const uint64_t promised = etf_load((const uint8_t *)file.data + LENGTH_AT, length_bytes);
  const size_t header_bytes = (size_t)ETF_MIN(promised, rest.size_bytes);
  char *header = strndup(rest.data, header_bytes);
  if (!header)
    return ETF_NO_MEMORY(error);
  const bool parsed = parse_header(npy, header);
  free(header);
  npy->data = etf_text_from(rest, header_bytes);
  return parsed ? ETF_OK : ETF_FAIL(error, ETF_ERROR_FORMAT, "the .npy header is damaged");
}
