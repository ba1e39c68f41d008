// The label that a recorded program asks for, through Python's etfast.set_label.
#ifndef ETF_PRELOAD_LABEL_H
#define ETF_PRELOAD_LABEL_H

#include <etfast/types.h>

// Null goes back to the label of the environment.
ETF_API etf_status etf_preload_set_label(const char *text);

// As etf_wanted_label, in stand_in/hooks.h.
const char *etf_preload_label(void);

#endif
