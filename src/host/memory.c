// Growing memory and the mapped log file.
#include "host/memory.h"

#include "os/memory.h"
#include "os/system.h"

#include <etfast/host.h>

enum {
  GRAIN_BYTES = ETF_PAGE_GRAIN_BYTES,
  STEP_BYTES = 256 << 10,
  // Of a limited address space, the host keeps the rest.
  ADDRESS_SPACE_SHARE = 16
};

static size_t default_reservation(void) {
  size_t size_bytes = sizeof(void *) >= 8 ? ETF_MAX_LOG_BYTES : ETF_MAX_LOG_BYTES / 8;
  uint64_t share_bytes = etf_pages_limit_bytes() / ADDRESS_SPACE_SHARE;
  if (share_bytes < size_bytes)
    size_bytes = ETF_ALIGN((size_t)share_bytes + 1, GRAIN_BYTES);
  return size_bytes;
}

static bool allow_writes(etf_detail_host *host, size_t begin, size_t end) {
  begin = begin / GRAIN_BYTES * GRAIN_BYTES;
  return host->mapped_file ||
         etf_pages_make_writable((uint8_t *)host->mapping + begin, end - begin);
}

etf_status etf_memory_reserve(etf_detail_host *host, size_t limit_bytes) {
  size_t size_bytes = limit_bytes ? ETF_MIN(limit_bytes, ETF_MAX_LOG_BYTES) : default_reservation();
  void *mapping;
  while (!(mapping = etf_pages_reserve(size_bytes))) {
    if (limit_bytes || size_bytes <= STEP_BYTES)
      return ETF_ERROR_MEMORY;
    size_bytes /= 2;
  }
  host->mapping = mapping;
  host->mapping_bytes = size_bytes;
  host->unlimited = !limit_bytes;
  host->writable = host->names_writable = (uint32_t)ETF_MIN(size_bytes, GRAIN_BYTES);
  if (allow_writes(host, 0, host->writable) &&
      allow_writes(host, size_bytes - host->names_writable, size_bytes))
    return ETF_OK;
  etf_memory_release(host);
  return ETF_ERROR_MEMORY;
}

etf_status etf_memory_map_file(etf_detail_host *host, const char *path, size_t size_bytes) {
  size_bytes = ETF_MIN(size_bytes, ETF_MAX_LOG_BYTES);
  etf_status status = etf_pages_map_new_file(path, size_bytes, &host->mapping);
  if (status != ETF_OK)
    return status;
  host->mapping_bytes = size_bytes;
  host->mapped_file = true;
  host->writable = host->names_writable = (uint32_t)ETF_MIN(size_bytes, GRAIN_BYTES);
  return ETF_OK;
}

void etf_memory_release(etf_detail_host *host) {
  if (host->mapping)
    etf_pages_unmap(host->mapping, host->mapping_bytes);
  host->mapping = NULL;
}

static bool obtain(etf_detail_host *host, size_t end) {
  if (end <= host->touched || host->touched == host->mapping_bytes)
    return true;
  end = ETF_MIN(ETF_ALIGN(end, STEP_BYTES), host->mapping_bytes);
  if (end > host->writable) {
    if (!allow_writes(host, host->writable, end))
      return false;
    host->writable = (uint32_t)end;
  }
  etf_pages_touch((uint8_t *)host->mapping + host->touched, end - host->touched);
  host->touched = (uint32_t)end;
  return true;
}

bool etf_memory_grow_records(etf_recorder *recorder, uint32_t end) {
  return obtain(&recorder->host, end);
}

bool etf_memory_grow_names(etf_recorder *recorder, uint32_t names_bytes) {
  etf_detail_host *host = &recorder->host;
  // The log ends up to 7 bytes short of the mapping.
  size_t wanted = ETF_MIN(ETF_ALIGN((size_t)names_bytes + 8, GRAIN_BYTES), host->mapping_bytes);
  if (wanted <= host->names_writable)
    return true;
  if (!allow_writes(host, host->mapping_bytes - wanted, host->mapping_bytes))
    return false;
  host->names_writable = (uint32_t)wanted;
  return true;
}

// A ring without a memory limit slides through its addresses, and gives back what it has left.
static void release_evicted(etf_detail_host *host, const etf_log_header *log) {
  uint32_t front = ETF_ALIGN(log->ring_begin, (uint32_t)GRAIN_BYTES);
  if (log->cursor < host->last_cursor)
    host->touched = ETF_MIN(host->touched, front);
  host->last_cursor = log->cursor;
  if (log->cursor < log->tail)
    return;
  if (log->tail < host->released)
    host->released = 0;
  uint32_t begin = ETF_MAX(host->released, front), end = log->tail / STEP_BYTES * STEP_BYTES;
  if (end > begin) {
    host->released = end;
    etf_pages_discard((uint8_t *)host->mapping + begin, end - begin);
  }
}

void etf_memory_prepare(etf_recorder *recorder) {
  etf_detail_host *host = &recorder->host;
  if (!host->mapping)
    return;
  if (host->unlimited && recorder->keep_last)
    release_evicted(host, recorder->log);
  // A failure here is no loss yet: the run may fit all the same.
  obtain(host, (size_t)recorder->log->cursor + 2 * (size_t)host->largest_run_bytes + GRAIN_BYTES);
}

etf_status etf_recorder_reserve(etf_recorder *recorder, size_t size_bytes) {
  if (!recorder->log)
    return ETF_ERROR_ARGUMENT;
  etf_log_settle(recorder);
  const etf_log_header *log = recorder->log;
  if (size_bytes > log->size_bytes - log->names_bytes - log->cursor)
    return ETF_ERROR_FULL;
  bool obtained = !recorder->host.mapping || obtain(&recorder->host, log->cursor + size_bytes);
  etf_log_refresh(recorder);
  return obtained ? ETF_OK : ETF_ERROR_MEMORY;
}
