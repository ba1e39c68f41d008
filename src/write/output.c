// Word-by-word output. After a stream's first error the rest goes nowhere.
#include "write/output.h"

void etf_output_flush(etf_output *out) {
  if (out->status == ETF_OK && out->cursor != out->buffer)
    out->status =
        out->stream->write(out->stream->context, out->buffer, (size_t)(out->cursor - out->buffer));
  out->cursor = out->buffer;
}

void etf_put32(etf_output *out, uint32_t word) {
  if (out->cursor == out->buffer_end)
    etf_output_flush(out);
  etf_store32(out->cursor, word);
  out->cursor += 4;
  out->position += 4;
}

void etf_put64(etf_output *out, uint64_t value) {
  etf_put32(out, (uint32_t)value);
  etf_put32(out, (uint32_t)(value >> 32));
}

void etf_put_words(etf_output *out, const void *words, uint32_t size_bytes) {
  const uint8_t *from = words;
  while (size_bytes) {
    if (out->cursor == out->buffer_end)
      etf_output_flush(out);
    uint32_t piece = ETF_MIN(size_bytes, (uint32_t)(out->buffer_end - out->cursor));
    etf_copy(out->cursor, from, piece);
    out->cursor += piece;
    out->position += piece;
    from += piece;
    size_bytes -= piece;
  }
}

void etf_put_padding(etf_output *out) {
  if (out->position % 8)
    etf_put32(out, 0);
}

void etf_put_offset(etf_output *out, uint32_t position) {
  etf_put32(out, position - out->position);
}

void etf_put_name(etf_output *out, uint32_t id) {
  etf_put32(out, id ? out->names_end - id - out->position : 0);
}

void etf_put_table(etf_output *out, uint32_t vtable) {
  etf_put32(out, out->position - (out->vtables + vtable));
}

void etf_put_holder(etf_output *out, uint32_t vtable) {
  etf_put_table(out, vtable);
  etf_put32(out, 4);
}
