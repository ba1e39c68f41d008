// A program may close any descriptor and use its number again, so each is checked before it is
// used.
#include "os/kept_files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_FILES = 64, DESCRIPTORS_FOR_EACH = 128 };

static bool is_enabled;
static _Atomic int kept[MAX_FILES]; // 0 for none.

void etf_kept_files_enable(void) {
  is_enabled = true;
}

static bool is_file(int file, etf_file_id id, struct stat *about) {
  return fstat(file, about) == 0 &&
         etf_same_file((etf_file_id){(uint64_t)about->st_dev, about->st_ino}, id);
}

// The program may need nearly all of its descriptors for itself.
static size_t most_files(void) {
  struct rlimit limit = {0};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlim_t share = limit.rlim_cur / DESCRIPTORS_FOR_EACH;
  return share < MAX_FILES ? (size_t)share : MAX_FILES;
}

// It is opened anew, since a copy of the descriptor would share its lock.
void etf_kept_files_add(const char *path, etf_file_id id) {
  if (!is_enabled || geteuid() != 0)
    return;
  const int cause = errno, low = open(path, O_RDWR | O_CLOEXEC);
  struct stat about;
  const bool is_same = low >= 0 && is_file(low, id, &about);
  const int file = is_same ? fcntl(low, F_DUPFD_CLOEXEC, ETF_FIRST_SPARE_DESCRIPTOR) : -1;
  bool is_kept = false;
  for (size_t i = 0, most = most_files(); file >= 0 && !is_kept && i < most; i++)
    is_kept = atomic_compare_exchange_strong(&kept[i], &(int){0}, file);
  if (file >= 0 && !is_kept)
    close(file);
  if (low >= 0)
    close(low);
  errno = cause;
}

// Null if the file is not kept.
static _Atomic int *place_of(etf_file_id id, struct stat *about) {
  for (size_t i = 0; i < MAX_FILES; i++)
    if (kept[i] && is_file(kept[i], id, about))
      return &kept[i];
  return NULL;
}

int etf_kept_files_open(etf_file_id id) {
  const int cause = errno;
  struct stat about;
  _Atomic int *place = place_of(id, &about);
  const int file = place && about.st_nlink ? fcntl(*place, F_DUPFD_CLOEXEC, 0) : -1;
  errno = cause;
  return file;
}

void etf_file_release(etf_file_id id) {
  const int cause = errno;
  struct stat about;
  _Atomic int *place = place_of(id, &about);
  if (place)
    close(atomic_exchange(place, 0));
  errno = cause;
}
