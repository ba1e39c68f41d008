// Lines of KEY=VALUE that are only ever appended, so a tracer reads them without a lock.
#include "stand_in/facts.h"

#include "format/model_hash.h"
#include "format/tags.h"
#include "host/paths.h"
#include "options/context.h"
#include "record/tagged.h"
#include "stand_in/models.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define UNKNOWN_MODEL "model=" ETF_NOT_KNOWN "\nmodel_hash=" ETF_NOT_KNOWN "\n"

enum { ROOM_BYTES = 640, MAX_FILES = 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char facts[ROOM_BYTES];
static _Atomic size_t facts_bytes;
static _Atomic int64_t opened_less_loaded;

// To hash a model takes milliseconds, and a program may open it for each request.
static struct stat hashed_files[MAX_FILES];
static size_t hashed_count;

// The room that is left always holds UNKNOWN_MODEL.
static bool add(const char *lines) {
  const size_t size_bytes = strlen(lines);
  const size_t spare_bytes = strcmp(lines, UNKNOWN_MODEL) == 0 ? 1 : sizeof UNKNOWN_MODEL;
  pthread_mutex_lock(&lock);
  const bool is_known = strstr(facts, lines);
  const bool fits = facts_bytes + size_bytes + spare_bytes <= ROOM_BYTES;
  if (!is_known && fits) {
    memcpy(facts + facts_bytes, lines, size_bytes + 1);
    facts_bytes += size_bytes;
  }
  pthread_mutex_unlock(&lock);
  return is_known || fits;
}

// Another thread may have held the lock, and it did not come along.
static void forget_lock(void) {
  pthread_mutex_init(&lock, NULL);
}

void etf_facts_start(const char *runtime_version) {
  char line[64];
  snprintf(line, sizeof line, "executorch=%s\n",
           *runtime_version ? runtime_version : ETF_NOT_KNOWN);
  pthread_atfork(NULL, NULL, forget_lock);
  add(line);
}

// Past the limit, no file is new.
static bool is_new(const struct stat *file) {
  pthread_mutex_lock(&lock);
  bool is_known = false;
  for (const struct stat *known = hashed_files; known < hashed_files + hashed_count; known++)
    is_known |= known->st_dev == file->st_dev && known->st_ino == file->st_ino &&
                known->st_size == file->st_size && known->st_mtime == file->st_mtime;
  const bool is_past_limit = !is_known && hashed_count == MAX_FILES;
  if (!is_known && !is_past_limit)
    hashed_files[hashed_count++] = *file;
  pthread_mutex_unlock(&lock);
  if (is_past_limit)
    add(UNKNOWN_MODEL);
  return !is_known && !is_past_limit;
}

static void add_model(const char *path, int file, size_t size_bytes) {
  const size_t mapped_bytes = ETF_MIN(size_bytes, ETF_MODEL_HASHED_BYTES);
  void *start = mmap(NULL, mapped_bytes, PROT_READ, MAP_PRIVATE, file, 0);
  char lines[160] = UNKNOWN_MODEL;
  if (start != MAP_FAILED) {
    const char *name = etf_path_name(path);
    snprintf(lines, sizeof lines, "model=%.*s\nmodel_hash=%016llx\n",
             (int)ETF_MIN(strcspn(name, "\n"), 120), name,
             (unsigned long long)etf_model_hash(start, size_bytes));
    munmap(start, mapped_bytes);
  }
  if (!add(lines))
    add(UNKNOWN_MODEL);
}

// The same loaders open data files, and to open a pipe would disturb it.
void etf_facts_file_opened(const char *path) {
  const int host_errno = errno;
  struct stat about;
  uint8_t start[ETF_PTE_HEADER_BYTES];
  const int file = path && stat(path, &about) == 0 && S_ISREG(about.st_mode)
                       ? open(path, O_RDONLY | O_CLOEXEC)
                       : -1;
  if (file >= 0 && read(file, start, sizeof start) == sizeof start &&
      memcmp(start + 4, "ET12", 4) == 0) {
    opened_less_loaded++;
    etf_models_file_opened(etf_path_name(path), start, (uint64_t)about.st_size);
    if (is_new(&about))
      add_model(path, file, (size_t)about.st_size);
  }
  if (file >= 0)
    close(file);
  errno = host_errno;
}

// One that no file accounts for has come from memory.
void etf_facts_program_loaded(void) {
  if (--opened_less_loaded < 0)
    add(UNKNOWN_MODEL);
}

void etf_facts_threads_used(size_t count) {
  static _Atomic size_t last_count;
  if (!count || count == last_count)
    return;
  char line[32];
  snprintf(line, sizeof line, "threads=%zu\n", count);
  add(line);
  last_count = count;
}

void etf_facts_wrong_layout(const char *method, size_t input) {
  char line[128];
  snprintf(line, sizeof line, "wrong_layout=input %zu of %.*s\n", input,
           (int)ETF_MIN(strcspn(method, "\n"), 60), method);
  add(line);
}

void etf_facts_store(etf_recorder *recorder, const etf_recording *recording, size_t *stored_bytes) {
  static const char room[ROOM_BYTES];
  const bool has_facts = facts_bytes > 0;
  etf_context_store(recorder, recording, (etf_text){room, has_facts ? ROOM_BYTES : 0});
  *stored_bytes = has_facts ? 0 : ROOM_BYTES;
  etf_facts_update(recorder, stored_bytes);
}

void etf_facts_update(etf_recorder *recorder, size_t *stored_bytes) {
  const size_t size_bytes = facts_bytes;
  if (size_bytes <= *stored_bytes)
    return;
  char *room =
      recorder->log ? etf_log_find_in_preamble(recorder->log, ETF_TAG_CONTEXT, ROOM_BYTES) : NULL;
  if (room)
    memcpy(room, facts, size_bytes);
  *stored_bytes = size_bytes;
}
