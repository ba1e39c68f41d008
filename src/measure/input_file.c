// Checks a file against the input that it is for, and lays its elements out.
#include "measure/input_file.h"

#include "format/bytes.h"
#include "model/describe.h"
#include "os/command.h"
#include "os/files.h"
#include "read/file_kinds.h"
#include "read/npy.h"
#include "tensors/elements.h"
#include "terminal/command_line.h"

void etf_model_input_strides(const etf_model_input *input, int32_t *strides) {
  uint32_t stride = 1;
  for (uint32_t i = input->rank; i--;) {
    strides[input->dim_order[i]] = (int32_t)stride;
    stride *= (uint32_t)ETF_MAX(input->sizes[input->dim_order[i]], 1);
  }
}

void etf_model_input_allocate(etf_model_input *input) {
  if (!(input->bytes = calloc(input->size_bytes + 1, 1)))
    etf_die("out of memory");
}

static const char *shape_of(etf_describer *describer, const etf_model_input *input) {
  int64_t sizes[ETF_MAX_RANK];
  for (uint32_t i = 0; i < input->rank; i++)
    sizes[i] = input->sizes[i];
  return etf_describe_list(describer, sizes, input->rank).data;
}

// NumPy's type as ours, or -1. It has none for some of ours, and saves those as opaque bytes.
static int32_t dtype_of(const etf_npy *npy, int32_t wanted) {
  if (npy->type[0] && npy->type[1] == 'V')
    return !etf_npy_type(wanted) && npy->type[2] - '0' == (int)etf_dtype_size(wanted) ? wanted : -1;
  for (int32_t dtype = 0; npy->type[0] && dtype <= ETF_UINT64; dtype++)
    if (etf_npy_type(dtype) && strcmp(etf_npy_type(dtype) + 1, npy->type + 1) == 0)
      return etf_npy_type(wanted) && strcmp(etf_npy_type(wanted), etf_npy_type(dtype)) == 0 ? wanted
                                                                                            : dtype;
  return -1;
}

// The array with the input's rank. Leading dimensions of 1, such as a batch's, come and go.
static bool fit_shape(const etf_npy *npy, const etf_model_input *input, etf_stored_tensor *array) {
  int64_t strides[ETF_MAX_RANK];
  uint64_t stride = 1;
  bool fits = true;
  for (uint32_t i = 0; i < npy->rank; i++) {
    const uint32_t dim = npy->fortran_order ? i : npy->rank - 1 - i;
    strides[dim] = (int64_t)stride;
    stride *= (uint64_t)npy->sizes[dim];
    fits &= dim + input->rank >= npy->rank || npy->sizes[dim] == 1;
  }
  array->rank = input->rank;
  for (uint32_t dim = 0; dim < input->rank; dim++) {
    const bool is_added = dim + npy->rank < input->rank;
    array->sizes[dim] = is_added ? 1 : npy->sizes[dim + npy->rank - input->rank];
    array->strides[dim] = is_added ? 0 : strides[dim + npy->rank - input->rank];
    fits &= input->is_static ? array->sizes[dim] == input->sizes[dim]
                             : array->sizes[dim] <= input->sizes[dim];
  }
  return fits;
}

static uint8_t *in_our_byte_order(const etf_npy *npy, size_t width) {
  uint8_t *copy = malloc(npy->data.size_bytes + 1);
  if (!copy)
    etf_die("out of memory");
  for (size_t i = 0; i < npy->data.size_bytes; i++)
    copy[npy->type[0] == '>' ? i ^ (width - 1) : i] = (uint8_t)npy->data.data[i];
  return copy;
}

// The array's elements are walked in the order in which the input has them in memory.
static void convert(etf_model_input *input, const etf_stored_tensor *array, const uint8_t *data,
                    const char *name) {
  etf_stored_tensor ordered = *array;
  for (uint32_t i = 0; i < input->rank; i++) {
    ordered.sizes[i] = array->sizes[input->dim_order[i]];
    ordered.strides[i] = array->strides[input->dim_order[i]];
  }
  etf_elements elements;
  etf_elements_begin(&elements, &ordered, data);
  const size_t width = etf_dtype_size(input->dtype);
  double batch[ETF_ELEMENT_BATCH];
  for (uint8_t *to = input->bytes; elements.done < elements.count;
       to = input->bytes + elements.done * width) {
    if (array->dtype == input->dtype) {
      etf_elements_next_raw(&elements, to);
      continue;
    }
    for (size_t i = 0, length = etf_elements_next(&elements, batch); i < length; i++)
      if (!etf_encode_element(batch[i], input->dtype, to + i * width))
        etf_die("%s holds the %s value %.17g, which the input's %s cannot hold", name,
                etf_dtype_name(array->dtype), batch[i], etf_dtype_name(input->dtype));
  }
}

static void take_npy(etf_model_input *input, const etf_npy *npy, const char *name,
                     etf_describer *describer) {
  etf_stored_tensor array = {.dtype = dtype_of(npy, input->dtype)};
  if (array.dtype < 0)
    etf_die("%s holds '%s', and the input is %s; convert it", name, npy->type,
            etf_dtype_name(input->dtype));
  if (!fit_shape(npy, input, &array))
    etf_die("%s has the shape %s, and the input has %s%s", name,
            etf_describe_list(describer, npy->sizes, npy->rank).data,
            input->is_static ? "" : "at most ", shape_of(describer, input));
  const size_t count = (size_t)etf_element_count(&array), width = etf_dtype_size(array.dtype);
  if (npy->data.size_bytes != count * width)
    etf_die("%s: its header promises %zu bytes of data, and it has %zu", name, count * width,
            npy->data.size_bytes);
  for (uint32_t i = 0; i < input->rank; i++)
    input->sizes[i] = (int32_t)array.sizes[i];
  input->size_bytes = count * etf_dtype_size(input->dtype);
  etf_model_input_allocate(input);
  uint8_t *data = in_our_byte_order(npy, width);
  convert(input, &array, data, name);
  free(data);
}

void etf_model_input_read(etf_model_input *input, etf_input_file file) {
  etf_npy npy;
  etf_error error;
  etf_describer describer = {0};
  const etf_status status = etf_npy_parse(&npy, file.bytes, &error);
  if (status == ETF_OK)
    take_npy(input, &npy, file.name, &describer);
  else if (status != ETF_SKIPPED ||
           (file.bytes.size_bytes != input->size_bytes &&
            etf_refuse_other_kind(file.bytes, ETF_FILE_NPY, &error) != ETF_OK))
    etf_die("%s: %s", file.name, error.message);
  else if (file.bytes.size_bytes != input->size_bytes)
    etf_die("%s has %zu bytes, and the input, %s%s, needs %zu; pass raw bytes or a .npy file",
            file.name, file.bytes.size_bytes, etf_dtype_name(input->dtype),
            shape_of(&describer, input), input->size_bytes);
  if (status != ETF_OK) {
    etf_model_input_allocate(input);
    if (input->size_bytes)
      memcpy(input->bytes, file.bytes.data, input->size_bytes);
  }
  etf_describer_free(&describer);
}

// For each member, it prints a name and a size, each ended by a zero, and then the bytes. An empty
// name ends the list.
static const char unpack[] =
    "import os, sys, zipfile\n"
    "path, out = os.environ['ETFAST_NPZ_PATH'], sys.stdout.buffer\n"
    "try:\n"
    "    archive = zipfile.ZipFile(path)\n"
    "    assert sum(one.file_size for one in archive.infolist()) < 1 << 31\n"
    "    for one in archive.infolist():\n"
    "        name, data = f'{one.filename} of {os.path.basename(path)}', archive.read(one)\n"
    "        out.write(os.fsencode(f'{name}\\0{len(data)}\\0') + data)\n"
    "    out.write(b'\\0')\n"
    "except Exception:\n"
    "    pass\n";

static etf_input_files all_files;
static etf_inputs all_bytes;

static void keep(etf_input bytes) {
  if (!ETF_APPEND(all_bytes, bytes))
    etf_die("out of memory");
}

static void add_file(etf_input_file file) {
  if (!ETF_APPEND(all_files, file))
    etf_die("out of memory");
}

static void add_members(const char *path) {
  etf_printer members = {0};
  etf_command_set_variable("ETFAST_NPZ_PATH", path);
  etf_command_capture_python(unpack, etf_printer_stream(&members));
  const size_t size_bytes = members.bytes.count;
  etf_print_bytes(&members, "\0", 2);
  keep((etf_input){(uint8_t *)members.bytes.items, members.bytes.count});
  size_t at = 0;
  while (!members.error && at < size_bytes && members.bytes.items[at]) {
    char *name = members.bytes.items + at, *data;
    const size_t data_bytes = (size_t)strtoull(name + strlen(name) + 1, &data, 10);
    add_file((etf_input_file){name, {data + 1, data_bytes}});
    at = (size_t)(data + 1 - members.bytes.items) + data_bytes;
  }
  if (at + 1 != size_bytes)
    etf_die("%s cannot be unpacked: a .npz file must be whole and under 2 GiB, and needs python3 "
            "on the PATH",
            path);
}

etf_input_files etf_read_input_files(etf_paths paths) {
  for (size_t i = 0; i < paths.count; i++) {
    etf_input file;
    etf_error error;
    if (etf_kind_of_path(paths.items[i]) == ETF_FILE_NPZ) {
      add_members(paths.items[i]);
      continue;
    }
    if (etf_input_open(&file, paths.items[i], &error) != ETF_OK)
      etf_die("%s: %s", paths.items[i], error.message);
    keep(file);
    add_file((etf_input_file){etf_path_name(paths.items[i]), etf_input_bytes(&file)});
  }
  return all_files;
}

void etf_forget_input_files(void) {
  while (all_bytes.count)
    etf_input_close(&all_bytes.items[--all_bytes.count]);
  all_files.count = 0;
}
