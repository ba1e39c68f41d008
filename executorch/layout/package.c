// A wheel has version.py and include beside lib.
#include "layout/package.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PATH_BYTES = 4096 };

char *etf_read_whole(const char *path, size_t *size_bytes) {
  FILE *file = fopen(path, "rbe");
  if (!file)
    return NULL;
  const long size = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
  char *bytes = size >= 0 && fseek(file, 0, SEEK_SET) == 0 ? calloc((size_t)size + 1, 1) : NULL;
  *size_bytes = bytes ? fread(bytes, 1, (size_t)size, file) : 0;
  fclose(file);
  return bytes;
}

void etf_package_folder(const char *library_path, char *folder, size_t capacity_bytes) {
  char *whole = realpath(library_path, NULL);
  snprintf(folder, capacity_bytes, "%s", whole ? whole : library_path);
  free(whole);
  for (int level = 0; level < 2 && strrchr(folder, '/'); level++)
    *strrchr(folder, '/') = '\0';
}

char *etf_package_read(const char *library_path, const char *folder, const char *name) {
  char path[PATH_BYTES];
  size_t size_bytes;
  etf_package_folder(library_path, path, sizeof path);
  snprintf(path + strlen(path), sizeof path - strlen(path), "/%s%s", folder, name);
  return etf_read_whole(path, &size_bytes);
}

void etf_package_version(const char *library_path, char version[ETF_PACKAGE_VERSION_BYTES]) {
  char *text = etf_package_read(library_path, "", "version.py");
  const char *line = text ? strstr(text, "__version__ =") : NULL;
  // What follows a plus names the build, such as "+cpu".
  if (!line || sscanf(line, "__version__ = %*[\"']%31[0-9a-z.]", version) != 1)
    *version = '\0';
  free(text);
}
