// The sections of a footer's parts, and of the footers that a drained file has left behind.
#ifndef ETF_READ_SECTIONS_H
#define ETF_READ_SECTIONS_H

#include "read/trace.h"

// Notes the sections of a part of the trace's last dump.
etf_status etf_trace_add_sections(etf_trace *trace, const etf_part *part, etf_error *error);

#endif
