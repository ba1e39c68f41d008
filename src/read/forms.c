// The forms that a trace arrives in, and the files that are taken for one by mistake.
#include "read/forms.h"

#include "read/finders.h"
#include "read/plain_text.h"

#include <stdlib.h>

#define MAX_FILE_BYTES (UINT64_C(64) << 30)
#define MAX_TEXT_BYTES (UINT64_C(8) << 30)
#define TRACING_ADVICE                                                                             \
  "build ExecuTorch with -DEXECUTORCH_ENABLE_EVENT_TRACER=ON, give the tracer to the Module, and " \
  "write the dump after a run"

// Logs stand first: a static buffer holds both, and its log has all that its dump has.
static const struct {
  bool (*starts)(etf_text bytes);
  etf_binary_finder *find;
} binary_forms[] = {{etf_starts_as_log, etf_find_logs}, {etf_starts_as_dump, etf_find_dumps}};

// The last one has no mark, and gets the text between the others' traces.
static const struct {
  etf_text (*before)(etf_text text);
  etf_text_finder *find;
} text_forms[] = {{etf_before_frames, etf_find_frames}, {NULL, etf_find_base64}};

static const struct {
  size_t at;
  const char *mark, *advice;
} foreign_files[] = {
    {4, "ET12", "is a model (.pte), not a dump; `etfast run MODEL.pte -o DUMP` makes one"},
    {0, "PK\3\4",
     "is a zip archive, such as an ETRecord, not a dump; unpack it or pass the .etdp file"},
    {0, "version https://git-lfs",
     "is a Git LFS pointer; fetch the real file with `git lfs pull`"}};

static const struct {
  const char *mark, *name;
} compressors[] = {{"\x1f\x8b\x08", "gzip"},
                   {"\x28\xb5\x2f\xfd", "zstd"},
                   {"\xfd\x37zXZ", "xz"},
                   {"BZh91AY&SY", "bzip2"},
                   {"\x04\x22\x4d\x18", "lz4"}};

const char *etf_compressor_of(etf_text bytes) {
  for (size_t i = 0; i < ETF_COUNT_OF(compressors); i++)
    if (etf_text_starts_with(bytes, compressors[i].mark))
      return compressors[i].name;
  return NULL;
}

// The form that the bytes start as; or the first, if they may be an image with anything in it.
static size_t first_form_to_try(etf_text bytes) {
  for (size_t i = 0; i < ETF_COUNT_OF(binary_forms); i++)
    if (binary_forms[i].starts(bytes))
      return i;
  return 0;
}

static etf_status find_binary(etf_trace *trace, etf_text rest, etf_error *error) {
  bool found_any = false;
  while (rest.size_bytes) {
    etf_status status = ETF_SKIPPED;
    for (size_t i = first_form_to_try(rest);
         status == ETF_SKIPPED && i < ETF_COUNT_OF(binary_forms); i++)
      status = binary_forms[i].find(trace, &rest, error);
    if (status == ETF_SKIPPED)
      break;
    if (status != ETF_OK)
      return status;
    found_any = true;
  }
  return found_any ? ETF_OK : ETF_SKIPPED;
}

static etf_status read_decoded(etf_trace *trace, uint8_t *data, size_t size_bytes,
                               etf_error *error) {
  etf_status status = etf_trace_keep(trace, data, size_bytes, error);
  if (status != ETF_OK)
    return status;
  return find_binary(trace, (etf_text){(const char *)data, size_bytes}, error);
}

static size_t count_line_ends(etf_text text) {
  size_t count = 0;
  for (size_t i = 0; i < text.size_bytes; i++)
    count += text.data[i] == '\n';
  return count;
}

// Reads the marked form that comes next, or else the unmarked text up to it.
static etf_status find_next_in_lines(etf_trace *trace, etf_lines *lines, etf_error *error) {
  const size_t unmarked = ETF_COUNT_OF(text_forms) - 1;
  etf_lines between = *lines;
  for (size_t i = 0; i < unmarked; i++) {
    between.rest = text_forms[i].before(between.rest);
    if (!between.rest.size_bytes)
      return text_forms[i].find(trace, lines, read_decoded, error);
  }
  lines->rest = etf_text_from(lines->rest, between.rest.size_bytes);
  lines->number += count_line_ends(between.rest);
  return text_forms[unmarked].find(trace, &between, read_decoded, error);
}

static etf_status find_in_lines(etf_trace *trace, etf_lines lines, etf_error *error) {
  bool found_any = false;
  while (lines.rest.size_bytes) {
    const etf_status status = find_next_in_lines(trace, &lines, error);
    if (status != ETF_OK && status != ETF_SKIPPED)
      return status;
    found_any |= status == ETF_OK;
  }
  return found_any ? ETF_OK : ETF_SKIPPED;
}

static etf_status find_in_text(etf_trace *trace, etf_text bytes, etf_error *error) {
  const uint64_t text_bytes = bytes.size_bytes;
  if (text_bytes > MAX_TEXT_BYTES)
    return ETF_FAIL(error, ETF_ERROR_TOO_LARGE,
                    "holds no binary dump, and is over the 8 GiB limit for text");
  char *plain = malloc(bytes.size_bytes);
  if (!plain)
    return ETF_NO_MEMORY(error);
  trace->form = "text";
  const etf_text text = etf_plain_text(bytes, plain);
  trace->is_from_arm_runner |= etf_text_holds(text, "etdump.bin [base64]");
  const etf_status status = find_in_lines(trace, (etf_lines){text, 1}, error);
  free(plain);
  return status;
}

static etf_status refuse_if_foreign(etf_text bytes, etf_error *error) {
  // A dump's size prefix can look like any mark.
  if (etf_text_has_at(bytes, 8, "ED00"))
    return ETF_OK;
  const char *compressor = etf_compressor_of(bytes);
  if (compressor)
    return ETF_FAIL(error, ETF_ERROR_FORMAT,
                    "is compressed with %s; pipe it in: %s -dc FILE | etfast report -", compressor,
                    compressor);
  for (size_t i = 0; i < ETF_COUNT_OF(foreign_files); i++)
    if (etf_text_has_at(bytes, foreign_files[i].at, foreign_files[i].mark))
      return ETF_FAIL(error, ETF_ERROR_FORMAT, "%s", foreign_files[i].advice);
  return ETF_OK;
}

etf_status etf_read_any_form(etf_trace *trace, etf_text bytes, etf_error *error) {
  const uint64_t file_bytes = bytes.size_bytes;
  if (!file_bytes)
    return ETF_FAIL(error, ETF_ERROR_FORMAT, "is empty: nothing was recorded; " TRACING_ADVICE);
  if (file_bytes > MAX_FILE_BYTES)
    return ETF_FAIL(error, ETF_ERROR_TOO_LARGE, "is over the limit of 64 GiB for one file");
  etf_status status = refuse_if_foreign(bytes, error);
  if (status != ETF_OK)
    return status;
  const size_t blocks_before = trace->info.block_count, parts_before = trace->parts.count;
  etf_budget_renew(&trace->budget, &trace->inputs, bytes.size_bytes);
  trace->follows_member_log = false;
  status = find_binary(trace, bytes, error);
  if (status == ETF_SKIPPED)
    status = find_in_text(trace, bytes, error);
  if (status == ETF_SKIPPED)
    return ETF_FAIL(error, ETF_ERROR_FORMAT,
                    "is not an ETDump: its %s bytes hold no identifier ED00, plain or in base64; "
                    "pass the file that get_etdump_data() was saved to, not the debug buffer",
                    ETF_GROUPED(file_bytes));
  // Without blocks, a dump of ours may still have losses or a crash to tell of.
  if (status == ETF_OK && trace->info.block_count == blocks_before &&
      !trace->parts.items[parts_before].has_footer)
    return ETF_FAIL(error, ETF_ERROR_FORMAT,
                    "is an empty dump: nothing was recorded; " TRACING_ADVICE);
  return status;
}
