// A file's modification time says when it was last used.
#include "device/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

// A folder that is younger may be about to be locked.
enum { LEAST_ABANDONED_SECONDS = 60 };

bool etf_cache_hold(const char *entry) {
  const int file = open(entry, O_RDONLY | O_CLOEXEC);
  return file >= 0 && flock(file, LOCK_SH) == 0 && utimensat(AT_FDCWD, entry, NULL, 0) == 0;
}

static int remove_one(const char *path, const struct stat *facts, int kind, struct FTW *walk) {
  (void)facts, (void)kind, (void)walk;
  return remove(path);
}

void etf_cache_remove(const char *entry) {
  nftw(entry, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

static void remove_unless_held(const char *entry) {
  const int file = open(entry, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return;
  if (flock(file, LOCK_EX | LOCK_NB) == 0)
    etf_cache_remove(entry);
  close(file);
}

static struct stat facts_of(const char *entry) {
  struct stat facts = {0};
  lstat(entry, &facts);
  return facts;
}

static bool is_a(const char *entry, const char *prefix) {
  return strncmp(entry, prefix, strlen(prefix)) == 0;
}

static int is_ours(const struct dirent *entry) {
  const char *name = entry->d_name;
  return is_a(name, "file-") || is_a(name, "bundle-") || is_a(name, "job-");
}

static int oldest_first(const struct dirent **left, const struct dirent **right) {
  const time_t a = facts_of((*left)->d_name).st_mtime, b = facts_of((*right)->d_name).st_mtime;
  return (a > b) - (a < b);
}

static bool fits(uint64_t cached_bytes, uint64_t size_bytes) {
  const char *for_tests = getenv("ETFAST_TEST_CACHE_BYTES");
  const uint64_t most_bytes = for_tests ? strtoull(for_tests, NULL, 10) : UINT64_C(2) << 30;
  struct statvfs disk;
  return cached_bytes + size_bytes <= most_bytes &&
         (statvfs(".", &disk) != 0 || (uint64_t)disk.f_bavail * disk.f_frsize >= size_bytes);
}

void etf_cache_make_room(uint64_t size_bytes) {
  struct dirent **entries = NULL;
  const int count = scandir(".", &entries, is_ours, oldest_first);
  uint64_t cached_bytes = 0;
  for (int i = 0; i < count; i++) {
    const char *name = entries[i]->d_name;
    if (is_a(name, "file-"))
      cached_bytes += (uint64_t)facts_of(name).st_size;
    else if (llabs(time(NULL) - facts_of(name).st_mtime) > LEAST_ABANDONED_SECONDS)
      remove_unless_held(name);
  }
  for (int i = 0; i < count; i++) {
    const char *name = entries[i]->d_name;
    if (is_a(name, "file-") && !fits(cached_bytes, size_bytes)) {
      cached_bytes -= (uint64_t)facts_of(name).st_size;
      remove_unless_held(name);
      cached_bytes += (uint64_t)facts_of(name).st_size;
    }
    free(entries[i]);
  }
  free((void *)entries);
}
