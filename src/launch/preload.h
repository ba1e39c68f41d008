// How `etfast record` gets its library into the programs that it starts.
#ifndef ETF_LAUNCH_PRELOAD_H
#define ETF_LAUNCH_PRELOAD_H

// Sets the environment, or ends with the reason why it cannot.
void etf_export_preload(void);

#endif
