// Bounds-checked access to a FlatBuffer at any alignment. An offset that leads outside marks the
// buffer damaged and reads as an absent field, so callers check once, at the end.
#ifndef ETF_BASE_FLATBUFFER_H
#define ETF_BASE_FLATBUFFER_H

#include <etfast/reader.h>

#include <string.h>

typedef struct etf_fb {
  const uint8_t *data;
  uint32_t size_bytes;
  uint32_t reach; // Just past the last byte that was needed.
  bool damaged;
} etf_fb;

// Position 0 holds the root offset, so `at` == 0 stands for an absent table or vector.
typedef struct etf_fb_table {
  uint32_t at, vtable, field_count;
} etf_fb_table;

typedef struct etf_fb_vector {
  uint32_t at, count;
} etf_fb_vector;

ETF_INLINE bool etf_fb_has(etf_fb *fb, uint64_t at, uint64_t size_bytes) {
  uint64_t end = at + size_bytes;
  if (!ETF_LIKELY(end <= fb->size_bytes)) {
    fb->damaged = true;
    return false;
  }
  fb->reach = end > fb->reach ? (uint32_t)end : fb->reach;
  return true;
}

ETF_INLINE uint64_t etf_load(const uint8_t *from, size_t size_bytes) {
  uint64_t value = 0;
  memcpy(&value, from, size_bytes);
  return value;
}

ETF_INLINE uint32_t etf_load32(const uint8_t *from) {
  return (uint32_t)etf_load(from, 4);
}

// Follows the offset at `at`, which is in bounds, to something with at least 4 bytes.
ETF_INLINE uint32_t etf_fb_follow(etf_fb *fb, uint32_t at) {
  uint64_t target = (uint64_t)at + etf_load32(fb->data + at);
  fb->damaged |= target == at;
  return etf_fb_has(fb, target, 4) ? (uint32_t)target : 0;
}

ETF_INLINE etf_fb_table etf_fb_table_at(etf_fb *fb, uint32_t at) {
  const etf_fb_table absent = {0, 0, 0};
  if (!at)
    return absent;
  uint32_t vtable = at - etf_load32(fb->data + at);
  if (!etf_fb_has(fb, vtable, 4))
    return absent;
  uint32_t vtable_bytes = (uint32_t)etf_load(fb->data + vtable, 2);
  fb->damaged |= vtable_bytes < 4 || vtable_bytes % 2;
  if (vtable_bytes < 4 || !etf_fb_has(fb, vtable, vtable_bytes))
    return absent;
  return (etf_fb_table){at, vtable, vtable_bytes / 2 - 2};
}

ETF_INLINE etf_fb_table etf_fb_root(etf_fb *fb) {
  return etf_fb_table_at(fb, etf_fb_has(fb, 0, 8) ? etf_fb_follow(fb, 0) : 0);
}

// A field's position, or 0.
ETF_INLINE uint32_t etf_fb_field(etf_fb *fb, etf_fb_table table, uint32_t field,
                                 size_t size_bytes) {
  if (field >= table.field_count)
    return 0;
  uint64_t offset = etf_load(fb->data + table.vtable + 4 + 2 * (size_t)field, 2);
  return offset && etf_fb_has(fb, table.at + offset, size_bytes) ? table.at + (uint32_t)offset : 0;
}

ETF_INLINE uint64_t etf_fb_scalar(etf_fb *fb, etf_fb_table table, uint32_t field, size_t size_bytes,
                                  uint64_t otherwise) {
  uint32_t at = etf_fb_field(fb, table, field, size_bytes);
  return at ? etf_load(fb->data + at, size_bytes) : otherwise;
}

ETF_INLINE int32_t etf_fb_int(etf_fb *fb, etf_fb_table table, uint32_t field, int32_t otherwise) {
  return (int32_t)etf_fb_scalar(fb, table, field, 4, (uint32_t)otherwise);
}

// Where a field points, or 0.
ETF_INLINE uint32_t etf_fb_target(etf_fb *fb, etf_fb_table table, uint32_t field) {
  uint32_t at = etf_fb_field(fb, table, field, 4);
  return at ? etf_fb_follow(fb, at) : 0;
}

ETF_INLINE etf_fb_table etf_fb_child(etf_fb *fb, etf_fb_table table, uint32_t field) {
  return etf_fb_table_at(fb, etf_fb_target(fb, table, field));
}

ETF_INLINE etf_fb_vector etf_fb_vector_of(etf_fb *fb, etf_fb_table table, uint32_t field,
                                          size_t item_bytes) {
  uint32_t at = etf_fb_target(fb, table, field), count = at ? etf_load32(fb->data + at) : 0;
  if (at && etf_fb_has(fb, at + 4, (uint64_t)count * item_bytes))
    return (etf_fb_vector){at + 4, count};
  return (etf_fb_vector){0, 0};
}

// Table `index` of a vector of tables whose items start at `at`. The index must be in range.
ETF_INLINE etf_fb_table etf_fb_item(etf_fb *fb, uint32_t at, size_t index) {
  return etf_fb_table_at(fb, etf_fb_follow(fb, at + 4 * (uint32_t)index));
}

ETF_INLINE etf_text etf_fb_bytes(etf_fb *fb, etf_fb_table table, uint32_t field) {
  etf_fb_vector bytes = etf_fb_vector_of(fb, table, field, 1);
  return (etf_text){bytes.at ? (const char *)fb->data + bytes.at : NULL, bytes.count};
}

ETF_INLINE etf_text etf_fb_string(etf_fb *fb, etf_fb_table table, uint32_t field) {
  etf_text text = etf_fb_bytes(fb, table, field);
  if (text.data &&
      etf_fb_has(fb, (uint64_t)((const uint8_t *)text.data - fb->data) + text.size_bytes, 1))
    fb->damaged |= text.data[text.size_bytes] != '\0';
  return text;
}

#endif
