// They are told from other recordings' files by the id in their preambles.
#include "launch/member_logs.h"

#include "os/memory.h"
#include "read/headers.h"
#include "record/tagged.h"
#include "terminal/command_line.h"

#include <stdlib.h>
#include <string.h>

char *etf_required_path(char *path) {
  if (!path)
    etf_die("out of memory");
  return path;
}

etf_listing etf_list_or_die(const char *path, bool drained) {
  etf_listing listing;
  if (etf_list_recording(&listing, path, drained) != ETF_OK)
    etf_die("out of memory");
  return listing;
}

// The log's preamble must be sound.
static bool has_drain(const etf_input *log) {
  return etf_log_find_in_preamble((const etf_log_header *)log->data, ETF_TAG_DRAIN_PROGRESS, 0);
}

// A process that was killed as it made its log has left a file without one.
etf_member_logs etf_find_member_logs(const etf_collection *collection) {
  const etf_listing listing = etf_list_or_die(collection->logs, false);
  etf_member_logs logs = {0};
  for (size_t i = 0; i < listing.count; i++) {
    char *path = etf_required_path(etf_listed_path(collection->logs, listing.items[i]));
    etf_input input;
    etf_error error;
    const etf_member_tag *tag = etf_input_open(&input, path, &error) == ETF_OK
                                    ? etf_peek_member(etf_input_bytes(&input))
                                    : NULL;
    if (!tag || tag->recording != collection->recording)
      free(path);
    else if (!ETF_APPEND(logs, (etf_member_log){path, listing.items[i].member,
                                                etf_pages_file_is_in_use(path),
                                                tag->is_cut_short != 0, has_drain(&input)}))
      etf_die("out of memory");
    etf_input_close(&input);
  }
  free(listing.items);
  return logs;
}

void etf_member_logs_free(etf_member_logs *logs) {
  for (size_t i = 0; i < logs->count; i++)
    free(logs->items[i].path);
  free(logs->items);
}

static bool has_losses(const etf_trace *trace) {
  return memcmp(&trace->info.losses, &(etf_losses){0}, sizeof(etf_losses)) != 0;
}

bool etf_trace_has_content(const etf_trace *trace) {
  return trace->info.block_count || has_losses(trace);
}
