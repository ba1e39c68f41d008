// A process has as many members as it ever had tracers at once, so a tracer a request costs no
// file a request. Creating a member's first file is what claims its number.
#include "stand_in/members.h"

#include "host/counter.h"
#include "host/drain.h"
#include "host/host_files.h"
#include "host/member.h"
#include "host/paths.h"
#include "os/kept_files.h"
#include "record/open_spans.h"
#include "stand_in/messages.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Absolute; either may be null.
typedef struct paths {
  const char *log, *drain;
} paths;

struct etf_slot {
  etf_member member;
  paths names; // The recording's.
  char *log_path, *drain_path;
  pid_t process;
  etf_detail_sampler sampler; // Of the last added tracer.
  etf_slot *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static etf_slot *unused;

__attribute__((constructor)) static void prepare_to_lose_root(void) {
  etf_kept_files_enable();
}

static void free_own_paths(etf_slot *slot) {
  free(slot->log_path);
  free(slot->drain_path);
  slot->log_path = slot->drain_path = NULL;
}

static void free_slot(etf_slot *slot) {
  etf_drain_free(slot->member.drain);
  free_own_paths(slot);
  free(slot);
}

// A setup's texts are kept once, so equal paths are one pointer.
static etf_slot *take_unused(const paths *names) {
  pthread_mutex_lock(&lock);
  etf_slot **link = &unused;
  while (*link && ((*link)->names.log != names->log || (*link)->names.drain != names->drain))
    link = &(*link)->next;
  etf_slot *slot = *link;
  if (slot)
    *link = slot->next;
  pthread_mutex_unlock(&lock);
  return slot;
}

static bool is_taken(const paths *names, unsigned number) {
  char *member = etf_member_path(names->log ? names->log : names->drain, number);
  char *drained = member && !names->log ? etf_drain_file_path(member, 0) : NULL;
  const bool exists = member && access(drained ? drained : member, F_OK) == 0;
  free(member);
  free(drained);
  return exists;
}

// Numbers are taken in order, so the end of them can be found by doubling and halving.
static unsigned first_free_number(const paths *names, unsigned from) {
  unsigned end = from;
  for (unsigned step = 1; is_taken(names, end); step *= 2) {
    from = end + 1;
    end += step;
  }
  while (from < end) {
    const unsigned middle = from + (end - from) / 2;
    if (is_taken(names, middle))
      from = middle + 1;
    else
      end = middle;
  }
  return end;
}

static etf_status open_on(etf_slot *slot, etf_recorder *recorder, etf_host_config config) {
  config.log_path = slot->log_path;
  config.drain_path = slot->drain_path;
  return etf_recorder_open_member(recorder, &config, &slot->member);
}

static etf_status claim_number(etf_slot *slot, etf_recorder *recorder,
                               const etf_host_config *config) {
  const paths *names = &slot->names;
  etf_status status = ETF_ERROR_EXISTS;
  for (unsigned from = 0; status == ETF_ERROR_EXISTS; from = slot->member.number + 1) {
    const unsigned number = slot->member.number = first_free_number(names, from);
    free_own_paths(slot);
    if ((names->log && !(slot->log_path = etf_member_path(names->log, number))) ||
        (names->drain && !(slot->drain_path = etf_member_path(names->drain, number))))
      return ETF_ERROR_MEMORY;
    status = open_on(slot, recorder, *config);
  }
  return status;
}

static etf_status open_in_files(etf_slot **opened, etf_recorder *recorder, const etf_setup *setup,
                                paths names, const etf_host_config *config) {
  for (etf_slot *slot; (slot = take_unused(&names)); free_slot(slot))
    if (open_on(slot, recorder, *config) == ETF_OK) {
      *opened = slot;
      return ETF_OK;
    }
  etf_slot *slot = malloc(sizeof *slot);
  if (!slot)
    return ETF_ERROR_MEMORY;
  *slot = (etf_slot){
      .member = {.recording = setup->id, .tracks_open_spans = setup->options.log_path != NULL},
      .names = names,
      .process = getpid()};
  const etf_status status = claim_number(slot, recorder, config);
  if (status == ETF_OK)
    *opened = slot;
  else
    free_slot(slot);
  return status;
}

etf_slot *etf_slot_open(etf_recorder *recorder, const etf_setup *setup, bool is_last_try) {
  const int host_errno = errno;
  const etf_recording *recording = &setup->options;
  etf_host_config config = {.recorder.size_bytes = (size_t)recording->memory_limit_bytes,
                            .clock_mode = ETF_CLOCK_EXACT,
                            .drain_file_bytes = recording->drain_file_bytes};
  if (!config.recorder.size_bytes && (recording->log_path || recording->drain_path))
    config.recorder.size_bytes = ETF_DEFAULT_FILE_LOG_BYTES;
  etf_slot *slot = NULL;
  const paths names = {recording->log_path ? recording->log_path : setup->spool_path,
                       recording->drain_path};
  etf_status status = names.log || names.drain
                          ? open_in_files(&slot, recorder, setup, names, &config)
                          : ETF_ERROR_MEMORY;
  // `record` may have ended, and taken its folder along.
  if (status != ETF_OK && names.drain && names.log && !recording->log_path)
    status = open_in_files(&slot, recorder, setup, (paths){NULL, names.drain}, &config);
  const char *refuge = status == ETF_ERROR_IO && errno == EACCES ? etf_refuge_path() : NULL;
  if (refuge)
    status = open_in_files(&slot, recorder, setup, (paths){refuge, NULL}, &config);
  if (status != ETF_OK && is_last_try) {
    etf_error error;
    etf_recording_explain(recording, status, &error);
    etf_count_unsaved_tracer();
    etf_note("error %s", error.message);
  }
  if (status != ETF_OK) {
    config.recorder.size_bytes = (size_t)recording->memory_limit_bytes;
    etf_recorder_open(recorder, &config);
  }
  errno = host_errno;
  return slot;
}

static void note_failed_write(int cause) {
  etf_note("error a tracer could not write its file: %s%s", strerror(cause),
           cause == ENOSPC ? " (etfast leaves at least half of the free room to the program)" : "");
}

void etf_note_failed_file(const etf_recorder *recorder) {
  note_failed_write(recorder->host.file_errno);
}

void etf_slot_close(etf_slot *slot, etf_recorder *recorder) {
  const int host_errno = errno;
  if (etf_recorder_close(recorder) != ETF_OK)
    note_failed_write(errno);
  if (slot && (slot->member.has_failed || slot->process != getpid())) {
    free_slot(slot);
  } else if (slot) {
    pthread_mutex_lock(&lock);
    slot->next = unused;
    unused = slot;
    pthread_mutex_unlock(&lock);
  }
  errno = host_errno;
}

void etf_slot_keep_sampling(etf_slot *slot, etf_recorder *recorder) {
  if (!slot)
    return;
  etf_log_close_block(recorder); // The budget learns from the last run too.
  etf_log_await_block(recorder);
  etf_log_refresh(recorder);
  slot->sampler = recorder->sampler;
}

void etf_slot_resume_sampling(const etf_slot *slot, etf_recorder *recorder) {
  if (slot && slot->sampler.every == recorder->sampler.every &&
      slot->sampler.overhead == recorder->sampler.overhead)
    recorder->sampler = slot->sampler;
}

bool etf_slot_log_is_past(const etf_recorder *recorder, uint64_t size_bytes) {
  const etf_detail_host *host = &recorder->host;
  const etf_log_header *log = recorder->log;
  if (host->drain || recorder->keep_last || host->file_errno || !log->run_count)
    return false;
  const uint64_t used_bytes = log->cursor + log->names_bytes;
  return used_bytes > size_bytes ||
         used_bytes + 2 * (uint64_t)host->largest_run_bytes > (uint64_t)host->limit_bytes / 8 * 7;
}

bool etf_slot_has_log_file(const etf_recorder *recorder) {
  return recorder->host.files && recorder->host.files->log;
}

uint32_t etf_slot_run_count(const etf_recorder *recorder) {
  return recorder->log->run_count;
}

etf_losses *etf_slot_losses(etf_recorder *recorder) {
  return &recorder->log->facts.losses;
}

void etf_slots_trim(void) {
  pthread_mutex_lock(&lock);
  for (const etf_slot *slot = unused; slot; slot = slot->next) {
    const etf_mapped_file *log = &slot->member.log_file;
    const int file = log->offset ? etf_file_reopen(log->path, log->id) : -1;
    if (file >= 0) {
      etf_file_cut(file, log->offset);
      etf_file_close(file);
    }
  }
  pthread_mutex_unlock(&lock);
}

// Another thread may have held the lock, and it did not come along.
void etf_slots_forget(void) {
  pthread_mutex_init(&lock, NULL);
  unused = NULL;
}

void etf_slot_run_begins(etf_recorder *recorder) {
  // A log with a preamble has the room for open spans, also where it does not track them.
  if (recorder->run_state == ETF_DETAIL_RECORDING && !recorder->open_span &&
      etf_preamble_bytes(recorder->log))
    etf_open_span_push(recorder, etf_detail_name(recorder, ETF_RUN_SPAN_NAME), ETF_NO_CHAIN, 0);
}

void etf_slot_publish_spans(etf_recorder *recorder) {
  etf_log_settle(recorder);
}

void etf_slot_outer_span_ended(etf_recorder *recorder, uint32_t name) {
  etf_log_settle(recorder);
  etf_counter_sync(recorder, false);
  if (!recorder->open_span)
    etf_open_span_pop(recorder, name, 0);
}

void etf_slot_process_ends(etf_recorder *recorder) {
  etf_slot_outer_span_ended(recorder, 0);
  // A run that failed, or that is the program's own, never had the span that stands for it.
  if (!recorder->open_span)
    recorder->log->facts.open_span_count = 0;
}
