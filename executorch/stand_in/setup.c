// Texts are kept for as long as the process lives, each once.
#include "stand_in/setup.h"

#include "base/numbers.h"
#include "host/paths.h"
#include "os/files.h"
#include "stand_in/messages.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_OVERHEAD_PERCENT = 2, NOT_GIVEN = -1 };

typedef struct kept_text {
  struct kept_text *next;
  char *path; // Where the text led when it was first seen as a path.
  char text[];
} kept_text;

static _Atomic(kept_text *) kept_texts;
static uint64_t own_id;

// At load, so that workers that are forked before the first tracer have the same one.
__attribute__((constructor)) static void choose_id(void) {
  const int host_errno = errno;
  own_id = etf_new_recording_id();
  errno = host_errno;
}

// Null if there is no text, or no memory. It takes no lock, which a fork could strand.
static const char *keep(const char *text, bool is_path) {
  if (!text)
    return NULL;
  kept_text *first = atomic_load(&kept_texts);
  for (const kept_text *kept = first; kept; kept = kept->next)
    if ((kept->path != NULL) == is_path && strcmp(kept->text, text) == 0)
      return is_path ? kept->path : kept->text;
  kept_text *kept = calloc(1, sizeof *kept + strlen(text) + 1);
  if (!kept || (is_path && !(kept->path = etf_absolute_path(text)))) {
    free(kept);
    return NULL;
  }
  memcpy(kept->text, text, strlen(text) + 1);
  do
    kept->next = first;
  while (!atomic_compare_exchange_weak(&kept_texts, &first, kept));
  return is_path ? kept->path : kept->text;
}

static void note_ignored(const char *variable, const char *cause) {
  etf_note("error %s was ignored: %s", variable, cause);
}

// Nobody expects operators in every run of a tracer that etfast has added.
static void fill_in_defaults(etf_recording *options, bool is_added) {
  const bool favours_latency = is_added && !etf_recording_needs_every_run(options);
  if (favours_latency && options->overhead_percent == 0)
    options->overhead_percent = DEFAULT_OVERHEAD_PERCENT;
  if (options->orders_clock == NOT_GIVEN)
    options->orders_clock = favours_latency;
}

etf_setup etf_setup_from_environment(bool is_added) {
  etf_setup setup = {.is_added = is_added, .spool_path = getenv(ETF_SPOOL_VARIABLE)};
  etf_recording *options = &setup.options;
  options->orders_clock = NOT_GIVEN;
  etf_recording_from_environment(options, note_ignored);
  fill_in_defaults(options, is_added);
  setup.has_files = options->log_path || options->drain_path || setup.spool_path;
  if (!setup.has_files)
    return setup;
  const char *id = getenv(ETF_RECORDING_VARIABLE);
  // Without `etfast record`, a process and its forks are one recording.
  if (!id || !etf_parse_count(id, &setup.id))
    setup.id = own_id;
  setup.spool_path = keep(setup.spool_path, true);
  options->log_path = keep(options->log_path, true);
  options->drain_path = keep(options->drain_path, true);
  options->label = keep(options->label, false);
  options->capture_operators = keep(options->capture_operators, false);
  return setup;
}

const char *etf_refuge_path(void) {
  char path[PATH_MAX];
  return etf_shared_path(ETF_REFUGE_NAME, path) ? keep(path, true) : NULL;
}
