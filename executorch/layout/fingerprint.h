// Hashes of an installed ExecuTorch. They need only the C library, since the build runs them too.
#ifndef ETF_LAYOUT_FINGERPRINT_H
#define ETF_LAYOUT_FINGERPRINT_H

#include "layout/outline.h"

#include <stddef.h>

enum { ETF_FOR_RUNNER = 1, ETF_FOR_STAND_IN = 2 };

// All of ExecuTorch that our compiled code depends on, beyond what the linker checks.
extern const etf_interface etf_interfaces[];
extern const size_t etf_interface_count;

// In the package that holds the library. Both are 0 if the file cannot be read.
uint64_t etf_fingerprint_interface(const char *library_path, const etf_interface *interface);
uint64_t etf_fingerprint_file(const char *path);

// Of the ExecuTorch at build time, from fingerprint_tool.c. The libraries' list ends with 0.
extern const uint64_t etf_built_interfaces[], etf_built_libraries[];

#endif
