// Errors as values with a message.
#ifndef ETF_BASE_ERROR_H
#define ETF_BASE_ERROR_H

#include "base/words.h"

#include <etfast/reader.h>

__attribute__((format(printf, 2, 3))) void etf_error_set(etf_error *error, const char *format, ...);

// Sets the message, and is `status`.
#define ETF_FAIL(error, status, ...) (etf_error_set((error), __VA_ARGS__), (status))
#define ETF_NO_MEMORY(error) ETF_FAIL((error), ETF_ERROR_MEMORY, "out of memory")

// Puts "path: " in front of the message.
void etf_error_name_file(etf_error *error, const char *path);

#endif
