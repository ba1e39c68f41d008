// Brings the stand-in into a process whose ExecuTorch it fits.
#ifndef ETF_PRELOAD_ATTACH_H
#define ETF_PRELOAD_ATTACH_H

#include <stdbool.h>

// The stand-in's function for a symbol; or `original`, if that is of a library to leave alone.
void *etf_choose_target(const char *symbol, void *original);

// Whether the stand-in has made that ETDumpGen. Ask only once it has been chosen as a target.
bool etf_is_stand_ins_tracer(const void *tracer);

#endif
