// Compares a library's headers with those at build time.
#include "layout/layout.h"

etf_layout etf_layout_of(const char *library_path) {
  uint64_t headers = etf_fingerprint_headers(library_path);
  if (!headers)
    return ETF_LAYOUT_UNKNOWN;
  return headers == etf_built_headers ? ETF_LAYOUT_SAME : ETF_LAYOUT_DIFFERENT;
}
