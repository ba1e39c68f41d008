// When a recorder's finished runs go to its drain.
#ifndef ETF_HOST_DRAINING_H
#define ETF_HOST_DRAINING_H

#include <etfast/recorder.h>

ETF_BEGIN_DECLS

// As in etf_host_hooks.
bool etf_draining_free_room(etf_recorder *recorder);

// As a block begins: writes a batch, if one is due.
void etf_draining_prepare(etf_recorder *recorder);

// Ends the open block, writes out all that is left, and says so in the files. On an error it stays
// in the log, and errno holds the cause. Recording may go on.
etf_status etf_draining_finish(etf_recorder *recorder);

ETF_END_DECLS

#endif
