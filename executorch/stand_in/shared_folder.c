// The folder's name is random, so a path that leads anywhere leads to the right place.
#include "stand_in/messages.h"

#include "options/recording.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

bool etf_shared_path(const char *name, char path[PATH_MAX]) {
  const char *const folders[] = {getenv(ETF_FOLDER_VARIABLE), getenv(ETF_FOLDER_ALIAS_VARIABLE)};
  struct stat about;
  for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
    if (folders[i] && stat(folders[i], &about) == 0)
      return snprintf(path, PATH_MAX, "%s/%s", folders[i], name) < PATH_MAX;
  return false;
}
