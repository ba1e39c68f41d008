// A zip archive is told by the name of its first member.
#include "read/file_kinds.h"

#include "base/flatbuffer.h"
#include "format/bytes.h"
#include "os/files.h"

enum { START_BYTES = 512, FIRST_NAME_AT = 30, FIRST_NAME_SIZE_AT = 26 };

#define EXPORT "export it to a .pte file, with to_executorch()"

typedef struct known {
  etf_file_kind kind;
  size_t at;
  const char *mark, *in_first_name, *what, *advice;
} known;

// A dump's size prefix can look like any mark, so it stands first.
static const known files[] = {
    {ETF_FILE_DUMP, 8, "ED00", NULL, "an ETDump", "`etfast report` reads it"},
    {ETF_FILE_DUMP, 4, "ED00", NULL, "an ETDump", "`etfast report` reads it"},
    {ETF_FILE_MODEL, 4, "ET12", NULL, "a model (.pte)", "`etfast run MODEL.pte -o DUMP` runs it"},
    {ETF_FILE_MODEL, 4, "BP08", NULL, "a bundled model (.bpte)",
     "`etfast run MODEL.bpte -o DUMP` runs it"},
    {ETF_FILE_WEIGHTS, 4, "FT01", NULL, "a .ptd file of weights",
     "name the .pte file, and this with --data"},
    {ETF_FILE_NPY, 0, "\x93NUMPY", NULL, "a NumPy array (.npy)", "it goes with --input"},
    {ETF_FILE_NPZ, 0, "PK\3\4", ".npy", "a NumPy archive (.npz)", "it goes with --input"},
    {ETF_FILE_ETRECORD, 0, "PK\3\4", "ETRECORD_V", "an ETRecord", "it goes with --etrecord"},
    {ETF_FILE_OTHER_MODEL, 0, "PK\3\4", "program.", "a .ptn package, which etfast cannot read",
     EXPORT},
    {ETF_FILE_OTHER_MODEL, 0, "PK\3\4", "/data", "a PyTorch file (.pt or .pt2)",
     "export a model to .pte with to_executorch(), and save a tensor with numpy.save"},
    {ETF_FILE_ZIP, 0, "PK\3\4", NULL, "a zip archive", "unpack it"},
    {ETF_FILE_OTHER_MODEL, 0, "\x80\x02\x8a\x0a", NULL, "a PyTorch file (.pt)", EXPORT},
    {ETF_FILE_OTHER_MODEL, 4, "TFL3", NULL, "a LiteRT model (.tflite)", "etfast is for ExecuTorch"},
    {ETF_FILE_OTHER_MODEL, 0, "GGUF", NULL, "a GGUF model", "etfast is for ExecuTorch"},
    {ETF_FILE_OTHER, 0, "version https://git-lfs", NULL, "a Git LFS pointer",
     "fetch the real file with `git lfs pull`"}};

// It has no mark. Its first fields are a small version, and the name of the tool that made it.
static bool is_onnx(etf_text bytes) {
  if (bytes.size_bytes < 8 || bytes.data[0] != 8 || (uint8_t)bytes.data[1] > 31 ||
      bytes.data[2] != 0x12)
    return false;
  const etf_text producer = {bytes.data + 4, ETF_MIN((uint8_t)bytes.data[3], bytes.size_bytes - 4)};
  return etf_text_holds(producer, "torch") || etf_text_holds(producer, "onnx");
}

static etf_text first_name(etf_text zip) {
  if (zip.size_bytes < FIRST_NAME_AT)
    return (etf_text){0};
  const uint64_t size_bytes = etf_load((const uint8_t *)zip.data + FIRST_NAME_SIZE_AT, 2);
  return (etf_text){zip.data + FIRST_NAME_AT,
                    (size_t)ETF_MIN(size_bytes, zip.size_bytes - FIRST_NAME_AT)};
}

static known identify(etf_text bytes) {
  for (const known *one = files; one != files + ETF_COUNT_OF(files); one++)
    if (etf_text_has_at(bytes, one->at, one->mark) &&
        (!one->in_first_name || etf_text_holds(first_name(bytes), one->in_first_name)))
      return *one;
  if (is_onnx(bytes))
    return (known){ETF_FILE_OTHER_MODEL, .what = "an ONNX model",
                   .advice = "export the PyTorch model to a .pte file"};
  return (known){ETF_FILE_UNKNOWN};
}

etf_file_kind etf_kind_of_file(etf_text bytes) {
  return identify(bytes).kind;
}

etf_status etf_refuse_other_kind(etf_text bytes, etf_file_kind wanted, etf_error *error) {
  static const char *const names[] = {
      [ETF_FILE_UNKNOWN] = "a debug buffer", [ETF_FILE_MODEL] = "a .pte file",
      [ETF_FILE_WEIGHTS] = "a .ptd file",    [ETF_FILE_DUMP] = "a dump",
      [ETF_FILE_ETRECORD] = "an ETRecord",   [ETF_FILE_NPY] = "an input",
      [ETF_FILE_OTHER] = "a library"};
  const known found = identify(bytes);
  // An ETRecord may have been zipped anew, in another order.
  if (!found.kind || (found.kind == wanted && wanted != ETF_FILE_OTHER) ||
      (found.kind == ETF_FILE_ZIP && wanted == ETF_FILE_ETRECORD))
    return ETF_OK;
  return ETF_FAIL(error, ETF_ERROR_FORMAT, "is %s, not %s; %s", found.what, names[wanted],
                  found.advice);
}

static etf_text read_start(const char *path, char start[START_BYTES]) {
  etf_file_facts facts;
  const int file =
      etf_path_describe(path, &facts) && facts.is_regular ? etf_file_open_to_read(path) : -1;
  const int64_t size_bytes = file < 0 ? 0 : etf_file_read_at(file, start, START_BYTES, 0);
  if (file >= 0)
    etf_file_close(file);
  return (etf_text){start, (size_t)ETF_MAX(size_bytes, 0)};
}

etf_status etf_refuse_other_path(const char *path, etf_file_kind wanted, etf_error *error) {
  char start[START_BYTES];
  const etf_status status = etf_refuse_other_kind(read_start(path, start), wanted, error);
  if (status != ETF_OK)
    etf_error_name_file(error, path);
  return status;
}

etf_file_kind etf_kind_of_path(const char *path) {
  char start[START_BYTES];
  return etf_kind_of_file(read_start(path, start));
}

bool etf_is_model_path(const char *path) {
  const char *extension = strrchr(path, '.');
  const etf_file_kind kind = etf_kind_of_path(path);
  return (extension && strcmp(extension, ".pte") == 0) || kind == ETF_FILE_MODEL ||
         kind == ETF_FILE_WEIGHTS || kind == ETF_FILE_OTHER_MODEL;
}
