// Brings the stand-in into a process whose ExecuTorch it fits.
#ifndef ETF_PRELOAD_ATTACH_H
#define ETF_PRELOAD_ATTACH_H

// The stand-in's function for a symbol; or `original`, if that is of a library to leave alone.
void *etf_choose_target(const char *symbol, void *original);

#endif
