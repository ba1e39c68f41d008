// Finds out whether a name lies in a program's or library's read-only data.
#ifndef ETF_HOST_CONSTANTS_H
#define ETF_HOST_CONSTANTS_H

#include <etfast/recorder.h>

// True only for memory that is read-only, and stays mapped until etf_constants_release.
bool etf_constants_hold(etf_recorder *recorder, uintptr_t address);

// Between runs: looks up the addresses that etf_constants_hold did not know.
void etf_constants_learn(etf_recorder *recorder);

void etf_constants_release(etf_detail_host *host);

#endif
