// Which runs are recorded, in how much detail, and which of them are kept.
// Every change takes effect when the next block begins, never inside a run.
#ifndef ETFAST_CONTROL_H
#define ETFAST_CONTROL_H

#include <etfast/recorder.h>

ETF_BEGIN_DECLS

// While off, nothing is recorded and nothing counts as lost. The default is on.
ETF_API void etf_set_enabled(etf_recorder *recorder, bool enabled);

// Names later runs `label`, whatever name they are opened with. Null ends that.
ETF_API etf_status etf_set_label(etf_recorder *recorder, const char *label);

// Leaves the next `count` runs out, as a warm-up.
ETF_API void etf_set_skip_runs(etf_recorder *recorder, uint32_t count);

#if ETF_HAS_OS
// Says which method later runs execute, by a name of up to 255 bytes; null ends that. Reports keep
// methods apart, and blocks keep their names. It forgets the shapes and the tokens.
ETF_API etf_status etf_set_method(etf_recorder *recorder, const char *name);

// Says which model later runs are of, by a name of up to 255 bytes; null ends that. Use the name of
// its .pte file without the folder, so that a report can match the two. Reports keep models apart.
// It is stored with the method, so it counts only for runs that have one.
ETF_API etf_status etf_set_model(etf_recorder *recorder, const char *name);

// After etf_set_method, once for each tensor input: runs on other shapes are kept apart too.
ETF_API etf_status etf_add_input_shape(etf_recorder *recorder, const int32_t *sizes, size_t rank);

// After etf_set_method, for a language model: the run takes `count` tokens, the first of them at
// `position` in the context. Reports then give tokens a second.
ETF_API etf_status etf_set_tokens(etf_recorder *recorder, uint32_t position, uint32_t count);

// Not API: notes that a delegate begins to hand over the events that it has timed itself.
ETF_API void etf_detail_delegate_reports(etf_recorder *recorder);

// Not API: counts an OPERATOR_CALL that was left out, and then had no kernel span.
ETF_API void etf_detail_lose_call(etf_recorder *recorder);
#endif

// Every run records its latency and program outputs, but only one run in `n` records operators,
// delegate events and intermediate values. That is the next run, and then one of each `n`, drawn at
// random from a fixed seed. 0 and 1 mean every run. Runs are counted separately for each name or
// label, model, method and input shapes.
ETF_API void etf_set_profile_every(etf_recorder *recorder, uint32_t n);

#if ETF_HAS_OS
// Samples as etf_set_profile_every does, and chooses `n` for each group of runs by itself. It
// measures what detail costs, and allows it to add `percent` to the group's time. At most half of
// the runs get detail, and the first twelve runs of a group get that many whatever it costs. A ring
// always holds a run with detail. Of the two functions, the later call counts.
ETF_API etf_status etf_set_overhead(etf_recorder *recorder, double percent);
#endif

typedef enum etf_profiling_level {
  ETF_PROFILE_ALL = 0,
  ETF_PROFILE_METHOD_ONLY = 1, // No operator spans. Delegate events and values remain.
  // No "OPERATOR_CALL" whose last inner span is a "native_call_..." of the same instruction.
  // Ending one gives ETF_SKIPPED. Operators with no such span keep theirs.
  ETF_PROFILE_KERNELS = 2
} etf_profiling_level;

ETF_API void etf_set_profiling_level(etf_recorder *recorder, etf_profiling_level level);

// Whether the open run records operator spans.
ETF_INLINE bool etf_run_has_detail(const etf_recorder *recorder) {
  return recorder->operators;
}

// Marks later blocks with the index of their bundled input; -1 for none.
ETF_API void etf_set_bundled_input_index(etf_recorder *recorder, int32_t index);

// Names this recorder's thread in the dump's footer, at once.
ETF_API etf_status etf_set_thread_name(etf_recorder *recorder, const char *name);

#define ETF_AS_MANY_AS_FIT UINT32_MAX

// Makes the log a ring that holds the last `count` runs, or as many as fit; 0 turns that off.
// Whole runs are evicted, and setup blocks from before the first run stay. An eighth of the memory
// is kept for names. Tensor bytes stay in their sink. Fails while the recorder drains.
ETF_API etf_status etf_set_keep_last(etf_recorder *recorder, uint32_t count);

// Keeps only runs that took longer than `ticks`, from their first span's start to their last
// span's end; 0 keeps all. The open run is judged by it too.
ETF_API void etf_set_keep_slower_than(etf_recorder *recorder, uint64_t ticks);

ETF_END_DECLS

#endif
