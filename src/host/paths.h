// The files that one name stands for. For "run.etdp", member 2 is "run-2.etdp", and its drain's
// first file "run-2.000.etdp".
#ifndef ETF_HOST_PATHS_H
#define ETF_HOST_PATHS_H

#include "os/files.h"

ETF_BEGIN_DECLS

// free() releases these; they are null when memory runs out. Member 0 has the name itself.
char *etf_member_path(const char *path, unsigned member);
char *etf_drain_file_path(const char *path, unsigned number);

typedef struct etf_path_numbers {
  unsigned member, file;
  bool is_drained; // Otherwise it has no `file`.
} etf_path_numbers;

// Whether `name`, a file's name without its folder, is one that these two make of `path`.
bool etf_path_is_of(const char *path, const char *name, etf_path_numbers *numbers);

// A number, never 0, that tells the files of one recording from those of another.
uint64_t etf_new_recording_id(void);

ETF_END_DECLS

#endif
