// The recorder: runs, spans, delegate spans and allocations, appended to a log.
//
// Threads: a recorder belongs to one thread at a time, for every function that takes it.
// Recorders share nothing, so give each thread its own.
// Text: every name is copied before the call returns. A name may be 65,535 bytes long.
// Errors: a failed call loses its own event, or its run when the log is full. The loss is counted,
// and recording goes on. No call needs checking: see etf_recorder_status.
#ifndef ETFAST_RECORDER_H
#define ETFAST_RECORDER_H

#include <etfast/detail/state.h>
#include <etfast/types.h>

ETF_BEGIN_DECLS

// The least memory that etf_recorder_init accepts at any alignment.
#define ETF_MIN_MEMORY_BYTES 256

typedef struct etf_config {
  // The log's memory, at any alignment. It must outlive the recorder. At most 1 GiB is used.
  void *memory;
  size_t size_bytes;

  etf_clock clock;
  uint64_t tick_hz;    // The clock's rate, for the dump's footer. 0: unknown.
  uint32_t clock_bits; // For a clock that wraps; read it at least once a wrap. 0: write as read.

} etf_config;

#if ETF_HAS_CYCLE_COUNTER
// Reads ETF_CYCLE_COUNTER. With this as their clock, spans read the counter in line and call
// nothing. `clock_bits` is then 32.
uint64_t etf_read_cycles(void);
#endif

// Sets up a recorder on the caller's memory. It allocates nothing and needs no clean-up; hosts
// also have etf_recorder_open. The object must not be copied or moved afterwards.
// Spans and registered names from before must not be used after setting it up again.
// After a failure it is still safe to use, and records nothing.
ETF_API etf_status etf_recorder_init(etf_recorder *recorder, const etf_config *config);

// Three options, which are functions so that firmware links only those that it uses. Call the first
// two right after set-up, and in this order; later they fail.

// Keeps three quarters of the caller's memory for etf_write_in_place. That needs 1 KiB in all.
ETF_API etf_status etf_reserve_dump_room(etf_recorder *recorder);

// Keeps up to 16 open spans in the log (256 bytes), so that its image names what ran at a crash.
ETF_API etf_status etf_track_open_spans(etf_recorder *recorder);

// Declares memory that never changes, such as flash. Names in it are then recognised by address
// alone. A host finds such memory by itself.
ETF_API void etf_set_constant_range(etf_recorder *recorder, const void *begin, const void *end);

// Empties the log and clears losses and status. Settings, the sink and registered names stay.
// Spans that are open become stale.
ETF_API void etf_recorder_reset(etf_recorder *recorder);

// The first error since set-up or the last reset, or ETF_OK.
ETF_API etf_status etf_recorder_status(const etf_recorder *recorder);

// The losses that a dump written now would report.
ETF_API void etf_recorder_losses(etf_recorder *recorder, etf_losses *losses);

// The blocks that a dump written now would hold.
ETF_API size_t etf_recorder_block_count(etf_recorder *recorder);

// Opens a block and starts its "Method::execute" span, the run's latency.
ETF_API etf_status etf_run_begin(etf_recorder *recorder, const char *name);

// Ends that span. The block stays open, for outputs, until the next one begins.
ETF_API etf_status etf_run_end(etf_recorder *recorder);

typedef enum etf_block_kind {
  ETF_BLOCK_RUN = 0,
  // Loading a model: never labelled, sampled or skipped, and cut short rather than dropped.
  ETF_BLOCK_SETUP = 1
} etf_block_kind;

// Opens a block and starts no span, for runtimes that time their runs themselves.
// Pending settings take effect here, and this is where a host's memory grows.
ETF_API etf_status etf_block_begin(etf_recorder *recorder, const char *name, etf_block_kind kind);

// An open span. It holds all its state, so one that never ends costs nothing. Opaque.
typedef struct etf_span {
  uint64_t start;
  uint32_t name, seal;
  int32_t chain;
  uint32_t instruction;
} etf_span;

// A registered name. It is valid for its recorder's life, across resets. Opaque.
typedef struct etf_name {
  uint32_t id, seal;
} etf_name;

// Interns `text` now, so that spans need not look it up.
ETF_API etf_name etf_name_register(etf_recorder *recorder, const char *text);

// Names the instruction that later events belong to. A block starts at (ETF_NO_CHAIN, 0).
ETF_INLINE void etf_set_instruction(etf_recorder *recorder, int32_t chain, uint32_t instruction);

// Start an operator's span. In a run without operator detail they cost a branch or two.
ETF_INLINE etf_span etf_span_begin(etf_recorder *recorder, const char *name);
ETF_INLINE etf_span etf_span_begin_registered(etf_recorder *recorder, etf_name name);

// Starts a span at the given instruction, in runs with and without operator detail.
ETF_INLINE etf_span etf_span_begin_always(etf_recorder *recorder, const char *name, int32_t chain,
                                          uint32_t instruction);

// Ends a span and appends it to the open block. Events stand in the order in which they end.
ETF_INLINE etf_status etf_span_end(etf_recorder *recorder, etf_span span);

// A delegate's event has either a name and ETF_NO_ID, or a null name and an id. It belongs to the
// instruction that is current when it ends. Metadata, up to 1 MiB, is copied.
ETF_API etf_span etf_delegate_begin(etf_recorder *recorder, const char *name, int32_t id);
ETF_API etf_status etf_delegate_end(etf_recorder *recorder, etf_span span, const void *metadata,
                                    size_t metadata_bytes);

// Logs an event that the delegate timed. The times may be in any unit, and are written untouched.
ETF_API etf_status etf_delegate_log(etf_recorder *recorder, const char *name, int32_t id,
                                    uint64_t start, uint64_t end, const void *metadata,
                                    size_t metadata_bytes);

// Declares an allocator in the open block. Ids start at 1 in each block; 0 means not recorded.
// ExecuTorch's Inspector cannot load a dump with allocations.
ETF_API uint32_t etf_allocator_add(etf_recorder *recorder, const char *name);
ETF_API etf_status etf_allocation_log(etf_recorder *recorder, uint32_t allocator_id,
                                      uint64_t size_bytes);

ETF_END_DECLS

#include <etfast/detail/inline_spans.h>

#endif
