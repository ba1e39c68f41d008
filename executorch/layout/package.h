// The files of the executorch package whose lib folder holds a given library.
#ifndef ETF_LAYOUT_PACKAGE_H
#define ETF_LAYOUT_PACKAGE_H

#include <etfast/types.h>

ETF_BEGIN_DECLS

// Both end the bytes with a zero, and free() releases them. Null on an error.
char *etf_read_whole(const char *path, size_t *size_bytes);
char *etf_package_read(const char *library_path, const char *folder, const char *name);

// Such as "1.5.1"; "" if the package does not say.
enum { ETF_PACKAGE_VERSION_BYTES = 32 };
void etf_package_version(const char *library_path, char version[ETF_PACKAGE_VERSION_BYTES]);

// The package's folder.
void etf_package_folder(const char *library_path, char *folder, size_t capacity_bytes);

ETF_END_DECLS

#endif
