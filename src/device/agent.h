// `etfast-run serve`: on a device, it stores files and starts runners for the host.
#ifndef ETF_DEVICE_AGENT_H
#define ETF_DEVICE_AGENT_H

// The current folder is the cache, and `bundle` is this program's entry in it. It returns at the
// end of standard input, and leaves no runner behind.
int etf_serve(const char *bundle);

#endif
