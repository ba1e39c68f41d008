// The memory that a method needs besides its planned arenas.
#ifndef ETF_PLAN_RUNTIME_NEEDS_H
#define ETF_PLAN_RUNTIME_NEEDS_H

#include "model/program.h"

// 32 for a model with a microcontroller's kernels or backend, and otherwise 64.
uint32_t etf_likely_pointer_bits(const etf_program *program);

// What ExecuTorch takes from the method allocator to load the method, given a temporary allocator.
// A delegate may take more for itself.
int64_t etf_method_allocator_bytes(const etf_program *program, const etf_method *method,
                                   uint32_t pointer_bits);

// The most that a delegate takes from the temporary allocator; ETF_ABSENT if the file does not say.
int64_t etf_scratch_bytes(const etf_program *program, const etf_method *method);

// Of its arenas, those on an accelerator.
int64_t etf_device_arena_bytes(const etf_program *program, const etf_method *method);

// The adapter's buffer on a board, for loading and one run with detail.
int64_t etf_trace_buffer_bytes(const etf_program *program, const etf_method *method);

#endif
