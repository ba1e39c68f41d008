// Nobody knows how much the program will write, so the recording takes only a part of what is free.
#include "os/disk_share.h"

#include "format/bytes.h"
#include "os/files.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/statvfs.h>

static _Atomic uint64_t *taken;
static unsigned times;
static _Atomic uint64_t first_room_bytes;

void etf_disk_share_limit(_Atomic uint64_t *taken_bytes, unsigned spare_times) {
  taken = taken_bytes;
  times = spare_times;
}

bool etf_disk_share_take(int file, uint64_t size_bytes) {
  etf_file_facts facts;
  struct statvfs disk;
  // Some file systems do not know their size.
  if (!taken || !etf_file_describe(file, &facts) || size_bytes <= facts.size_bytes ||
      fstatvfs(file, &disk) != 0 || !disk.f_blocks)
    return true;
  const uint64_t more_bytes = size_bytes - facts.size_bytes,
                 free_bytes = (uint64_t)disk.f_bavail * disk.f_frsize;
  if (!first_room_bytes)
    first_room_bytes = free_bytes + *taken;
  // The second bound is for a drain whose files the user takes away as they come.
  const uint64_t spare_bytes =
      ETF_MIN(times * (*taken + more_bytes), first_room_bytes / (times + 1) * times);
  if (free_bytes < more_bytes + spare_bytes) {
    errno = ENOSPC;
    return false;
  }
  *taken += more_bytes;
  return true;
}
