// Opening a trace: tries each form in turn, and says what a file is when it is none of them.
#include "read/trace.h"

#include "host/drain.h"

#include <stdlib.h>
#include <unistd.h>

#define MAX_FILE_BYTES (UINT64_C(64) << 30)
#define TRACING_ADVICE                                                                             \
  "build ExecuTorch with -DEXECUTORCH_ENABLE_EVENT_TRACER=ON, give the tracer to the Module, and " \
  "write the dump after a run"

etf_status etf_trace_keep(etf_trace *trace, uint8_t *data, size_t size_bytes, etf_error *error) {
  if (ETF_APPEND(trace->inputs, (etf_input){data, size_bytes, false}))
    return ETF_OK;
  free(data);
  return ETF_NO_MEMORY(error);
}

static bool has_at(const uint8_t *data, size_t size_bytes, size_t at, const char *mark) {
  return size_bytes >= at + strlen(mark) && memcmp(data + at, mark, strlen(mark)) == 0;
}

etf_status etf_find_binary(etf_trace *trace, const uint8_t *data, size_t size_bytes,
                           etf_error *error) {
  etf_status status = ETF_SKIPPED;
  for (etf_text rest = {(const char *)data, size_bytes};
       rest.size_bytes && status <= ETF_SKIPPED;) {
    const uint8_t *front = (const uint8_t *)rest.data;
    bool starts_as_dump =
        has_at(front, rest.size_bytes, 4, "ED00") || has_at(front, rest.size_bytes, 8, "ED00");
    // A static buffer holds both, and its log has all that its dump has.
    etf_status found = starts_as_dump ? ETF_SKIPPED : etf_find_logs(trace, &rest, error);
    if (found == ETF_SKIPPED)
      found = etf_find_dumps(trace, &rest, error);
    status = found == ETF_SKIPPED ? status : found;
  }
  return status;
}

etf_status etf_find_decoded(etf_trace *trace, uint8_t *data, size_t size_bytes, etf_error *error) {
  etf_status status = etf_trace_keep(trace, data, size_bytes, error);
  return status == ETF_OK ? etf_find_binary(trace, data, size_bytes, error) : status;
}

// What to say about a file that is known to be something else; or null.
static const char *foreign_file_advice(const uint8_t *data, size_t size_bytes) {
  static const struct {
    size_t at;
    const char *mark, *advice;
  } kinds[] = {
      {4, "ET12", "is a model (.pte), not a dump; `etfast run MODEL.pte -o DUMP` makes one"},
      {0, "PK\3\4",
       "is a zip archive, such as an ETRecord, not a dump; unpack it or pass the .etdp file"},
      {0, "\x1f\x8b\x08", "is compressed with gzip; pipe it in: gunzip -c FILE | etfast report -"},
      {0, "\x28\xb5\x2f\xfd",
       "is compressed with zstd; pipe it in: zstd -dc FILE | etfast report -"},
      {0, "version https://git-lfs",
       "is a Git LFS pointer; fetch the real file with `git lfs pull`"}};
  for (size_t i = 0; i < ETF_COUNT_OF(kinds); i++)
    if (has_at(data, size_bytes, kinds[i].at, kinds[i].mark))
      return kinds[i].advice;
  return NULL;
}

static etf_status read_bytes(etf_trace *trace, const uint8_t *data, size_t size_bytes,
                             etf_error *error) {
  const uint64_t file_bytes = size_bytes;
  if (!size_bytes)
    return ETF_FAIL(error, ETF_ERROR_FORMAT, "is empty: nothing was recorded; " TRACING_ADVICE);
  if (file_bytes > MAX_FILE_BYTES)
    return ETF_FAIL(error, ETF_ERROR_TOO_LARGE, "is over the limit of 64 GiB for one file");
  const char *advice = foreign_file_advice(data, size_bytes);
  if (advice && !has_at(data, size_bytes, 8, "ED00"))
    return ETF_FAIL(error, ETF_ERROR_FORMAT, "%s", advice);
  const etf_trace_info before = trace->info;
  trace->budget = etf_budget_for(size_bytes);
  size_t parts_before = trace->parts.count;
  etf_status status = etf_find_binary(trace, data, size_bytes, error);
  if (status == ETF_SKIPPED)
    status = etf_find_in_text(trace, data, size_bytes, error);
  if (status == ETF_SKIPPED)
    return ETF_FAIL(error, ETF_ERROR_FORMAT,
                    "is not an ETDump: its %s bytes hold no identifier ED00, plain or in base64; "
                    "pass the file that get_etdump_data() was saved to, not the debug buffer",
                    ETF_GROUPED(size_bytes));
  // Without blocks, a dump of ours may still have losses or a crash to tell of.
  if (status == ETF_OK && trace->info.block_count == before.block_count &&
      !trace->parts.items[parts_before].has_footer)
    return ETF_FAIL(error, ETF_ERROR_FORMAT,
                    "is an empty dump: nothing was recorded; " TRACING_ADVICE);
  return status;
}

static etf_status read_file(etf_trace *trace, const char *path, etf_error *error) {
  etf_input input;
  etf_status status = (trace->copies_files ? etf_input_read : etf_input_open)(&input, path, error);
  if (status == ETF_OK && !ETF_APPEND(trace->inputs, input)) {
    etf_input_close(&input);
    status = ETF_NO_MEMORY(error);
  }
  if (status == ETF_OK)
    status = read_bytes(trace, input.data, input.size_bytes, error);
  if (status != ETF_OK)
    etf_error_name_file(error, path);
  return status;
}

static etf_status read_path(etf_trace *trace, const char *path, etf_error *error) {
  unsigned number = 0;
  etf_status status = ETF_OK;
  for (bool more = strcmp(path, "-") != 0 && access(path, F_OK) != 0; more && status == ETF_OK;
       number += more) {
    char *numbered = etf_drain_file_path(path, number);
    more = numbered && access(numbered, F_OK) == 0;
    if (more)
      status = read_file(trace, numbered, error);
    free(numbered);
  }
  return number ? status : read_file(trace, path, error);
}

static etf_status finish(etf_trace **trace, etf_status status) {
  if (status != ETF_OK) {
    etf_trace_close(*trace);
    *trace = NULL;
  } else if ((*trace)->dumps.count > 1 && !(*trace)->form) {
    (*trace)->form = "several dumps";
  }
  return status;
}

static etf_status open_files(const char *const *paths, size_t count, bool copies, etf_trace **trace,
                             etf_error *error) {
  etf_error unwanted;
  error = error ? error : &unwanted;
  *trace = calloc(1, sizeof **trace);
  if (*trace)
    (*trace)->copies_files = copies;
  etf_status status = !*trace            ? ETF_NO_MEMORY(error)
                      : !paths || !count ? ETF_FAIL(error, ETF_ERROR_ARGUMENT, "no file was named")
                                         : ETF_OK;
  for (size_t i = 0; i < count && status == ETF_OK; i++)
    status = paths[i] ? read_path(*trace, paths[i], error)
                      : ETF_FAIL(error, ETF_ERROR_ARGUMENT, "a path is null");
  return finish(trace, status);
}

etf_status etf_trace_open(const char *const *paths, size_t count, etf_trace **trace,
                          etf_error *error) {
  return open_files(paths, count, false, trace, error);
}

etf_status etf_trace_open_copies(const char *const *paths, size_t count, etf_trace **trace,
                                 etf_error *error) {
  return open_files(paths, count, true, trace, error);
}

etf_status etf_trace_open_memory(const void *data, size_t size_bytes, etf_trace **trace,
                                 etf_error *error) {
  etf_error unwanted;
  error = error ? error : &unwanted;
  *trace = calloc(1, sizeof **trace);
  return finish(trace, *trace ? read_bytes(*trace, data, data ? size_bytes : 0, error)
                              : ETF_NO_MEMORY(error));
}

void etf_trace_close(etf_trace *trace) {
  if (!trace)
    return;
  for (size_t i = 0; i < trace->inputs.count; i++)
    etf_input_close(&trace->inputs.items[i]);
  free(trace->inputs.items);
  free(trace->dumps.items);
  free(trace->parts.items);
  free(trace->unfinished.items);
  free(trace);
}

const etf_trace_info *etf_trace_describe(const etf_trace *trace) {
  return &trace->info;
}

bool etf_trace_block(const etf_trace *trace, size_t index, etf_block *block) {
  if (index >= trace->info.block_count)
    return false;
  // The last part that starts at or before the block: empty ones come before it.
  size_t low = 0, high = trace->parts.count;
  while (high - low > 1) {
    size_t middle = low + (high - low) / 2;
    *(trace->parts.items[middle].first_block <= index ? &low : &high) = middle;
  }
  const etf_part *part = &trace->parts.items[low];
  etf_dump_block(&trace->dumps.items[part->dump], part->first_in_dump + index - part->first_block,
                 block);
  block->has_footer = part->has_footer;
  block->thread = part->thread;
  block->thread_name = part->thread_name;
  block->tick_hz = part->facts.tick_hz;
  block->clock_bits = part->facts.clock_bits;
  return true;
}
