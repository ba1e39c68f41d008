// A log that starts small and doubles, in private memory or in a mapped file.
#ifndef ETF_HOST_MEMORY_H
#define ETF_HOST_MEMORY_H

#include "record/log.h"

// Sets the limit, where 0 asks for as much as is reasonable, and gives the size to start with.
uint32_t etf_memory_plan(etf_detail_host *host, size_t limit_bytes);

// Takes note of a log that was mapped, and unmaps it.
void etf_memory_adopt(etf_detail_host *host, uint32_t size_bytes);
void etf_memory_release(etf_detail_host *host, etf_log_header *log);

// As in etf_host_hooks.
bool etf_memory_grow_for_record(etf_recorder *recorder, uint32_t size_bytes);
bool etf_memory_grow_for_name(etf_recorder *recorder, uint32_t size_bytes);
void etf_memory_touch(etf_recorder *recorder, uint32_t end);

// Between runs: readies room for a run twice as large as any so far.
void etf_memory_prepare(etf_recorder *recorder);

// Keeps the first failure of a file, with errno, for whoever asks the recorder.
void etf_note_file_failure(etf_recorder *recorder, etf_status status);

#endif
