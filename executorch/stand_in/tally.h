// Tells `etfast record` what was lost, also where no file can be opened any more. Without `record`,
// these do nothing.
#ifndef ETF_STAND_IN_TALLY_H
#define ETF_STAND_IN_TALLY_H

#include <etfast/types.h>

ETF_BEGIN_DECLS

void etf_count_unsaved_tracer(void);
void etf_count_unsaved_runs(uint64_t count);

// Counts what a log has dropped since `*counted` was taken from it, and brings that up to date. A
// log may be full only because its drain could not be written.
void etf_count_drops(const etf_losses *losses, etf_losses *counted, bool has_failed_file);

ETF_END_DECLS

#endif
