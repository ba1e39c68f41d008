// Gives each tracer files of its own under the recording's names, and passes them on when it ends.
#ifndef ETF_STAND_IN_MEMBERS_H
#define ETF_STAND_IN_MEMBERS_H

#include "options/recording.h"

ETF_BEGIN_DECLS

typedef struct etf_slot etf_slot;

// Whether `etfast record` will collect what is in the logs.
bool etf_logs_are_collected(void);

// Whether tracers with these options have files.
bool etf_recording_has_files(const etf_recording *recording);

// Opens the recorder, and returns its files. If it cannot have any, it records in memory, a note
// says why, and this is null.
etf_slot *etf_slot_open(etf_recorder *recorder, const etf_recording *recording);

// Closes the recorder. The slot may be null, or be the parent's after a fork.
void etf_slot_close(etf_slot *slot, etf_recorder *recorder);

// At exit: gives back the room that files have left over.
void etf_slots_trim(void);

// In the child of a fork.
void etf_slots_forget(void);

// A log whose spans take the fast path shows them only when it is told to. These two bracket a
// span outside any instruction, so that a run is in the file as soon as it has ended.
void etf_slot_run_begins(etf_recorder *recorder);
void etf_slot_outer_span_ended(etf_recorder *recorder, uint32_t name);

// Leaves a note on the recorder's first failed file.
void etf_note_failed_file(const etf_recorder *recorder);

ETF_END_DECLS

#endif
