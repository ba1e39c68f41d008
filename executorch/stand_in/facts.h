// What a process has been seen to run: ExecuTorch's version, the models and the thread count. They
// go into the context of each of its logs, also when they become known after that was stored.
#ifndef ETF_STAND_IN_FACTS_H
#define ETF_STAND_IN_FACTS_H

#include "options/recording.h"

ETF_BEGIN_DECLS

// Comes before the others. Without it there are no facts.
void etf_facts_start(const char *runtime_version);

void etf_facts_file_opened(const char *path);
void etf_facts_program_loaded(void);
void etf_facts_threads_used(size_t count);
void etf_facts_wrong_layout(const char *method, size_t input);

// Stores a fresh log's context. `*stored_bytes` is then for etf_facts_update, which adds the news.
void etf_facts_store(etf_recorder *recorder, const etf_recording *recording, size_t *stored_bytes);
void etf_facts_update(etf_recorder *recorder, size_t *stored_bytes);

ETF_END_DECLS

#endif
