// Reads the bytes of one file, in whichever form they are.
#ifndef ETF_READ_FORMS_H
#define ETF_READ_FORMS_H

#include "read/trace.h"

// The bytes must outlive the trace. The message does not name the file.
etf_status etf_read_any_form(etf_trace *trace, etf_text bytes, etf_error *error);

// The program that compressed the bytes, or null.
const char *etf_compressor_of(etf_text bytes);

#endif
