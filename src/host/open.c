// A recorder on a host: ties memory, counter and files to the recorder's hooks.
#include <etfast/control.h>

#include "host/constants.h"
#include "host/counter.h"
#include "host/drain.h"
#include "host/draining.h"
#include "host/host_files.h"
#include "host/member.h"
#include "host/memory.h"
#include "host/paths.h"
#include "record/tagged.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const etf_host_hooks plain_hooks;

// Touches no file, and leaves the log's memory mapped.
static void let_go_of_files(etf_detail_host *host) {
  if (!host->files)
    return;
  etf_forks_lock();
  etf_forks_unwatch(host->files);
  etf_forks_unlock();
  if (!host->files->member)
    etf_drain_free(host->drain);
  free(host->files);
  host->files = NULL;
  host->drain = NULL;
}

// The runs so far are the parent's to save, so a child starts over, in memory of its own.
static void start_over_if_forked(etf_recorder *recorder) {
  if (!recorder->host.files || !recorder->host.files->is_inherited)
    return;
  let_go_of_files(&recorder->host);
  recorder->hooks = &plain_hooks;
  recorder->block = NULL;
  recorder->log->run_count = 0;
  etf_recorder_reset(recorder);
}

static void close_block(etf_recorder *recorder) {
  etf_detail_host *host = &recorder->host;
  start_over_if_forked(recorder);
  if (recorder->block)
    host->largest_run_bytes = ETF_MAX(host->largest_run_bytes, recorder->block->records_bytes);
  etf_counter_sync(recorder, true);
}

static void before_view(etf_recorder *recorder) {
  start_over_if_forked(recorder);
  etf_counter_sync(recorder, false);
}

static etf_block_mapping prepare_block(etf_recorder *recorder) {
  int host_errno = errno;
  const uint64_t start_ns = recorder->sampler.budget ? etf_monotonic_ns() : 0;
  if (recorder->host.drain)
    etf_draining_prepare(recorder);
  etf_memory_prepare(recorder);
  if (recorder->sampler.budget)
    recorder->sampler.upkeep_ns += etf_monotonic_ns() - start_ns;
  etf_constants_learn(recorder);
  etf_block_mapping mapping = etf_counter_prepare(recorder);
  errno = host_errno;
  return mapping;
}

#define HOOKS                                                                                      \
  etf_memory_grow_for_record, etf_memory_grow_for_name, etf_memory_touch, etf_constants_hold,      \
      close_block, prepare_block, etf_span_cost_note, before_view
static const etf_host_hooks plain_hooks = {HOOKS, NULL},
                            draining_hooks = {HOOKS, etf_draining_free_room};

static etf_status map_log_file(etf_host_files *files, const char *path, uint32_t size_bytes) {
  const etf_member *member = files->member;
  const bool creates = !member || !member->log_file.path;
  files->log_file = creates ? (etf_mapped_file){path} : member->log_file;
  files->log_bytes = size_bytes;
  uint8_t *memory = NULL;
  const etf_status status = etf_pages_map_file(&files->log_file, creates, size_bytes, &memory);
  files->log = (etf_log_header *)memory;
  return status;
}

static etf_status obtain_memory(etf_detail_host *host, const etf_host_config *config,
                                etf_config *log) {
  if (log->memory) {
    host->touched = UINT32_MAX;
    return config->log_path ? ETF_ERROR_ARGUMENT : ETF_OK;
  }
  const bool is_member = host->files && host->files->member;
  const bool is_bounded = !log->size_bytes && host->files && !is_member;
  uint32_t size_bytes =
      etf_memory_plan(host, is_bounded ? ETF_DEFAULT_FILE_LOG_BYTES : log->size_bytes);
  if (size_bytes < ETF_MIN_MEMORY_BYTES)
    return ETF_ERROR_FULL;
  if (config->log_path) {
    // A file of its own has all its room from the start, so that a full disk shows now.
    if (!is_member)
      size_bytes = host->limit_bytes;
    const etf_status status = map_log_file(host->files, config->log_path, size_bytes);
    if (status != ETF_OK)
      return status;
    log->memory = host->files->log;
  } else if (!(log->memory = etf_pages_map(size_bytes))) {
    return ETF_ERROR_MEMORY;
  }
  etf_memory_adopt(host, size_bytes);
  log->size_bytes = size_bytes;
  // Keeping a library loaded may allocate, which a caller with a buffer does not expect.
  host->pin_libraries = true;
  return ETF_OK;
}

// Nobody takes it for a log until all of it stands.
static etf_status lay_out_log_file(etf_recorder *recorder, const etf_member *member, bool drains) {
  recorder->log->magic = 0;
  ETF_PUBLISH();
  if (member) {
    const etf_member_tag tag = {member->recording, member->number};
    const etf_drain_progress progress = {{0}};
    if (!etf_log_add_to_preamble(recorder, ETF_TAG_MEMBER, &tag, sizeof tag) ||
        (drains &&
         !etf_log_add_to_preamble(recorder, ETF_TAG_DRAIN_PROGRESS, &progress, sizeof progress)))
      return ETF_ERROR_FULL;
  }
  const etf_status status =
      !member || member->tracks_open_spans ? etf_track_open_spans(recorder) : ETF_OK;
  ETF_PUBLISH();
  recorder->log->magic = ETF_LOG_MAGIC;
  return status;
}

static etf_status open_drain(etf_detail_host *host, const etf_host_config *config,
                             const etf_member *member) {
  if (member && (host->drain = member->drain))
    return ETF_OK;
  // A reader would take that file, and not the numbered ones.
  if (access(config->drain_path, F_OK) == 0)
    return ETF_ERROR_EXISTS;
  const etf_drain_config drain = {config->drain_path, config->drain_file_bytes,
                                  member ? member->recording : etf_new_recording_id(), 0};
  return etf_drain_open(&host->drain, &drain);
}

static etf_status set_up(etf_recorder *recorder, etf_detail_host *host,
                         const etf_host_config *config, etf_member *member) {
  etf_config log = config->recorder;
  if (!log.clock)
    log.clock = etf_monotonic_ns;
  etf_status status = obtain_memory(host, config, &log);
  if (status != ETF_OK)
    return status;
  status = etf_recorder_init(recorder, &log);
  if (status == ETF_OK && config->log_path)
    status = lay_out_log_file(recorder, member, config->drain_path != NULL);
  if (status == ETF_OK && config->drain_path)
    status = open_drain(host, config, member);
  if (status != ETF_OK) {
    const bool is_own_file = config->log_path && !(member && member->log_file.path);
    // Windows keeps a file that is mapped.
    etf_memory_release(host, log.memory);
    if (is_own_file)
      etf_file_remove(config->log_path);
  }
  return status;
}

static etf_status set_up_with_files(etf_recorder *recorder, etf_detail_host *host,
                                    const etf_host_config *config, etf_member *member) {
  if (!(host->files = calloc(1, sizeof *host->files)))
    return ETF_ERROR_MEMORY;
  host->files->member = member;
  etf_forks_lock();
  const etf_status status = set_up(recorder, host, config, member);
  if (status == ETF_OK)
    etf_forks_watch(host->files);
  etf_forks_unlock();
  if (status != ETF_OK) {
    free(host->files);
  } else if (member) {
    member->log_file = host->files->log_file;
    member->drain = host->drain;
  }
  return status;
}

static etf_status fail(etf_recorder *recorder, etf_status status) {
  etf_recorder_init(recorder, NULL);
  return recorder->status = status;
}

etf_status etf_recorder_open_member(etf_recorder *recorder, const etf_host_config *config,
                                    etf_member *member) {
  etf_detail_host host = {0};
  const etf_status status = config->log_path || config->drain_path
                                ? set_up_with_files(recorder, &host, config, member)
                                : set_up(recorder, &host, config, NULL);
  if (status != ETF_OK)
    return fail(recorder, status);
  recorder->host = host;
  recorder->hooks = host.drain ? &draining_hooks : &plain_hooks;
  etf_set_clock(recorder, config->recorder.clock, config->recorder.tick_hz, config->clock_mode);
  recorder->log->facts.tick_hz = recorder->host.next_tick_hz;
  // A span from an earlier recorder at this address must be stale in this one.
  recorder->token ^= (uint32_t)(etf_monotonic_ns() * 4) & ~ETF_TOKEN_TOP_BIT;
  etf_log_forget_cached_names(recorder);
  return ETF_OK;
}

etf_status etf_recorder_open(etf_recorder *recorder, const etf_host_config *config) {
  static const etf_host_config defaults;
  return etf_recorder_open_member(recorder, config ? config : &defaults, NULL);
}

// Brings the names down to the records, if they need not be written over for that.
static void close_gap(etf_log_header *log) {
  const uint32_t records_top = log->cursor < log->tail ? log->wrap_at : log->cursor;
  const uint32_t names_at = log->size_bytes - log->names_bytes;
  if (names_at - records_top < log->names_bytes)
    return;
  memcpy((uint8_t *)log + records_top, (uint8_t *)log + names_at, log->names_bytes);
  ETF_PUBLISH();
  log->size_bytes = records_top + log->names_bytes;
}

static void hand_back_to_member(etf_recorder *recorder, etf_status status) {
  etf_host_files *files = recorder->host.files;
  etf_member *member = files->member;
  member->has_failed = status != ETF_OK || (member->log_file.path && !files->log);
  // A drained log is empty, and the next one takes its place.
  if (!files->log || member->drain)
    return;
  close_gap(files->log);
  member->log_file.offset += ETF_ALIGN(files->log->size_bytes, 8);
}

etf_status etf_recorder_close(etf_recorder *recorder) {
  etf_detail_host *host = &recorder->host;
  etf_status status = ETF_OK;
  // Only files outlast this call.
  if (host->drain)
    status = etf_draining_finish(recorder);
  else if (host->files)
    etf_log_close_block(recorder);
  const int cause = errno;
  if (host->files) {
    etf_forks_lock();
    if (host->files->member)
      hand_back_to_member(recorder, status);
    host->files->log = NULL;
    etf_memory_release(host, recorder->log);
    etf_forks_unlock();
  }
  let_go_of_files(host);
  etf_constants_release(host);
  etf_memory_release(host, recorder->log);
  fail(recorder, ETF_ERROR_ARGUMENT);
  errno = cause;
  return status;
}
