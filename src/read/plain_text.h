// Brings text to plain ASCII lines, whatever saved it.
#ifndef ETF_READ_PLAIN_TEXT_H
#define ETF_READ_PLAIN_TEXT_H

#include <etfast/reader.h>

// `to` must have room for as many bytes as `saved` has.
etf_text etf_plain_text(etf_text saved, char *to);

#endif
