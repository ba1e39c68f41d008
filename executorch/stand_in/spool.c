// One whole dump after another, under a lock.
#include "stand_in/spool.h"

#include "os/files.h"
#include "stand_in/messages.h"

#include <etfast/writer.h>

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

typedef struct spool {
  int file;
  uint64_t position;
} spool;

static etf_status append(void *context, const void *data, size_t size_bytes) {
  spool *to = context;
  to->position += size_bytes;
  return etf_file_write_at(to->file, data, size_bytes, to->position - size_bytes);
}

void etf_spool_append(etf_recorder *recorder, const char *path) {
  int host_errno = errno, file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  off_t end = file >= 0 && flock(file, LOCK_EX) == 0 ? lseek(file, 0, SEEK_END) : -1;
  spool to = {file, (uint64_t)end};
  etf_status status =
      end >= 0 ? etf_write_etdump(recorder, &(etf_stream){append, &to}) : ETF_ERROR_IO;
  if (status != ETF_OK) {
    etf_note("error a dump could not be saved: %s",
             status == ETF_ERROR_IO ? strerror(errno) : etf_status_message(status));
    if (end >= 0 && ftruncate(file, end) != 0)
      etf_note("error part of it remains in %s", path);
  }
  if (file >= 0)
    close(file);
  errno = host_errno;
}
