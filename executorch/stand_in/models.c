// Nobody says when a program is unloaded, so an entry stays until another takes its addresses.
#include "stand_in/models.h"

#include "base/array.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { MAX_OPENED_FILES = 4, MAX_MODELS = 4096 };

typedef struct opened_file {
  uint8_t header[ETF_PTE_HEADER_BYTES];
  uint64_t size_bytes; // 0 for none.
  char name[sizeof((etf_known_model *)0)->name];
} opened_file;

static _Thread_local opened_file opened[MAX_OPENED_FILES];
static _Thread_local size_t opened_count;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ETF_ARRAY(etf_known_model) models;
static _Atomic uint64_t load_count;

static void hold_lock(void) {
  pthread_mutex_lock(&lock);
}

static void release_lock(void) {
  pthread_mutex_unlock(&lock);
}

// No fork may happen while another thread is changing the list.
__attribute__((constructor)) static void watch_forks(void) {
  pthread_atfork(hold_lock, release_lock, release_lock);
}

void etf_models_file_opened(const char *name, const uint8_t header[ETF_PTE_HEADER_BYTES],
                            uint64_t file_bytes) {
  opened_file *file = &opened[opened_count++ % MAX_OPENED_FILES];
  memcpy(file->header, header, sizeof file->header);
  file->size_bytes = file_bytes;
  snprintf(file->name, sizeof file->name, "%s", name);
}

// Takes the file that has this header off the list. If several have it, the result has no name.
static opened_file take_opened_file(const uint8_t *header) {
  opened_file found = {0};
  for (opened_file *file = opened; file < opened + MAX_OPENED_FILES; file++) {
    if (!file->size_bytes || memcmp(file->header, header, sizeof file->header) != 0)
      continue;
    if (!found.size_bytes)
      found = *file;
    if (strcmp(found.name, file->name) != 0)
      found.name[0] = '\0';
    found.size_bytes = ETF_MIN(found.size_bytes, file->size_bytes);
    file->size_bytes = 0;
  }
  return found;
}

// The id stays 0 if the FlatBuffer's size is not known.
static etf_known_model describe(const uint8_t *flatbuffer, uintptr_t within) {
  etf_known_model model = {within, within + 1};
  if (within - (uintptr_t)flatbuffer > INT32_MAX || memcmp(flatbuffer + 4, "ET12", 4) != 0)
    return model;
  const opened_file file = take_opened_file(flatbuffer);
  uint64_t size_bytes = file.size_bytes;
  if (etf_has_extended_header(flatbuffer))
    memcpy(&size_bytes, flatbuffer + ETF_PTE_PROGRAM_SIZE_AT, sizeof size_bytes);
  if (within - (uintptr_t)flatbuffer >= size_bytes)
    return model;
  model.begin = (uintptr_t)flatbuffer;
  model.end = model.begin + size_bytes;
  model.id = etf_model_id(flatbuffer, size_bytes);
  memcpy(model.name, file.name, sizeof model.name);
  return model;
}

void etf_models_program_loaded(const uint8_t *flatbuffer, const void *within) {
  const int host_errno = errno;
  etf_known_model model = describe(flatbuffer, (uintptr_t)within);
  hold_lock();
  for (size_t i = models.count; i--;) {
    const etf_known_model *old = &models.items[i];
    if (old->begin >= model.end || model.begin >= old->end)
      continue;
    models.items[i] = models.items[--models.count];
  }
  if (models.count == MAX_MODELS)
    models.items[load_count % MAX_MODELS] = model;
  else
    (void)ETF_APPEND(models, model); // Without memory, its runs name no model.
  load_count++;
  release_lock();
  errno = host_errno;
}

static bool holds(const etf_known_model *model, const void *address) {
  return (uintptr_t)address >= model->begin && (uintptr_t)address < model->end;
}

void etf_models_find(const void *within, etf_known_model *model) {
  if (holds(model, within) && model->load_count == load_count)
    return;
  // The last answer stands for a program that a full list has dropped.
  if (!holds(model, within))
    *model = (etf_known_model){0};
  hold_lock();
  for (size_t i = 0; i < models.count; i++)
    if (holds(&models.items[i], within))
      *model = models.items[i];
  model->load_count = load_count;
  release_lock();
}
