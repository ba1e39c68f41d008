// Gathering by strides, and decoding each dtype. Quantized and packed types give their raw
// integers.
#include "tensors/elements.h"

#include "base/flatbuffer.h"
#include "format/bytes.h"

#include <math.h>

uint64_t etf_element_count(const etf_stored_tensor *tensor) {
  uint64_t count = 1;
  bool overflow = false;
  for (uint32_t i = 0; i < tensor->rank; i++) {
    if (!tensor->sizes[i])
      return 0;
    overflow |= __builtin_mul_overflow(count, (uint64_t)tensor->sizes[i], &count);
  }
  return overflow ? UINT64_MAX : count;
}

bool etf_have_same_sizes(const etf_stored_tensor *a, const etf_stored_tensor *b) {
  return a->rank == b->rank && memcmp(a->sizes, b->sizes, a->rank * sizeof *a->sizes) == 0;
}

void etf_set_strides(etf_stored_tensor *tensor, const uint8_t *dim_order) {
  uint64_t stride = 1;
  for (uint32_t i = tensor->rank; i--;) {
    const uint32_t dim = dim_order ? dim_order[i] : i;
    tensor->strides[dim] = (int64_t)stride;
    stride *= (uint64_t)tensor->sizes[dim];
  }
}

void etf_elements_begin(etf_elements *elements, const etf_stored_tensor *tensor,
                        const uint8_t *data) {
  *elements = (etf_elements){.tensor = tensor, .data = data, .count = etf_element_count(tensor)};
}

size_t etf_elements_next_raw(etf_elements *elements, uint8_t *batch) {
  const etf_stored_tensor *tensor = elements->tensor;
  size_t width = etf_dtype_size(tensor->dtype),
         length = (size_t)ETF_MIN(elements->count - elements->done, ETF_ELEMENT_BATCH);
  uint32_t last = tensor->rank - 1;
  for (size_t filled = 0, stretch; filled < length; filled += stretch) {
    bool contiguous = tensor->rank && tensor->strides[last] == 1;
    stretch = contiguous ? (size_t)ETF_MIN((uint64_t)(tensor->sizes[last] - elements->index[last]),
                                           length - filled)
                         : 1;
    memcpy(batch + filled * width, elements->data + elements->offset * width, stretch * width);
    for (size_t i = tensor->rank, step = stretch; i--; step = 1) {
      elements->index[i] += (int64_t)step;
      elements->offset += step * (size_t)tensor->strides[i];
      if (elements->index[i] < tensor->sizes[i])
        break;
      elements->offset -= (size_t)tensor->sizes[i] * (size_t)tensor->strides[i];
      elements->index[i] = 0;
    }
  }
  elements->done += length;
  return length;
}

// A sign, an exponent and a mantissa, with no value set aside.
static double small_float(uint32_t bits, int exponent_bits, int mantissa_bits, int bias) {
  uint32_t mantissa = bits & ((1U << mantissa_bits) - 1),
           exponent = bits >> mantissa_bits & ((1U << exponent_bits) - 1);
  uint64_t power_bits = (uint64_t)(1023 + (int)ETF_MAX(exponent, 1) - bias - mantissa_bits) << 52;
  double power;
  memcpy(&power, &power_bits, sizeof power);
  double magnitude = (mantissa + (exponent ? 1U << mantissa_bits : 0)) * power;
  return bits >> (exponent_bits + mantissa_bits) ? -magnitude : magnitude;
}

static double half(uint32_t bits) {
  if ((bits & 0x7c00) != 0x7c00)
    return small_float(bits, 5, 10, 15);
  if (bits & 0x3ff)
    return NAN;
  return bits & 0x8000 ? -INFINITY : INFINITY;
}

static double single(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

#define DECODE(type, expression)                                                                   \
  for (size_t i = 0; i < length; i++) {                                                            \
    type x;                                                                                        \
    memcpy(&x, raw + i * sizeof x, sizeof x);                                                      \
    batch[i] = (double)(expression);                                                               \
  }                                                                                                \
  break

static void decode(int32_t dtype, const uint8_t *raw, size_t length, double *batch) {
  // clang-format off
  switch (dtype) {
  case ETF_INT8: case ETF_QINT8:    DECODE(int8_t, x);
  case ETF_INT16:                   DECODE(int16_t, x);
  case ETF_UINT16: case ETF_BITS16: DECODE(uint16_t, x);
  case ETF_INT32: case ETF_QINT32:  DECODE(int32_t, x);
  case ETF_UINT32:                  DECODE(uint32_t, x);
  case ETF_INT64:                   DECODE(int64_t, x);
  case ETF_UINT64:                  DECODE(uint64_t, x);
  case ETF_BOOL:                    DECODE(uint8_t, x != 0);
  case ETF_FLOAT16:                 DECODE(uint16_t, half(x));
  case ETF_BFLOAT16:                DECODE(uint16_t, single((uint32_t)x << 16));
  case ETF_FLOAT32:                 DECODE(float, x);
  case ETF_FLOAT64:                 DECODE(double, x);
  case ETF_FLOAT8_E5M2:             DECODE(uint8_t, half((uint32_t)x << 8));
  case ETF_FLOAT8_E4M3FN:           DECODE(uint8_t, (x & 0x7f) == 0x7f ? NAN : small_float(x, 4, 3, 7));
  case ETF_FLOAT8_E5M2FNUZ:         DECODE(uint8_t, x == 0x80 ? NAN : small_float(x, 5, 2, 16));
  case ETF_FLOAT8_E4M3FNUZ:         DECODE(uint8_t, x == 0x80 ? NAN : small_float(x, 4, 3, 8));
  default:                          DECODE(uint8_t, x);
  }
  // clang-format on
}

size_t etf_elements_next(etf_elements *elements, double batch[ETF_ELEMENT_BATCH]) {
  uint8_t raw[8 * ETF_ELEMENT_BATCH];
  const size_t length = etf_elements_next_raw(elements, raw);
  decode(elements->tensor->dtype, raw, length, batch);
  return length;
}

// A float of 16 bits, rounded to the nearest. One that is too large becomes infinite.
static uint64_t encode_short_float(double value, int mantissa_bits, int bias) {
  const uint64_t infinity = (uint64_t)(2 * bias + 1) << mantissa_bits,
                 sign = signbit(value) ? 0x8000 : 0;
  if (!isfinite(value))
    return sign | infinity | (isnan(value) ? 1U << (mantissa_bits - 1) : 0);
  const int exponent = value == 0 ? 1 - bias : ETF_MAX(ilogb(value), 1 - bias);
  // The leading bit, and any carry out of the mantissa, add to the exponent.
  const uint64_t bits = ((uint64_t)(exponent + bias - 1) << mantissa_bits) +
                        (uint64_t)rint(ldexp(fabs(value), mantissa_bits - exponent));
  return sign | ETF_MIN(bits, infinity);
}

static uint64_t encode(double value, int32_t dtype) {
  uint64_t bits = 0;
  if (dtype == ETF_FLOAT64)
    memcpy(&bits, &value, sizeof value);
  else if (dtype == ETF_FLOAT32)
    memcpy(&bits, &(float){(float)value}, sizeof(float));
  else if (dtype == ETF_FLOAT16 || dtype == ETF_BFLOAT16)
    bits = dtype == ETF_FLOAT16 ? encode_short_float(value, 10, 15)
                                : encode_short_float(value, 7, 127);
  else if (fabs(value) < 0x1p53)
    bits = (uint64_t)(int64_t)value;
  return bits;
}

bool etf_encode_element(double value, int32_t dtype, uint8_t *to) {
  const uint64_t bits = encode(value, dtype);
  memcpy(to, &bits, etf_dtype_size(dtype));
  double stored;
  decode(dtype, to, 1, &stored);
  return etf_is_wide_float(dtype) ? isfinite(stored) || !isfinite(value) : stored == value;
}

// Adding one to an exponent of all ones carries into the sign's place. That works on every
// element of a word at once, and vectorises with no special instruction.
static bool has_full_exponent(const uint8_t *data, size_t size_bytes, uint64_t exponents) {
  enum { STRETCH_BYTES = 4096 };
  const uint64_t ones = exponents & ~(exponents << 1), carries = exponents << 1 & ~exponents;
  uint64_t sums = 0;
  size_t at = 0;
  for (; at + STRETCH_BYTES <= size_bytes && !(sums & carries); at += STRETCH_BYTES)
    for (size_t i = 0; i < STRETCH_BYTES; i += 8)
      sums |= (etf_load(data + at + i, 8) & exponents) + ones;
  for (; at < size_bytes && !(sums & carries); at += 8)
    sums |= (etf_load(data + at, ETF_MIN(8, size_bytes - at)) & exponents) + ones;
  return (sums & carries) != 0;
}

bool etf_may_be_not_finite(int32_t dtype, const uint8_t *data, size_t extent_bytes) {
  switch (dtype) {
  case ETF_FLOAT64:
    return has_full_exponent(data, extent_bytes, UINT64_C(0x7ff0000000000000));
  case ETF_FLOAT32:
    return has_full_exponent(data, extent_bytes, UINT64_C(0x7f8000007f800000));
  case ETF_BFLOAT16:
    return has_full_exponent(data, extent_bytes, UINT64_C(0x7f807f807f807f80));
  case ETF_FLOAT16:
    return has_full_exponent(data, extent_bytes, UINT64_C(0x7c007c007c007c00));
  case ETF_FLOAT8_E5M2:
  case ETF_FLOAT8_E4M3FN:
  case ETF_FLOAT8_E5M2FNUZ:
  case ETF_FLOAT8_E4M3FNUZ:
    return true;
  default:
    return false;
  }
}

uint64_t etf_hash_bytes(const uint8_t *data, size_t size_bytes) {
  uint64_t hash = size_bytes;
  for (size_t at = 0; at < size_bytes; at += 8) {
    hash ^= at + 8 <= size_bytes ? etf_load(data + at, 8) : etf_load(data + at, size_bytes - at);
    hash = (hash << 29 | hash >> 35) * UINT64_C(0x9e3779b97f4a7c15);
  }
  return hash;
}
