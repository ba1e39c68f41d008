// Chrome trace JSON, for Perfetto and speedscope.
#ifndef ETF_RENDER_TIMELINE_H
#define ETF_RENDER_TIMELINE_H

#include "base/printer.h"
#include "runs/runs.h"

// Streams the selected blocks, one at a time.
etf_status etf_print_timeline(etf_printer *out, const etf_trace *trace,
                              const etf_selection *selection, etf_error *error);

#endif
