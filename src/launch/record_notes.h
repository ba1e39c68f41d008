// The libraries in a recorded program cannot print, so they leave notes for `etfast record`.
#ifndef ETF_LAUNCH_RECORD_NOTES_H
#define ETF_LAUNCH_RECORD_NOTES_H

#include <etfast/types.h>

// How far any of the processes got.
typedef struct etf_record_notes {
  bool loaded, created, recorded, refused;
  bool has_unsaved_tracer; // One that is not the stand-in's.
} etf_record_notes;

// Prints the messages among them, and removes the file.
etf_record_notes etf_relay_notes(const char *path);

// Says what was lost, and removes the file of options/tally.h. False if nothing was.
bool etf_relay_tally(const char *path, uint32_t *unsaved_tracers);

void etf_explain_silence(const etf_record_notes *found, const char *program, bool adds_tracers);

#endif
