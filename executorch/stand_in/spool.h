// Appends a recorder's dump to the file that ETFAST_OUTPUT names.
#ifndef ETF_STAND_IN_SPOOL_H
#define ETF_STAND_IN_SPOOL_H

#include <etfast/recorder.h>

ETF_BEGIN_DECLS

// Safe beside other threads and processes. A failure leaves the file as it was, and a note.
void etf_spool_append(etf_recorder *recorder, const char *path);

ETF_END_DECLS

#endif
