// What the stand-in tells `etfast record`. Without `record`, these do nothing.
#ifndef ETF_STAND_IN_MESSAGES_H
#define ETF_STAND_IN_MESSAGES_H

#include <etfast/types.h>

#include <limits.h>

ETF_BEGIN_DECLS

// A path by which this process can now reach that name in the shared folder. False without one.
bool etf_shared_path(const char *name, char path[PATH_MAX]);

// A line of one word, or of a word and a message for the user. It is read when the program ends.
__attribute__((format(printf, 1, 2))) void etf_note(const char *format, ...);

// The counts work also where no file can be opened any more.
void etf_count_unsaved_tracer(void);
void etf_count_unsaved_runs(uint64_t count);

// Counts what a log has dropped since `*counted` was taken from it, and brings that up to date. A
// log may be full only because its drain could not be written.
void etf_count_drops(const etf_losses *losses, etf_losses *counted, bool has_failed_file);

ETF_END_DECLS

#endif
