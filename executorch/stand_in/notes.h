// Notes for `etfast record`, which reads them when the program has ended.
#ifndef ETF_STAND_IN_NOTES_H
#define ETF_STAND_IN_NOTES_H

#include <etfast/types.h>

ETF_BEGIN_DECLS

// A line of one word, or of a word and a message for the user. Without `etfast record`, nothing.
__attribute__((format(printf, 1, 2))) void etf_note(const char *format, ...);

ETF_END_DECLS

#endif
