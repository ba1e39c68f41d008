// The forms that a trace arrives in, and the files that are taken for one by mistake.
#include "read/file_kinds.h"
#include "read/finders.h"

#include <stdlib.h>

#define MAX_FILE_BYTES (UINT64_C(64) << 30)
#define MAX_TEXT_BYTES (UINT64_C(8) << 30)
#define TRACING_ADVICE                                                                             \
  "build ExecuTorch with -DEXECUTORCH_ENABLE_EVENT_TRACER=ON, give the tracer to the Module, and " \
  "write the dump after a run"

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

// Plain base64 has no mark, so it is looked for in the text between the framed traces.
static etf_status find_in_lines(etf_trace *trace, etf_lines lines, etf_error *error) {
  etf_status found = ETF_SKIPPED;
  while (lines.rest.size_bytes) {
    const etf_text between = etf_before_frames(lines.rest);
    lines.rest = etf_text_from(lines.rest, between.size_bytes);
    for (size_t i = 0; i < between.size_bytes; i++)
      lines.number += between.data[i] == '\n';
    const etf_status status = between.size_bytes ? etf_find_base64(trace, between, error)
                                                 : etf_find_frames(trace, &lines, error);
    if (status > ETF_SKIPPED)
      return status;
    found = status == ETF_OK ? ETF_OK : found;
  }
  return found;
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
  return etf_refuse_other_kind(bytes, ETF_FILE_DUMP, error);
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
  status = etf_find_binary(trace, bytes, error);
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
