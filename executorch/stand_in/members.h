// Gives each tracer files of its own under the recording's names, and passes them on when it ends.
#ifndef ETF_STAND_IN_MEMBERS_H
#define ETF_STAND_IN_MEMBERS_H

#include "stand_in/setup.h"

ETF_BEGIN_DECLS

typedef struct etf_slot etf_slot;

// Opens the recorder, and returns its files. If it cannot have any, it records in memory and this
// is null; after the last try, a note says why.
etf_slot *etf_slot_open(etf_recorder *recorder, const etf_setup *setup, bool is_last_try);

// Closes the recorder. The slot may be null, or be the parent's after a fork.
void etf_slot_close(etf_slot *slot, etf_recorder *recorder);

// A program may load its model anew for each request. The next tracer in these files then samples
// as if it were the same one. The slot may be null.
void etf_slot_keep_sampling(etf_slot *slot, etf_recorder *recorder);
void etf_slot_resume_sampling(const etf_slot *slot, etf_recorder *recorder);

// Whether the log holds more than that many bytes, or the next run may not fit in it. Never for a
// ring, a drain, or a log that has left its file.
bool etf_slot_log_is_past(const etf_recorder *recorder, uint64_t size_bytes);

// False once its log has gone on in memory.
bool etf_slot_has_log_file(const etf_recorder *recorder);

// From the log's header, which C++ cannot see. The recorder must be open.
uint32_t etf_slot_run_count(const etf_recorder *recorder);
etf_losses *etf_slot_losses(etf_recorder *recorder);

// At exit: gives back the room that files have left over.
void etf_slots_trim(void);

// In the child of a fork.
void etf_slots_forget(void);

// A log whose spans take the fast path shows them only when it is told to. These two bracket a
// span outside any instruction, so that a run is in the file as soon as it has ended.
void etf_slot_run_begins(etf_recorder *recorder);
void etf_slot_outer_span_ended(etf_recorder *recorder, uint32_t name);

// Shows the spans so far, where no run's end will.
void etf_slot_publish_spans(etf_recorder *recorder);

// At exit, for a tracer that is never destroyed.
void etf_slot_process_ends(etf_recorder *recorder);

// Leaves a note on the recorder's first failed file.
void etf_note_failed_file(const etf_recorder *recorder);

ETF_END_DECLS

#endif
