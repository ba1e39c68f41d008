// How `etfast record` gets its library into the programs that it starts.
#ifndef ETF_CLI_PRELOAD_H
#define ETF_CLI_PRELOAD_H

// Sets the environment, or ends with the reason why it cannot.
void etf_export_preload(void);

#endif
