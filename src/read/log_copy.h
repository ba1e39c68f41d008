// Makes a checked copy of a raw log.
#ifndef ETF_READ_LOG_COPY_H
#define ETF_READ_LOG_COPY_H

#include "base/error.h"
#include "format/log.h"

// `header` is that of the log at `data`, and is sound. In the copy a ring is unrolled, and the
// blocks are counted afresh. free() releases it, whatever this returns.
etf_status etf_log_copy(const uint8_t *data, etf_log_header header, etf_log_header **copy,
                        etf_error *error);

#endif
