// A recorder on a host: ties memory, counter and drain to the recorder's hooks.
#include <etfast/control.h>
#include <etfast/host.h>

#include "host/constants.h"
#include "host/counter.h"
#include "host/drain.h"
#include "host/memory.h"
#include "record/names.h"
#include "record/retention.h"

#include <errno.h>
#include <unistd.h>

enum {
  BOUNDED_DEFAULT_BYTES = 64 << 20,
  DRAIN_BATCH_BYTES = 4 << 20,
  DRAIN_NAMES_SHARE = 16 // Half of what a ring keeps for names.
};

static void close_block(etf_recorder *recorder) {
  etf_detail_host *host = &recorder->host;
  if (recorder->block)
    host->largest_run_bytes = ETF_MAX(host->largest_run_bytes, recorder->block->records_bytes);
  etf_counter_sync(recorder, true);
}

static void before_view(etf_recorder *recorder) {
  etf_counter_sync(recorder, false);
}

static bool drain(etf_recorder *recorder) {
  // After a failure, the next try waits for the next block: a run must not stall on a dead disk.
  if (recorder->block && recorder->host.failed_drain_serial == recorder->block_serial)
    return false;
  int host_errno = errno;
  etf_status status = etf_drain_write(recorder, false);
  errno = host_errno;
  if (status != ETF_OK) {
    recorder->host.failed_drain_serial = recorder->block_serial;
    recorder->status = recorder->status ? recorder->status : status;
  }
  etf_log_refresh(recorder);
  return status == ETF_OK;
}

static void drain_if_due(etf_recorder *recorder) {
  const etf_log_header *log = recorder->log;
  bool names_due = log->names_bytes - recorder->registered_bytes >
                   ETF_MIN(log->size_bytes / DRAIN_NAMES_SHARE, DRAIN_BATCH_BYTES);
  bool records_due = etf_ring_used_bytes(log) >= ETF_MIN(log->size_bytes / 4, DRAIN_BATCH_BYTES);
  if ((names_due || records_due) && drain(recorder) && names_due)
    etf_names_trim(recorder);
}

static etf_block_mapping prepare_block(etf_recorder *recorder) {
  int host_errno = errno;
  if (recorder->host.drain) {
    etf_ring_enable(recorder);
    drain_if_due(recorder);
  }
  etf_memory_prepare(recorder);
  etf_constants_learn(recorder);
  etf_block_mapping mapping = etf_counter_prepare(recorder);
  errno = host_errno;
  return mapping;
}

#define HOOKS                                                                                      \
  etf_memory_grow_records, etf_memory_grow_names, etf_constants_hold, close_block, prepare_block,  \
      before_view
static const etf_host_hooks plain_hooks = {HOOKS, NULL}, draining_hooks = {HOOKS, drain};

static etf_status obtain_memory(etf_detail_host *host, const etf_host_config *config,
                                etf_config *log) {
  host->writable = UINT32_MAX;
  if (log->memory)
    return config->log_path ? ETF_ERROR_ARGUMENT : ETF_OK;
  size_t size_bytes = log->size_bytes;
  if (!size_bytes && (config->log_path || config->drain_path))
    size_bytes = BOUNDED_DEFAULT_BYTES;
  etf_status status = config->log_path ? etf_memory_map_file(host, config->log_path, size_bytes)
                                       : etf_memory_reserve(host, size_bytes);
  log->memory = host->mapping;
  log->size_bytes = host->mapping_bytes;
  // Keeping a library loaded may allocate, which a caller with a buffer does not expect.
  host->pin_libraries = true;
  return status;
}

static etf_status fail(etf_recorder *recorder, etf_status status) {
  etf_recorder_init(recorder, NULL);
  return recorder->status = status;
}

etf_status etf_recorder_open(etf_recorder *recorder, const etf_host_config *config) {
  static const etf_host_config defaults;
  if (!config)
    config = &defaults;
  etf_detail_host host = {0};
  etf_config log = config->recorder;
  if (!log.clock)
    log.clock = etf_monotonic_ns;
  etf_status status = obtain_memory(&host, config, &log);
  if (status != ETF_OK)
    return fail(recorder, status);
  status = etf_recorder_init(recorder, &log);
  if (status == ETF_OK && config->log_path)
    status = etf_track_open_spans(recorder);
  if (status == ETF_OK && config->drain_path)
    status = etf_drain_open(&host.drain, config->drain_path, config->drain_file_bytes);
  if (status != ETF_OK) {
    int cause = errno;
    etf_memory_release(&host);
    if (config->log_path)
      unlink(config->log_path);
    errno = cause;
    return fail(recorder, status);
  }
  recorder->host = host;
  recorder->hooks = host.drain ? &draining_hooks : &plain_hooks;
  etf_set_clock(recorder, config->recorder.clock, log.tick_hz, config->clock_mode);
  recorder->log->facts.tick_hz = recorder->host.next_tick_hz;
  // A span from an earlier recorder at this address must be stale in this one.
  recorder->token ^= (uint32_t)(etf_monotonic_ns() * 4) & ~ETF_TOKEN_TOP_BIT;
  etf_log_forget_cached_names(recorder);
  return ETF_OK;
}

etf_status etf_recorder_close(etf_recorder *recorder) {
  etf_status status = ETF_OK;
  etf_detail_host *host = &recorder->host;
  // Only files outlast this call.
  if (host->drain || host->mapped_file)
    etf_log_close_block(recorder);
  if (host->drain)
    status = etf_drain_write(recorder, true);
  etf_drain_close(host->drain);
  etf_constants_release(host);
  etf_memory_release(host);
  fail(recorder, ETF_ERROR_ARGUMENT);
  return status;
}
