// A child shares its parent's mapped logs, and may append to one before it next calls us. So each
// is replaced with private memory as the child begins. Its header and names are copied before the
// fork, since the parent goes on changing them.
#include "host/host_files.h"

#include "os/system.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static etf_host_files *watched;

static uint8_t *names_of(const etf_host_files *files) {
  const etf_log_header *header = &files->header_at_fork;
  return (uint8_t *)files->log + header->size_bytes - header->names_bytes;
}

static void before_fork(void) {
  const int host_errno = errno;
  pthread_mutex_lock(&lock);
  for (etf_host_files *files = watched; files; files = files->next) {
    if (!files->log)
      continue;
    files->header_at_fork = *files->log;
    // Without them, the child's names are empty.
    if ((files->names_at_fork = malloc(files->header_at_fork.names_bytes)))
      memcpy(files->names_at_fork, names_of(files), files->header_at_fork.names_bytes);
  }
  errno = host_errno;
}

static void forget_names(etf_host_files *files) {
  free(files->names_at_fork);
  files->names_at_fork = NULL;
}

static void in_parent(void) {
  for (etf_host_files *files = watched; files; files = files->next)
    forget_names(files);
  pthread_mutex_unlock(&lock);
}

static void in_child(void) {
  for (etf_host_files *files = watched; files; files = files->next) {
    files->is_inherited = true;
    if (!files->log)
      continue;
    etf_pages_replace((uint8_t *)files->log, files->log_bytes);
    *files->log = files->header_at_fork;
    if (files->names_at_fork)
      memcpy(names_of(files), files->names_at_fork, files->header_at_fork.names_bytes);
    forget_names(files);
    files->log = NULL;
  }
  pthread_mutex_unlock(&lock);
}

void etf_forks_lock(void) {
  static const etf_fork_handlers handlers = {before_fork, in_parent, in_child};
  etf_system_watch_forks(&handlers);
  pthread_mutex_lock(&lock);
}

void etf_forks_unlock(void) {
  pthread_mutex_unlock(&lock);
}

void etf_forks_watch(etf_host_files *files) {
  files->next = watched;
  if (watched)
    watched->previous = files;
  watched = files;
}

void etf_forks_unwatch(etf_host_files *files) {
  if (files->previous)
    files->previous->next = files->next;
  else
    watched = files->next;
  if (files->next)
    files->next->previous = files->previous;
}
