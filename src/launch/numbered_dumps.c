// They are written as a drain's are, and never over another recording's.
#include "launch/numbered_dumps.h"

#include "base/numbers.h"
#include "read/listing.h"
#include "read/trace.h"
#include "terminal/output.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

// The tests lower it, so that they need not write gigabytes.
static uint64_t dump_limit_bytes(void) {
  const char *text = getenv("ETFAST_TEST_DUMP_BYTES");
  uint64_t size_bytes;
  return text && etf_parse_count(text, &size_bytes) ? size_bytes : ETF_MAX_DUMP_BYTES;
}

bool etf_fits_one_dump(const etf_trace *trace) {
  uint64_t size_bytes = 0;
  for (size_t i = 0; i < trace->dumps.count; i++)
    size_bytes += trace->dumps.items[i].size_bytes;
  return size_bytes <= dump_limit_bytes();
}

bool etf_can_be_numbered(const char *output) {
  etf_file_facts facts;
  return output && !etf_is_standard_output(output) &&
         (!etf_path_describe(output, &facts) || facts.is_regular);
}

etf_status etf_numbered_dumps_open(etf_numbered_dumps *dumps, const char *output,
                                   uint64_t expected_blocks, etf_error *error) {
  *dumps = (etf_numbered_dumps){.output = output};
  etf_listing taken;
  if (etf_list_recording(&taken, output, true) == ETF_OK)
    dumps->name =
        etf_member_path(output, taken.count ? taken.items[taken.count - 1].member + 1 : 0);
  free(taken.items);
  if (!dumps->name)
    return ETF_NO_MEMORY(error);
  const etf_status status =
      etf_drain_open(&dumps->drain, &(etf_drain_config){.path = dumps->name,
                                                        .file_bytes = dump_limit_bytes(),
                                                        .recording = etf_new_recording_id(),
                                                        .expected_blocks = expected_blocks});
  return status == ETF_OK ? ETF_OK : ETF_FAIL(error, status, "%s", strerror(errno));
}

void etf_numbered_dumps_announce(const etf_numbered_dumps *dumps) {
  if (strcmp(dumps->name, dumps->output) == 0)
    unlink(dumps->output);
  char *first = etf_drain_file_path(dumps->name, 0);
  etf_warn("a dump holds 2 GiB, so this recording is in %s and the files after it; give commands "
           "the name %s",
           first ? first : "numbered dumps", dumps->name);
  free(first);
}

bool etf_numbered_dumps_become_output(const etf_numbered_dumps *dumps) {
  char *first = etf_drain_file_path(dumps->name, 0), *second = etf_drain_file_path(dumps->name, 1);
  char *behind_links = realpath(dumps->output, NULL);
  const bool is_done = first && second && access(second, F_OK) != 0 &&
                       (!behind_links || access(behind_links, W_OK) == 0) &&
                       etf_file_replace(first, behind_links ? behind_links : dumps->output);
  free(first);
  free(second);
  free(behind_links);
  return is_done;
}

void etf_numbered_dumps_remove(const etf_numbered_dumps *dumps) {
  bool is_removed = dumps->drain != NULL;
  for (unsigned number = 0; is_removed; number++) {
    char *path = etf_drain_file_path(dumps->name, number);
    is_removed = path && unlink(path) == 0;
    free(path);
  }
}

void etf_numbered_dumps_free(etf_numbered_dumps *dumps) {
  etf_drain_free(dumps->drain);
  free(dumps->name);
}
