// Writes blocks to numbered dumps on disk, a batch at a time.
#ifndef ETF_HOST_DRAIN_H
#define ETF_HOST_DRAIN_H

#include "format/tags.h"
#include "record/view.h"

typedef struct etf_drain etf_drain;

typedef struct etf_drain_config {
  const char *path;
  uint64_t file_bytes; // 0 for as large as a dump can be.
  uint64_t recording;
  unsigned first_number;
  uint64_t
      expected_blocks; // If that is known, no file ends for lack of slots in its list of blocks.
} etf_drain_config;

// Creates the first file. On any error of these functions, errno holds the cause.
etf_status etf_drain_open(etf_drain **drain, const etf_drain_config *config);

// Writes the blocks at the front of the view as one batch, with the view's losses, and takes them
// off it. Its open spans and first extra record go with its last block. `is_last` says that little
// more will follow. `progress`, which may be null, is told of the batch before it counts.
etf_status etf_drain_take(etf_drain *drain, etf_view *rest, bool is_last,
                          etf_drain_progress *progress);

// The same for the whole view.
etf_status etf_drain_take_all(etf_drain *drain, etf_view *rest, bool is_last);

// Says in the files whether they have all that was recorded. Taking more opens them again.
etf_status etf_drain_set_closed(etf_drain *drain, bool is_closed);

// Whether a file has been written that can carry its state.
bool etf_drain_has_batch(const etf_drain *drain);

// Changes the state in a drained file of `size_bytes`, by its size prefix.
etf_status etf_drain_mark_file(int file, uint32_t size_bytes, etf_drain_state state);

// Touches no file.
void etf_drain_free(etf_drain *drain);

#endif
