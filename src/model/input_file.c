// Checks a file against the input that it is for, and lays its elements out.
#include "model/input_file.h"

#include "format/bytes.h"
#include "model/describe.h"
#include "os/files.h"
#include "read/npy.h"

void etf_model_input_strides(const etf_model_input *input, int32_t *strides) {
  uint32_t stride = 1;
  for (uint32_t i = input->rank; i--;) {
    strides[input->dim_order[i]] = (int32_t)stride;
    stride *= (uint32_t)ETF_MAX(input->sizes[input->dim_order[i]], 1);
  }
}

static const char *shape_of(etf_describer *describer, const etf_model_input *input) {
  int64_t sizes[ETF_MAX_RANK];
  for (uint32_t i = 0; i < input->rank; i++)
    sizes[i] = input->sizes[i];
  return etf_describe_list(describer, sizes, input->rank).data;
}

// Moves the file's elements from its order to the input's.
static void lay_out(etf_model_input *input, const etf_npy *npy) {
  const size_t width = etf_dtype_size(input->dtype);
  int32_t strides[ETF_MAX_RANK];
  etf_model_input_strides(input, strides);
  for (size_t element = 0; element < input->size_bytes / width; element++) {
    size_t rest = element, offset = 0;
    for (uint32_t i = 0; i < input->rank; i++) {
      const uint32_t dim = npy->fortran_order ? i : input->rank - 1 - i;
      offset += rest % (size_t)input->sizes[dim] * (size_t)strides[dim];
      rest /= (size_t)input->sizes[dim];
    }
    memcpy(input->bytes + offset * width, npy->data.data + element * width, width);
  }
}

static etf_status take_npy(etf_model_input *input, const etf_npy *npy, const char *path,
                           etf_describer *describer, etf_error *error) {
  const char *wanted = etf_npy_type(input->dtype);
  // A type that NumPy lacks, such as bfloat16, is saved as so many opaque bytes.
  const char opaque[] = {'V', (char)('0' + etf_dtype_size(input->dtype)), '\0'};
  if (wanted ? strcmp(npy->type, wanted) != 0 : !*npy->type || strcmp(npy->type + 1, opaque) != 0)
    return ETF_FAIL(error, ETF_ERROR_ARGUMENT, "%s holds '%s', and the input is %s; convert it",
                    path, npy->type, etf_dtype_name(input->dtype));
  bool fits = npy->rank == input->rank;
  size_t size_bytes = etf_dtype_size(input->dtype);
  for (uint32_t i = 0; fits && i < input->rank; i++) {
    fits = input->is_static ? npy->sizes[i] == input->sizes[i] : npy->sizes[i] <= input->sizes[i];
    size_bytes *= (size_t)npy->sizes[i];
  }
  if (!fits)
    return ETF_FAIL(error, ETF_ERROR_ARGUMENT, "%s has the shape %s, and the input has %s%s", path,
                    etf_describe_list(describer, npy->sizes, npy->rank).data,
                    input->is_static ? "" : "at most ", shape_of(describer, input));
  if (npy->data.size_bytes != size_bytes)
    return ETF_FAIL(error, ETF_ERROR_FORMAT,
                    "%s: its header promises %zu bytes of data, and it has %zu", path, size_bytes,
                    npy->data.size_bytes);
  for (uint32_t i = 0; i < input->rank; i++)
    input->sizes[i] = (int32_t)npy->sizes[i];
  input->size_bytes = size_bytes;
  lay_out(input, npy);
  return ETF_OK;
}

static etf_status take_raw(etf_model_input *input, etf_text raw, const char *path,
                           etf_describer *describer, etf_error *error) {
  if (raw.size_bytes != input->size_bytes)
    return ETF_FAIL(
        error, ETF_ERROR_ARGUMENT,
        "%s has %zu bytes, and the input, %s%s, needs %zu; pass raw bytes or a .npy file", path,
        raw.size_bytes, etf_dtype_name(input->dtype), shape_of(describer, input),
        input->size_bytes);
  if (raw.size_bytes)
    memcpy(input->bytes, raw.data, raw.size_bytes);
  return ETF_OK;
}

etf_status etf_model_input_read(etf_model_input *input, const char *path, etf_error *error) {
  etf_input file;
  etf_npy npy;
  etf_describer describer = {0};
  etf_status status = etf_input_open(&file, path, error);
  if (status == ETF_OK)
    status = etf_npy_parse(&npy, etf_input_bytes(&file), error);
  if (status == ETF_OK)
    status = take_npy(input, &npy, etf_path_name(path), &describer, error);
  else if (status == ETF_SKIPPED)
    status = take_raw(input, etf_input_bytes(&file), path, &describer, error);
  else
    etf_error_name_file(error, path);
  etf_describer_free(&describer);
  etf_input_close(&file);
  return status;
}
