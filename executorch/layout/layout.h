// Whether another copy of ExecuTorch has the class layouts that we were compiled against.
#ifndef ETF_LAYOUT_LAYOUT_H
#define ETF_LAYOUT_LAYOUT_H

#include <etfast/types.h>

ETF_BEGIN_DECLS

typedef enum etf_layout { ETF_LAYOUT_SAME, ETF_LAYOUT_DIFFERENT, ETF_LAYOUT_UNKNOWN } etf_layout;

// Judges by the headers that are installed beside the library, in ../include.
etf_layout etf_layout_of(const char *library_path);

// Hashes of a file, and of the headers that define what a tracer touches. 0 if one is missing.
uint64_t etf_fingerprint_file(const char *path);
uint64_t etf_fingerprint_headers(const char *library_path);

// Of the ExecuTorch at build time, from fingerprint_tool.c.
extern const uint64_t etf_built_headers, etf_built_etdump_library;

ETF_END_DECLS

#endif
