// The tags of tagged records and footer sections, and their payloads. See docs/formats.md.
#ifndef ETF_FORMAT_TAGS_H
#define ETF_FORMAT_TAGS_H

#include "format/log.h"

enum {
  ETF_TAG_MEMBER = 1,
  ETF_TAG_DRAIN = 2,
  ETF_TAG_DRAIN_PROGRESS = 3,
  ETF_TAG_GAPS = 4,
  ETF_TAG_RUN = 5,
  ETF_TAG_DELEGATE_REPORT = 6,
  ETF_TAG_CONTEXT = 7,
  ETF_TAG_TOKENS = 8,
  ETF_TAG_USAGE = 9,
  ETF_TAG_PEAK_MEMORY = 10,
  ETF_TAG_TRIAL_END = 11,
  ETF_TAG_PEAKS = 12,
  ETF_TAG_SPAN_COST = 13,
  ETF_TAG_OUTPUTS = 14,
  ETF_TAG_OUTPUT_CHANGE = 15,
  ETF_TAG_DELEGATE_VALUES = 16,
  ETF_TAG_CHECKSUM = 17,
  ETF_TAG_SIZES = 18,
  ETF_TAG_CONDITIONS = 19
};

// Tracers and processes that are given one name write "app.log", "app-1.log" and so on. Each is a
// member of one recording.
typedef struct ETF_MAY_ALIAS etf_member_tag {
  uint64_t recording; // Tells these members from those that another start left under the name.
  uint32_t number;
  uint32_t is_cut_short; // Its file could not grow, so its tracer went on in memory; or, in an
                         // empty member, how many tracers got no file.
} etf_member_tag;

typedef enum etf_drain_state {
  ETF_DRAIN_UNTAGGED = 0,  // Not stored: version 1 has no tag.
  ETF_DRAIN_OPEN = 1,      // Runs may be on their way to this file.
  ETF_DRAIN_CONTINUED = 2, // The next file follows.
  ETF_DRAIN_CLOSED = 3
} etf_drain_state;

// The last section of a drained file.
typedef struct ETF_MAY_ALIAS etf_drain_tag {
  uint64_t recording;
  uint32_t state;
  uint32_t earlier_bytes; // The file's size before this batch, where the last footer ends; or 0.
} etf_drain_tag;

// In a mapped log that is drained: tells what the drain has, if the process dies at any point.
typedef struct ETF_MAY_ALIAS etf_drain_progress {
  etf_losses drained_losses;
  // The batch that is being written, unless `file_bytes` is 0. If that file has that size, the
  // drain also has `losses`, and all blocks before `tail`.
  etf_losses losses;
  uint32_t file_number, file_bytes, tail, reserved;
} etf_drain_progress;

// What is known to be missing, and cannot be counted in runs. A converted dump carries it on.
typedef struct ETF_MAY_ALIAS etf_gaps {
  uint32_t damaged_dumps;   // Inside a memory image.
  uint32_t unclosed_drains; // Still being written, left by a process that died, or without their
                            // last file.
  uint32_t torn_batches;    // Half written at the end of a drain or a member's log.
  uint32_t missing_files;   // Between others of one name.
  uint32_t unsaved_tracers; // Whose later runs reached no file.
  uint32_t uncounted_dumps; // From ETDumpGen, which does not count its losses.
} etf_gaps;

enum {
  ETF_RUN_HAS_SHAPES = 1,
  ETF_RUN_HAS_MORE_SHAPES = 2, // Those that did not fit show only in the hash.
  ETF_RUN_UNTRACED = 4,        // The runtime had no tracer, and was timed from outside.
  ETF_RUN_AFTER_WARM_UP = 8,   // Earlier runs were left out on request.
  ETF_RUN_HAS_MODEL = 16
};

// Which run a block is. Its 32-bit words follow, a rank and then the sizes for each input, and then
// the method's name. With ETF_RUN_HAS_MODEL, the model's 64-bit id and its name follow that, with
// no padding. An id of 0 or an empty name is not known.
typedef struct ETF_MAY_ALIAS etf_run_tag {
  uint32_t shapes_hash;
  uint8_t flags, word_count, name_bytes, model_name_bytes;
} etf_run_tag;

typedef enum etf_token_phase {
  ETF_PHASE_UNKNOWN,
  ETF_PHASE_PREFILL,
  ETF_PHASE_DECODE
} etf_token_phase;

// What a run of a language model was fed.
typedef struct ETF_MAY_ALIAS etf_tokens_tag {
  uint32_t position, count, phase;
} etf_tokens_tag;

// What the system counted during a run: for the whole process under `run`, and for the run's own
// thread under `record`.
enum {
  ETF_MINOR_FAULTS,
  ETF_MAJOR_FAULTS,
  ETF_VOLUNTARY_SWITCHES,
  ETF_INVOLUNTARY_SWITCHES,
  ETF_USAGE_COUNTS
};
typedef struct ETF_MAY_ALIAS etf_usage_tag {
  uint32_t counts[ETF_USAGE_COUNTS];
  uint32_t cpu_us; // Of the thread that made the run, rounded up; 0 if it is not known.
} etf_usage_tag;

// The core that the calling thread was on just after a run, its clock, and the CPU's temperature.
// What is not known is 0; but for the core, UINT32_MAX.
typedef struct ETF_MAY_ALIAS etf_conditions_tag {
  uint32_t core, khz, top_khz;
  int32_t millidegrees;
} etf_conditions_tag;

// The process's peak resident memory; 0 where it is not known.
enum { ETF_BEFORE_LOADING, ETF_AFTER_LOADING, ETF_AFTER_RUNNING, ETF_PEAK_COUNT };
typedef struct ETF_MAY_ALIAS etf_peak_memory_tag {
  uint32_t kib[ETF_PEAK_COUNT];
  uint32_t method; // Its place in the model, from 1.
} etf_peak_memory_tag;

// What the machine reached on that many threads: multiplying in float32, and reading the same
// 128 KiB over and over, then four times as much, and so on.
enum { ETF_SWEEP_COUNT = 6 };
typedef struct ETF_MAY_ALIAS etf_peaks_tag {
  uint32_t threads, mflop_per_s, mb_per_s[ETF_SWEEP_COUNT];
} etf_peaks_tag;

static inline size_t etf_sweep_bytes(size_t sweep) {
  return (size_t)128 * 1024 << 2 * sweep;
}

// A run on one of several counts of threads has this word and the count at the end of its label.
#define ETF_THREADS_LABEL "threads="

// What an empty span costs, in thousandths of a tick: in all, and between its two clock readings.
typedef struct ETF_MAY_ALIAS etf_span_cost_tag {
  uint32_t whole_milliticks, inside_milliticks;
} etf_span_cost_tag;

// What has been wrong with a method's outputs, in this run or an earlier one.
enum {
  ETF_NAN_OUTPUT,
  ETF_INF_OUTPUT,
  ETF_VARYING_OUTPUT,
  ETF_UNEXPECTED_OUTPUT,
  ETF_OUTPUT_FAULTS
};
typedef struct ETF_MAY_ALIAS etf_outputs_tag {
  uint32_t outputs[ETF_OUTPUT_FAULTS]; // The first tensor output with that fault, from 1; or 0.
  float expected_snr_db;
  uint32_t has_made_up_inputs;
} etf_outputs_tag;

// How one output of a diff's second model differs from the first model's.
enum { ETF_MADE_UP_INPUTS = 1, ETF_NOT_COMPARABLE = 2 };
typedef struct ETF_MAY_ALIAS etf_output_change_tag {
  uint64_t first_model; // Its id.
  uint32_t output, flags;
  float snr_db, worst_channel_snr_db, max_error;
  int32_t worst_channel;
  uint32_t tops, agreeing_tops, new_nans, new_infs;
} etf_output_change_tag;

// What was logged of one of XNNPACK's calls. An inner value's name ends with the mark and its
// node's number.
typedef enum etf_inner_values {
  ETF_ALL_INNER_VALUES,
  ETF_SOME_INNER_VALUES,
  ETF_NO_INNER_VALUES,
  ETF_OTHER_INNER_VALUES // They are of a copy whose outputs were not quite the same.
} etf_inner_values;
typedef struct ETF_MAY_ALIAS etf_delegate_values_tag {
  uint32_t instruction, input_count, inner_values, reserved;
} etf_delegate_values_tag;
#define ETF_NODE_MARK " @"

// ETF_TAG_SIZES holds 32-bit words: for each tensor with a dynamic shape, its place among the
// method's values counted from 1, its rank and its sizes. It holds for all runs on those inputs.

// ETF_TAG_CHECKSUM holds 64 bits: the sum of the hashes of a block's tensors.

// ETF_TAG_TRIAL_END marks the last block of a process in which two models took turns. It holds 32
// bits: which side went first.

// ETF_TAG_DELEGATE_REPORT holds 64-bit ticks: when a delegate began to hand over the events that it
// had timed itself.

// A context is lines of KEY=VALUE. The keys of the user's notes start with "note.".
enum { ETF_MAX_CONTEXT_BYTES = 4096 };
#define ETF_NOT_KNOWN "not known"

_Static_assert(sizeof(etf_run_tag) == 8 && sizeof(etf_tokens_tag) == 12 &&
                   sizeof(etf_usage_tag) == 20 && sizeof(etf_peak_memory_tag) == 16 &&
                   sizeof(etf_peaks_tag) == 32 && sizeof(etf_span_cost_tag) == 8,
               "stored format");
_Static_assert(sizeof(etf_outputs_tag) == 24 && sizeof(etf_output_change_tag) == 48 &&
                   sizeof(etf_delegate_values_tag) == 16 && sizeof(etf_conditions_tag) == 16,
               "stored format");
_Static_assert(sizeof(etf_member_tag) == 16 && sizeof(etf_drain_tag) == 16 &&
                   sizeof(etf_drain_progress) == 144 && sizeof(etf_gaps) == 24,
               "stored format");

#endif
