// The files of a recording that are on disk, by the name that it was given.
#ifndef ETF_READ_LISTING_H
#define ETF_READ_LISTING_H

#include "base/array.h"
#include "host/paths.h"

typedef ETF_ARRAY(etf_path_numbers) etf_listing;

// Lists either the drained files or the others, by member and then by number. Free its items
// whatever this returns.
etf_status etf_list_recording(etf_listing *listing, const char *path, bool drained);

// The path of one of them, which free() releases; or null.
char *etf_listed_path(const char *path, etf_path_numbers numbers);

#endif
