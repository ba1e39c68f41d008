// What a tracer takes from the environment as it is made. It outlasts changes to the environment
// and to the working folder.
#ifndef ETF_STAND_IN_SETUP_H
#define ETF_STAND_IN_SETUP_H

#include "options/recording.h"

ETF_BEGIN_DECLS

typedef struct etf_setup {
  etf_recording options;
  bool is_added;          // The program did not make the tracer, and cannot see it.
  bool has_files;         // Only then are the texts kept, and the paths absolute.
  const char *spool_path; // Set if `etfast record` will collect what is in the logs.
  uint64_t id;
} etf_setup;

etf_setup etf_setup_from_environment(bool is_added);

// The name for the logs of tracers that may not make their own files; or null. The text is kept.
const char *etf_refuge_path(void);

ETF_END_DECLS

#endif
