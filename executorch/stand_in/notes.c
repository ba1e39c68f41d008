// Each note is one append, so processes and threads do not mix theirs.
#include "stand_in/messages.h"

#include "options/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void etf_note(const char *format, ...) {
  const int host_errno = errno;
  char path[PATH_MAX];
  const int file =
      etf_shared_path(ETF_NOTES_NAME, path) ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
  if (file >= 0) {
    char line[1000];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    size_t length = strlen(line);
    line[length] = '\n';
    ssize_t written = write(file, line, length + 1);
    (void)written; // A note that is lost must not disturb the program.
    close(file);
  }
  errno = host_errno;
}
