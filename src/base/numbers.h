// Numbers as people type them. Each is false if the whole text is not one.
#ifndef ETF_BASE_NUMBERS_H
#define ETF_BASE_NUMBERS_H

#include <etfast/types.h>

bool etf_parse_count(const char *text, uint64_t *count);

// A number that is not negative, and what follows it.
bool etf_parse_number(const char *text, double *number, const char **unit);

bool etf_parse_bytes(const char *text, uint64_t *size_bytes); // 4096, 64K, 16MiB, 1G
bool etf_parse_duration_ns(const char *text, uint64_t *ns);   // 250us, 1.5ms, 2s
bool etf_parse_hertz(const char *text, double *hertz);        // 25e6, 168MHz

// "3", "3-7" or "3-", both ends included, up to a comma or the end. Moves `*text` there.
bool etf_parse_range(const char **text, uint64_t *first, uint64_t *last);

#endif
