// Made-up inputs, raw files and .npy files.
#include "runner/inputs.hpp"

#include "cli/command_line.h"

#include <executorch/runtime/core/exec_aten/exec_aten.h>

#include <cstring>
#include <random>
#include <string_view>

extern "C" {
#include "model/describe.h"
#include "render/npy.h"
}

namespace etfast::runner {

namespace {

template <typename T> void fill_with_fractions(std::vector<uint8_t> &bytes, size_t seed) {
  std::mt19937 random(static_cast<uint32_t>(seed));
  for (size_t at = 0; at < bytes.size(); at += sizeof(T)) {
    // Multiples of 1/256 are exact in every floating-point type here.
    const T value(static_cast<float>(random() % 255 + 1) / 256);
    std::memcpy(&bytes[at], &value, sizeof value);
  }
}

struct NpyFile {
  std::string type;
  bool fortran_order = false;
  std::vector<int32_t> sizes;
  std::string_view data;
};

// What follows the key in the header's dictionary.
std::string_view value_of(std::string_view header, std::string_view key, const std::string &path) {
  const size_t at = header.find(key);
  const size_t value =
      at == std::string_view::npos ? at : header.find_first_not_of("'\": ", at + key.size());
  if (value == std::string_view::npos)
    etf_die("%s: the .npy header is damaged", path.c_str());
  return header.substr(value);
}

NpyFile parse_npy(std::string_view file, const std::string &path) {
  const size_t length_bytes = file[6] == 1 ? 2 : 4;
  uint32_t header_bytes = 0;
  std::memcpy(&header_bytes, file.data() + 8, length_bytes);
  const std::string_view header = file.substr(8 + length_bytes, header_bytes);
  NpyFile npy;
  npy.type = value_of(header, "descr", path).substr(0, 3);
  npy.fortran_order = value_of(header, "fortran_order", path)[0] == 'T';
  std::string_view shape = value_of(header, "shape", path);
  shape = shape.substr(0, shape.find(')'));
  for (size_t at = 0; (at = shape.find_first_of("0123456789", at)) != std::string_view::npos;
       at = shape.find(',', at))
    npy.sizes.push_back(
        static_cast<int32_t>(std::min(std::strtoll(&shape[at], nullptr, 10), 1LL * INT32_MAX)));
  npy.data = file.substr(8 + length_bytes + header.size());
  return npy;
}

std::string describe(const std::vector<int32_t> &sizes) {
  std::string text = "[";
  for (const int32_t size : sizes)
    text += (text.size() > 1 ? "," : "") + std::to_string(size);
  return text + "]";
}

// Moves the file's elements from its order to the tensor's.
std::vector<uint8_t> lay_out(const NpyFile &npy, const std::vector<uint8_t> &dim_order,
                             size_t width) {
  const std::vector<int32_t> strides = strides_of(npy.sizes, dim_order);
  const size_t rank = npy.sizes.size();
  std::vector<uint8_t> bytes(npy.data.size());
  for (size_t element = 0; element < bytes.size() / width; element++) {
    size_t rest = element, offset = 0;
    for (size_t k = 0; k < rank; k++) {
      const size_t dim = npy.fortran_order ? k : rank - 1 - k;
      offset += rest % static_cast<size_t>(npy.sizes[dim]) * static_cast<size_t>(strides[dim]);
      rest /= static_cast<size_t>(npy.sizes[dim]);
    }
    std::memcpy(&bytes[offset * width], &npy.data[element * width], width);
  }
  return bytes;
}

std::vector<uint8_t> read_npy(const NpyFile &npy, const std::string &path, int32_t dtype,
                              std::vector<int32_t> &sizes, const std::vector<uint8_t> &dim_order) {
  const char *wanted = etf_npy_type(dtype);
  if (!wanted || npy.type != wanted)
    etf_die("%s holds '%s', and the input is %s; convert it, or pass raw bytes", path.c_str(),
            npy.type.c_str(), etf_dtype_name(dtype));
  bool fits = npy.sizes.size() == sizes.size();
  size_t size_bytes = etf_dtype_size(dtype);
  for (size_t i = 0; fits && i < sizes.size(); i++) {
    fits = npy.sizes[i] <= sizes[i];
    size_bytes *= static_cast<size_t>(npy.sizes[i]);
  }
  if (!fits)
    etf_die("%s has the shape %s, and the input has %s", path.c_str(), describe(npy.sizes).c_str(),
            describe(sizes).c_str());
  if (npy.data.size() != size_bytes)
    etf_die("%s: its header promises %zu bytes of data, and it has %zu", path.c_str(), size_bytes,
            npy.data.size());
  sizes = npy.sizes;
  return lay_out(npy, dim_order, etf_dtype_size(dtype));
}

} // namespace

std::vector<int32_t> strides_of(const std::vector<int32_t> &sizes,
                                const std::vector<uint8_t> &dim_order) {
  std::vector<int32_t> strides(sizes.size());
  int32_t stride = 1;
  for (auto dim = dim_order.rbegin(); dim != dim_order.rend(); ++dim) {
    strides.at(*dim) = stride;
    stride *= std::max(sizes.at(*dim), 1);
  }
  return strides;
}

std::vector<uint8_t> make_input(int32_t dtype, size_t size_bytes, size_t seed) {
  std::vector<uint8_t> bytes(size_bytes);
  if (dtype == ETF_FLOAT32)
    fill_with_fractions<float>(bytes, seed);
  else if (dtype == ETF_FLOAT64)
    fill_with_fractions<double>(bytes, seed);
  else if (dtype == ETF_FLOAT16)
    fill_with_fractions<::executorch::aten::Half>(bytes, seed);
  else if (dtype == ETF_BFLOAT16)
    fill_with_fractions<::executorch::aten::BFloat16>(bytes, seed);
  else if (const size_t width = etf_dtype_size(dtype))
    for (size_t at = 0; at < size_bytes; at += width)
      bytes[at] = 1;
  return bytes;
}

std::vector<uint8_t> read_input(const std::string &path, int32_t dtype, std::vector<int32_t> &sizes,
                                const std::vector<uint8_t> &dim_order, size_t size_bytes) {
  etf_input input;
  etf_error error;
  if (etf_input_open(&input, path.c_str(), &error) != ETF_OK)
    etf_die("%s: %s", path.c_str(), error.message);
  const std::string file(input.data, input.data + input.size_bytes);
  etf_input_close(&input);
  if (file.size() >= 12 && file.compare(0, 6, "\x93NUMPY") == 0)
    return read_npy(parse_npy(file, path), path, dtype, sizes, dim_order);
  if (file.size() != size_bytes)
    etf_die("%s has %zu bytes, and the input, %s%s, needs %zu; pass raw bytes or a .npy file",
            path.c_str(), file.size(), etf_dtype_name(dtype), describe(sizes).c_str(), size_bytes);
  return {file.begin(), file.end()};
}

} // namespace etfast::runner
