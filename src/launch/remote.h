// Starting etfast-run on a device. Failures before the runner starts end the command.
#ifndef ETF_LAUNCH_REMOTE_H
#define ETF_LAUNCH_REMOTE_H

#include "base/printer.h"

enum { ETF_CONNECTION_LOST = -1 };

// Sends the file, unless the device has it. The path there lasts as long as the command.
const char *etf_remote_path(const char *address, const char *path);

// `words` each end with a zero. It returns the runner's wait status, or ETF_CONNECTION_LOST.
// `finished_runs` gets the latest checkpoint, as a raw log, if there was any.
int etf_run_remotely(const char *address, etf_text words, etf_printer *output,
                     etf_printer *finished_runs);

void etf_fetch_tensors(const char *address, const char *path);

#endif
