// Stores where and of what a recording is made. It names no host, user or folder.
#ifndef ETF_OPTIONS_CONTEXT_H
#define ETF_OPTIONS_CONTEXT_H

#include "options/recording.h"

ETF_BEGIN_DECLS

// `facts` are the caller's own lines of KEY=VALUE, or zeros as room for them: 2 KiB at most. The
// log must be fresh; a small one gets nothing.
void etf_context_store(etf_recorder *recorder, const etf_recording *recording, etf_text facts);

ETF_END_DECLS

#endif
