// They lie beside the program in a build, and in the library folder once installed.
#include "launch/runner.h"

#include "os/system.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *etf_installed_file(const char *name) {
  char path[2 * PATH_MAX], *folder = etf_system_program_path(), *found = NULL;
  if (!folder)
    return NULL;
  *strrchr(folder, '/') = '\0';
  const char *const places[] = {".", ETF_LIBRARY_FOLDER};
  for (size_t i = 0; i < 2 && !found; i++) {
    snprintf(path, sizeof path, "%s/%s/%s", folder, places[i], name);
    found = realpath(path, NULL);
  }
  free(folder);
  return found;
}
