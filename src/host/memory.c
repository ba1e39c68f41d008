// Pages move, and bytes do not, but for the names. So growing copies next to nothing, and a
// thousand recorders take no more addresses than they have use for.
#include "host/memory.h"

#include "host/host_files.h"
#include "record/retention.h"
#include "record/tagged.h"

#include <etfast/host.h>

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

enum {
  FIRST_BYTES = 64 << 10,
  // Pages are touched a quarter further than before, within these bounds.
  LEAST_STEP_BYTES = 16 << 10,
  MOST_STEP_BYTES = 256 << 10,
  EVICTED_AT_ONCE_BYTES = 4 << 20,
  // Of a limited address space, one log and all logs may take this part. The host keeps the rest.
  SHARE_OF_ONE = 16,
  SHARE_OF_ALL = 4
};

static atomic_size_t bytes_of_all_logs;

uint32_t etf_memory_plan(etf_detail_host *host, size_t limit_bytes) {
  host->shares_address_space = !limit_bytes;
  if (!limit_bytes) {
    const uint64_t most_bytes = sizeof(void *) >= 8 ? ETF_MAX_LOG_BYTES : ETF_MAX_LOG_BYTES / 8;
    limit_bytes = (size_t)ETF_MIN(most_bytes, etf_pages_limit_bytes() / SHARE_OF_ONE);
  }
  host->limit_bytes = (uint32_t)ETF_MIN(limit_bytes, ETF_MAX_LOG_BYTES) / 8 * 8;
  return host->limit_bytes < 2 * FIRST_BYTES ? host->limit_bytes : FIRST_BYTES;
}

void etf_memory_adopt(etf_detail_host *host, uint32_t size_bytes) {
  bytes_of_all_logs += size_bytes - host->mapping_bytes;
  host->mapping_bytes = size_bytes;
}

void etf_memory_release(etf_detail_host *host, etf_log_header *log) {
  if (host->mapping_bytes)
    etf_pages_unmap((uint8_t *)log, host->mapping_bytes);
  bytes_of_all_logs -= host->mapping_bytes;
  host->mapping_bytes = 0;
}

void etf_note_file_failure(etf_recorder *recorder, etf_status status) {
  if (!recorder->host.file_errno)
    recorder->host.file_errno = errno;
  if (!recorder->status)
    recorder->status = status;
}

// The program's own dump must not suffer for a file that it does not know of. The file keeps what
// it has, and says that it ends early.
static uint8_t *leave_file(etf_recorder *recorder, uint32_t size_bytes) {
  etf_log_header *old = recorder->log;
  etf_note_file_failure(recorder, ETF_ERROR_IO);
  uint8_t *log = etf_pages_map(size_bytes);
  if (!log)
    return NULL;
  memcpy(log, old, old->size_bytes);
  etf_member_tag *member = etf_log_find_in_preamble(old, ETF_TAG_MEMBER, sizeof *member);
  member->is_cut_short = true;
  etf_pages_unmap((uint8_t *)old, old->size_bytes);
  recorder->host.files->log = NULL;
  return log;
}

// Each step leaves a valid log.
static void move_into(etf_recorder *recorder, uint8_t *memory, uint32_t size_bytes) {
  const uintptr_t block_at = (uintptr_t)recorder->block - (uintptr_t)recorder->log;
  etf_log_header *log = recorder->log = (etf_log_header *)memory;
  if (recorder->block)
    recorder->block = (etf_block_record *)(memory + block_at);
  const uint32_t old_size_bytes = log->size_bytes, names_bytes = log->names_bytes;
  memcpy(memory + size_bytes - names_bytes, memory + old_size_bytes - names_bytes, names_bytes);
  ETF_PUBLISH();
  log->size_bytes = size_bytes;
  ETF_PUBLISH();
  etf_memory_adopt(&recorder->host, size_bytes);
  etf_ring_follow_growth(recorder, old_size_bytes);
  recorder->host.touched = ETF_MAX(recorder->host.touched, log->cursor);
  etf_log_refresh(recorder);
}

static bool grow_file(etf_recorder *recorder, uint32_t size_bytes) {
  etf_host_files *files = recorder->host.files;
  uint8_t *memory =
      etf_pages_grow_file(&files->log_file, (uint8_t *)recorder->log, files->log_bytes, size_bytes);
  if (memory) {
    files->log = (etf_log_header *)memory;
    files->log_bytes = size_bytes;
  } else {
    memory = leave_file(recorder, size_bytes);
  }
  if (memory)
    move_into(recorder, memory, size_bytes);
  return memory != NULL;
}

static bool grow_memory(etf_recorder *recorder, uint32_t size_bytes) {
  uint8_t *memory =
      etf_pages_grow((uint8_t *)recorder->log, recorder->host.mapping_bytes, size_bytes);
  if (memory)
    move_into(recorder, memory, size_bytes);
  return memory != NULL;
}

static bool grow(etf_recorder *recorder) {
  const etf_detail_host *host = &recorder->host;
  if (host->mapping_bytes == host->limit_bytes || (host->files && host->files->is_inherited))
    return false;
  // The last step is the larger one, since every step must at least double.
  const uint32_t size_bytes =
      host->mapping_bytes > host->limit_bytes / 4 ? host->limit_bytes : 2 * host->mapping_bytes;
  if (host->shares_address_space &&
      bytes_of_all_logs + size_bytes - host->mapping_bytes > etf_pages_limit_bytes() / SHARE_OF_ALL)
    return false;
  const int host_errno = errno;
  etf_log_settle(recorder);
  // Without a file too: one thread's log may move to where another's just was. ThreadSanitizer does
  // not see pages move, and without a lock to order the two it reports a race in the host.
  etf_forks_lock();
  const bool has_grown = host->files && host->files->log ? grow_file(recorder, size_bytes)
                                                         : grow_memory(recorder, size_bytes);
  etf_forks_unlock();
  errno = host_errno;
  return has_grown;
}

bool etf_memory_grow_for_record(etf_recorder *recorder, uint32_t size_bytes) {
  return !etf_ring_can_wrap(recorder, size_bytes) && grow(recorder);
}

bool etf_memory_grow_for_name(etf_recorder *recorder, uint32_t size_bytes) {
  return recorder->log->names_bytes + size_bytes <= ETF_MAX_NAMES_BYTES && grow(recorder);
}

void etf_memory_touch(etf_recorder *recorder, uint32_t end) {
  etf_detail_host *host = &recorder->host;
  if (end <= host->touched || host->touched >= host->mapping_bytes)
    return;
  const uint32_t step_bytes =
      ETF_MIN(ETF_MAX(host->touched / 4, LEAST_STEP_BYTES), MOST_STEP_BYTES);
  end = ETF_MIN(ETF_ALIGN(ETF_MAX(end, host->touched + step_bytes), (uint32_t)LEAST_STEP_BYTES),
                host->mapping_bytes);
  const int host_errno = errno;
  etf_pages_touch((uint8_t *)recorder->log + host->touched, end - host->touched);
  errno = host_errno;
  host->touched = end;
}

// A ring's room is all that it does not use, since it wraps.
static uint32_t free_bytes(const etf_recorder *recorder) {
  const etf_log_header *log = recorder->log;
  const bool is_ring = recorder->records_end != log->size_bytes;
  const uint32_t used_bytes = is_ring ? log->ring_begin + etf_ring_used_bytes(log) : log->cursor;
  const uint32_t end = ETF_MIN(recorder->records_end, log->size_bytes - log->names_bytes);
  return end - ETF_MIN(used_bytes, end);
}

static bool make_ready(etf_recorder *recorder, uint64_t size_bytes) {
  while (free_bytes(recorder) < size_bytes && grow(recorder)) {
  }
  etf_memory_touch(recorder,
                   (uint32_t)ETF_MIN(recorder->log->cursor + size_bytes, ETF_MAX_LOG_BYTES));
  return free_bytes(recorder) >= size_bytes;
}

// The finished runs are safe in the file, and need not count as the program's memory.
static void evict_finished_runs(etf_recorder *recorder) {
  etf_host_files *files = recorder->host.files;
  const etf_log_header *log = recorder->log;
  if (!files || !files->log || !files->member || recorder->records_end != log->size_bytes)
    return;
  files->evicted_bytes = ETF_MIN(ETF_MAX(files->evicted_bytes, FIRST_BYTES), log->cursor);
  if (log->cursor - files->evicted_bytes < EVICTED_AT_ONCE_BYTES)
    return;
  etf_pages_evict((uint8_t *)files->log + files->evicted_bytes, log->cursor - files->evicted_bytes);
  files->evicted_bytes = log->cursor;
}

void etf_memory_prepare(etf_recorder *recorder) {
  evict_finished_runs(recorder);
  // A failure here is no loss yet: the run may fit all the same.
  make_ready(recorder,
             ETF_MAX(2 * (uint64_t)recorder->host.largest_run_bytes + 4096, FIRST_BYTES * 3 / 4));
}

etf_status etf_recorder_reserve(etf_recorder *recorder, size_t size_bytes) {
  if (!recorder->log)
    return ETF_ERROR_ARGUMENT;
  etf_log_settle(recorder);
  const etf_log_header *log = recorder->log;
  if (size_bytes >
      ETF_MAX(recorder->host.limit_bytes, log->size_bytes) - log->names_bytes - log->cursor)
    return ETF_ERROR_FULL;
  const bool is_ready = make_ready(recorder, size_bytes);
  etf_log_refresh(recorder);
  return is_ready || recorder->host.mapping_bytes == recorder->host.limit_bytes ? ETF_OK
                                                                                : ETF_ERROR_MEMORY;
}
