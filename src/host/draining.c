// A drained log is a ring that writes runs out before it lets them go.
#include "host/draining.h"

#include "host/drain.h"
#include "host/host_files.h"
#include "host/memory.h"
#include "record/names.h"
#include "record/retention.h"
#include "record/tagged.h"

#include <errno.h>
#include <string.h>

enum {
  BATCH_BYTES = 4 << 20,
  BLOCKS_A_RUN_OF_WAITING = 64,
  NAMES_SHARE = 16 // Half of what a ring keeps for names.
};

static etf_status write_batch(etf_recorder *recorder, etf_view *rest, bool is_last) {
  etf_host_files *files = recorder->host.files;
  const etf_losses losses = recorder->log->facts.losses;
  const uint32_t block_count = rest->header.facts.block_count;
  etf_drain_progress *progress =
      etf_log_find_in_preamble(recorder->log, ETF_TAG_DRAIN_PROGRESS, sizeof *progress);
  if (progress)
    progress->losses = losses;
  const etf_status status = etf_drain_take(recorder->host.drain, rest, is_last, progress);
  if (status == ETF_OK) {
    files->drained_losses = losses;
    etf_ring_release(recorder, block_count - rest->header.facts.block_count);
  }
  if (progress) {
    progress->drained_losses = files->drained_losses;
    ETF_PUBLISH();
    progress->file_bytes = 0;
    ETF_PUBLISH();
  }
  return status;
}

// Writes out and frees every block but the open one.
static etf_status write_finished(etf_recorder *recorder, bool is_last) {
  etf_log_settle(recorder);
  if (recorder->settle_values)
    recorder->settle_values(recorder);
  etf_view rest = {*recorder->log, (uint8_t *)recorder->log};
  etf_log_facts *facts = &rest.header.facts;
  facts->block_count -= recorder->block != NULL;
  facts->open_span_count = 0;
  etf_losses_subtract(&facts->losses, &recorder->host.files->drained_losses);
  const bool has_losses = memcmp(&facts->losses, &(etf_losses){0}, sizeof facts->losses) != 0;
  // A batch without blocks carries the last losses, or the news that there were no runs.
  if (!facts->block_count && is_last && (has_losses || !etf_drain_has_batch(recorder->host.drain)))
    return write_batch(recorder, &rest, true);
  etf_status status = ETF_OK;
  while (status == ETF_OK && facts->block_count)
    status = write_batch(recorder, &rest, is_last);
  return status;
}

bool etf_draining_free_room(etf_recorder *recorder) {
  etf_detail_host *host = &recorder->host;
  // The program must not stall on a dead disk. A try walks all the blocks that are waiting, so the
  // more there are, the more runs go by between two tries.
  const uint32_t runs_since = recorder->block_serial - host->failed_drain_serial;
  const uint32_t runs_apart =
      recorder->log->facts.block_count / BLOCKS_A_RUN_OF_WAITING + (recorder->block != NULL);
  if (host->files->is_inherited || (host->drain_has_failed && runs_since < runs_apart))
    return false;
  const int host_errno = errno;
  const etf_status status = write_finished(recorder, false);
  host->drain_has_failed = status != ETF_OK;
  host->failed_drain_serial = recorder->block_serial;
  if (status != ETF_OK)
    etf_note_file_failure(recorder, status);
  errno = host_errno;
  etf_log_refresh(recorder);
  return status == ETF_OK;
}

void etf_draining_prepare(etf_recorder *recorder) {
  const etf_status status = etf_drain_set_closed(recorder->host.drain, false);
  if (status != ETF_OK)
    etf_note_file_failure(recorder, status);
  etf_ring_enable(recorder);
  const etf_log_header *log = recorder->log;
  const uint32_t limit_bytes = ETF_MAX(recorder->host.limit_bytes, log->size_bytes);
  const bool names_due = log->names_bytes - recorder->registered_bytes >
                         ETF_MIN(limit_bytes / NAMES_SHARE, BATCH_BYTES);
  const bool records_due = etf_ring_used_bytes(log) >= ETF_MIN(limit_bytes / 4, BATCH_BYTES);
  if ((names_due || records_due) && etf_draining_free_room(recorder) && names_due)
    etf_names_trim(recorder);
}

etf_status etf_draining_finish(etf_recorder *recorder) {
  etf_log_close_block(recorder);
  etf_log_await_block(recorder);
  // The child of a fork has just let go of its parent's drain.
  etf_status status = recorder->host.drain ? write_finished(recorder, true) : ETF_OK;
  if (status == ETF_OK && recorder->host.drain)
    status = etf_drain_set_closed(recorder->host.drain, true);
  etf_log_refresh(recorder);
  return status;
}
