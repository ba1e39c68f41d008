// Moves finished runs from the log to numbered dumps on disk.
#ifndef ETF_HOST_DRAIN_H
#define ETF_HOST_DRAIN_H

#include <etfast/recorder.h>

ETF_BEGIN_DECLS

typedef struct etf_drain etf_drain;

// Creates the first file.
etf_status etf_drain_open(etf_drain **drain, const char *path, uint64_t file_bytes);

// Writes out and frees every block but the open one. On an error they stay in the log.
// With `last`, no more will follow.
etf_status etf_drain_write(etf_recorder *recorder, bool last);

void etf_drain_close(etf_drain *drain);

// The path of file `number`, which free() releases; or null.
char *etf_drain_file_path(const char *path, unsigned number);

ETF_END_DECLS

#endif
