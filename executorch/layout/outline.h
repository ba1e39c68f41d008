// A hash of what compiled code depends on in a header's types: their bases, data members and
// virtual functions, in order. Comments, inline code and other functions may change freely.
#ifndef ETF_LAYOUT_OUTLINE_H
#define ETF_LAYOUT_OUTLINE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct etf_interface {
  const char *header; // Within include/executorch.
  const char
      *types; // The classes, enums, aliases, constants and macros that count, with spaces between.
  unsigned users;
  const char *members; // Other members that count; "*" for all.
  bool is_opaque;      // We never look inside, so only those do.
  const char *up_to;   // What follows this word does not count.
} etf_interface;

uint64_t etf_outline_hash(const etf_interface *interface, const char *header_text);

#endif
