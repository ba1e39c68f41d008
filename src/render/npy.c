// Version 1.0 of the .npy format.
#include "render/views.h"

#include "format/bytes.h"
#include "read/npy.h"
#include "tensors/elements.h"

static void print_header(etf_printer *out, const char *type, const etf_stored_tensor *tensor) {
  enum { PREAMBLE_BYTES = 10, ALIGNMENT = 64 };
  char header[128 + 24 * ETF_MAX_RANK];
  size_t length = (size_t)snprintf(header, sizeof header,
                                   "{'descr': '%s', 'fortran_order': False, 'shape': (", type);
  for (uint32_t i = 0; i < tensor->rank; i++)
    length += (size_t)snprintf(header + length, sizeof header - length, "%lld,",
                               (long long)tensor->sizes[i]);
  length += (size_t)snprintf(header + length, sizeof header - length, "), }");
  size_t padded = ETF_ALIGN(PREAMBLE_BYTES + length + 1, ALIGNMENT) - PREAMBLE_BYTES;
  const uint8_t preamble[PREAMBLE_BYTES] = {
      0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, (uint8_t)padded, (uint8_t)(padded >> 8)};
  etf_print_bytes(out, (const char *)preamble, sizeof preamble);
  etf_print_bytes(out, header, length);
  etf_printf(out, "%*s\n", (int)(padded - length - 1), "");
}

void etf_print_npy(etf_printer *out, const etf_tensor_row *row) {
  etf_stored_tensor tensor;
  etf_elements elements;
  etf_tensor_shape(row, &tensor);
  etf_elements_begin(&elements, &tensor, row->data);
  const char *type = etf_npy_type(tensor.dtype);
  print_header(out, type ? type : "<f4", &tensor);
  uint8_t raw[8 * ETF_ELEMENT_BATCH];
  for (size_t length; type && (length = etf_elements_next_raw(&elements, raw));)
    etf_print_bytes(out, (const char *)raw, length * etf_dtype_size(tensor.dtype));
  double batch[ETF_ELEMENT_BATCH];
  for (size_t length; row->data && (length = etf_elements_next(&elements, batch));)
    for (size_t i = 0; i < length; i++)
      etf_print_bytes(out, (const char *)&(float){(float)batch[i]}, sizeof(float));
}
