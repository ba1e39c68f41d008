// The notes that need only the recording, and no analysis of it.
#ifndef ETF_REPORT_TRACE_NOTES_H
#define ETF_REPORT_TRACE_NOTES_H

#include "base/notes.h"
#include "runs/runs.h"

// What it lost, and where its process died.
void etf_note_losses(etf_notes *notes, const etf_trace *trace);

// Where the user's files and flags may not suit it.
void etf_note_doubts(etf_notes *notes, const etf_trace *trace, const etf_selection *selection);

#endif
