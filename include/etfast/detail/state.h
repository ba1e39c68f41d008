// The recorder's fields. They stand in a header so that callers can own the object and spans can
// be inlined. They are not API.
#ifndef ETFAST_DETAIL_STATE_H
#define ETFAST_DETAIL_STATE_H

#include <etfast/types.h>

// The common record: a span of chain -1 or 0 within 2^32 ticks of the log's current base.
typedef struct ETF_MAY_ALIAS etf_detail_short_span {
  uint32_t head; // The name's id, a multiple of 4, plus chain + 1.
  uint32_t instruction;
  uint32_t start;
  uint32_t end;
} etf_detail_short_span;

#if ETF_FAVOUR_SPEED
#define ETF_DETAIL_CACHE_SLOTS 512
#define ETF_DETAIL_NAME_ROOTS 256
#else
#define ETF_DETAIL_CACHE_SLOTS 16
#define ETF_DETAIL_NAME_ROOTS 1
#endif

// `key` is the address of text that cannot change, or the complement of any other address: only
// the first kind can hit without a look at the text.
typedef struct etf_detail_cached_name {
  uintptr_t key;
  uint32_t id, seal; // Ready for a span; a new token empties the cache.
} etf_detail_cached_name;

struct etf_recorder;

// What a caller may change at any time, and a run takes a copy of when it begins.
typedef struct etf_detail_settings {
  uint32_t operator_pattern;
  uint32_t first_instruction, end_instruction;
  uint32_t first_run, end_run, runs_before;
  uint8_t off, method_only, debug_level, ordered;
  // Sees each span that ends off the inlined path. Null unless the level is ETF_PROFILE_KERNELS.
  bool (*leaves_out)(struct etf_recorder *, uint32_t name, uint32_t instruction, uint32_t start);
} etf_detail_settings;

#define ETF_DETAIL_CALL_NAME "OPERATOR_CALL"

// The span that `leaves_out` saw last.
typedef struct etf_detail_ended_span {
  uint32_t instruction, start;
  bool is_kernel;
} etf_detail_ended_span;

// A group's runs are cut into windows, and one run of each window has detail.
typedef struct etf_detail_turn {
  uint32_t group;
  uint32_t windows;          // How many have begun.
  uint32_t position, chosen; // Within the current window: the next run, and the one with detail.
#if ETF_HAS_OS
  // For input shapes, how many of their runs counted for the method, before they got windows of
  // their own. For a method, how many of its shapes have got them.
  uint32_t pooled;
  // Under an overhead budget: the length of this pair of windows, and what the group's runs take in
  // time and in the log, without detail and with it.
  uint32_t length;
  float ticks[2], bytes[2];
#endif
} etf_detail_turn;

#if ETF_HAS_OS
#define ETF_DETAIL_TURNS 64
#else
#define ETF_DETAIL_TURNS 4
#endif

typedef struct etf_detail_sampler {
  uint32_t every;
#if ETF_HAS_OS
  bool is_weighing;                      // The open run is of the first turn's group.
  const struct etf_budget_hooks *budget; // Null unless there is an overhead budget.
  double overhead;                       // The budget, as a fraction.
  uint64_t upkeep_ns, logged_bytes; // What growing and draining the log took, and for how much.
#endif
  etf_detail_turn turns[ETF_DETAIL_TURNS]; // The last used stands first.
} etf_detail_sampler;

#if ETF_HAS_OS
#define ETF_DETAIL_KNOWN_RANGES 24

typedef struct etf_detail_address_range {
  uintptr_t begin, end;
  void *library; // Keeps a constant range mapped.
  bool constant;
} etf_detail_address_range;

// The counter and the runtime's clock, read at one moment.
typedef struct etf_detail_clock_pair {
  uint64_t count, ticks, error_counts;
} etf_detail_clock_pair;

typedef struct etf_detail_host {
  etf_clock next_clock;
  uint64_t next_tick_hz;
  bool has_begun, clock_changed, counter_allowed, pin_libraries;
  etf_detail_clock_pair pair;
  double rate_counts, rate_ticks; // Sums over the intervals that agreed.
  double rate_error_ticks, first_error_ticks;
  uint64_t step_counts, good_error_counts;
  uint32_t synced_bytes;

  uint32_t mapping_bytes, limit_bytes; // Both 0 on the caller's memory.
  uint32_t touched, largest_run_bytes;
  bool shares_address_space; // Its limit is the default, which leaves the host most addresses.

  uint32_t range_count, unknown_count;
  uintptr_t unknown[8];
  etf_detail_address_range ranges[ETF_DETAIL_KNOWN_RANGES];
  struct etf_host_files *files; // Null without a log file or a drain.
  struct etf_drain *drain;
  bool drain_has_failed;
  uint32_t failed_drain_serial;
  int file_errno; // Of the first failure of either.

  uint32_t run_tag[2 + 64 + 64 + 2 + 64],
      run_tag_bytes; // Which run is next; no bytes if nobody has said.
  uint32_t method_hash, shapes_hash;
  uint32_t token_position, token_count;
  uint8_t run_flags, token_phase, detail_choice;
  bool detaches;        // If the run that begins gets no detail, its runtime will have no tracer.
  bool block_is_opened; // For a Method::execute that has yet to ask for it.
  char method_name[255], model_name[255];
  uint8_t model_name_bytes;
  uint32_t model_hash; // Of its id and name; 0 if nobody has said which model runs.
  uint64_t model_id;
  // Makes an empty span within another, in the way that the runtime would. Null for the C API's
  // way.
  void (*nest_spans)(void *context, const char *name);
  void *nest_context;
  bool may_probe_clock;   // Although it is not the counter, it is known not to count its readings.
  uint32_t measured_mode; // The settings under which `span_cost` was measured.
  uint32_t runs_in_mode;  // With detail.
  uint32_t span_cost[2];  // An etf_span_cost_tag.
  uint8_t *last_report_end; // The cursor, after an event that a delegate had timed itself.
} etf_detail_host;
#endif

// What happens to an event. Each block decides anew as it begins.
enum {
  ETF_DETAIL_MUTED,    // Left out on request: recording is off, or the run is skipped.
  ETF_DETAIL_NO_RUN,   // Counted as lost: no block has begun since set-up or the last reset.
  ETF_DETAIL_DROPPING, // Counted as lost: the block, or an earlier event of it, did not fit.
  ETF_DETAIL_RECORDING
};

// The order puts all that an inlined span touches in one cache line, and the most used fields
// within reach of Thumb's short instructions.
typedef struct etf_recorder {
  uint8_t *cursor, *room_end;
  // etf_log_refresh derives these two, whenever anything that they depend on has changed.
  bool fast_spans;     // RECORDING on the bare counter, and nothing needs to see each span.
  bool fast_operators; // `fast_spans` and `operators`.
  // These three are chosen as a block begins, and hold until the next.
  bool sampled;   // It takes delegate events and intermediate values: not MUTED, nor latency only.
  bool operators; // It takes operator spans: `sampled`, and the level is not "method only".
  bool counter;   // It is timed with the raw counter, and not with `clock`.
  bool has_tensors; // Set by the first tensor that reaches the sink, and cleared by a reset.
  uint8_t run_state;
  uint32_t token;      // Changes when open spans become meaningless.
  uint32_t fast_token; // `token` while spans may be appended inline, and no span's otherwise.
  uint32_t identity;   // Tells this recorder's registered names from another's.
  etf_status status;
#if !ETF_HAS_OS
  uint16_t method; // Tells the runs of methods apart, for sampling.
#endif
  int32_t chain;
  uint32_t instruction;
  uint64_t base;
#if ETF_HAS_OS
  // The adapter's switches, each made to be tested along with something else.
  uint8_t *entry_room_end;    // A short span fits at any cursor before it.
  uint64_t entry_token;       // As `fast_token`, above which an entry has its chain.
  uint32_t entry_chain_floor; // Only ETF_NO_CHAIN lies above it, and nothing while they are off.
  bool fast_kernels;          // It would have `fast_spans`, but for `leaves_out`.
  bool watches_call;          // An OPERATOR_CALL is open, and `leaves_out` must see its spans.
  const char *call_text;      // With `leaves_out`, a constant "OPERATOR_CALL". It misses the cache.
  uint32_t call_name;         // The id of `call_text`.
#endif

  struct etf_log_header *log;
  struct etf_block_record *block;
  uint32_t records_end, registered_bytes, last_name;
  uint32_t names_floor; // Once a ring turns, names may not grow down past this.
  etf_clock clock;
  uint32_t label, block_serial, run_name, run_seal;
  int32_t bundled_input_index;

  // Opt-in features hang on pointers, so that the linker drops the unused ones.
  const struct etf_retention_hooks *retention;
  bool (*choose_detail)(struct etf_recorder *, const char *name, bool is_run);
  void (*open_span)(struct etf_recorder *, uint32_t name, int32_t chain, uint32_t instruction);
  void (*close_span)(struct etf_recorder *, uint32_t name, uint32_t instruction);
  uint32_t (*find_cached_name)(struct etf_recorder *, const char *text);
  void (*settle_values)(struct etf_recorder *);

  uint8_t *settled; // Short spans from here to the cursor are not in the block's totals yet.
  uintptr_t constant_begin, constant_end;
  etf_detail_settings now, next;
  uint32_t skip_runs, run_index;
  uint64_t clock_lacks, last_ticks; // The bits that a narrow clock does not have.
  uint64_t run_start;

  struct etf_sink *sink;
  etf_delegate_filter delegate_filter;
  void *delegate_filter_context;
  uint32_t keep_last;
  uint64_t slower_than_ticks;
  uint8_t *dump_room;
  size_t dump_room_bytes;

#if ETF_HAS_OS
  const struct etf_host_hooks *hooks;
  etf_detail_host host;
#else
  uint64_t view[21]; // The writer's view of the log, kept off a small stack.
#endif

  etf_detail_ended_span last_ended;
  etf_detail_sampler sampler;
  uint32_t name_roots[ETF_DETAIL_NAME_ROOTS];
  etf_detail_cached_name name_cache[ETF_DETAIL_CACHE_SLOTS];
} etf_recorder;

#endif
