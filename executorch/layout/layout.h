// Whether another copy of ExecuTorch has the class layouts that we were compiled against.
#ifndef ETF_LAYOUT_LAYOUT_H
#define ETF_LAYOUT_LAYOUT_H

#include <etfast/reader.h>

ETF_BEGIN_DECLS

#include "layout/fingerprint.h"

// Judges by the headers that are installed with the library; without any, only the very same file
// will do. `user` is ETF_FOR_RUNNER or ETF_FOR_STAND_IN. The message says what to do.
etf_status etf_layout_check(const char *library_path, unsigned user, etf_error *error);

ETF_END_DECLS

#endif
