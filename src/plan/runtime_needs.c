// The method allocator's use is found by repeating the allocations of Method::init, in their order.
#include "plan/runtime_needs.h"

#include "base/columns.h"
#include "format/log.h"
#include "model/program_schema.h"
#include "model/values.h"

// ExecuTorch's classes, in bytes or in pointers.
enum { EVALUE_BYTES = 16, FREEABLE_BUFFER_BYTES = 40 };
enum {
  SPAN_WORDS = 2,
  BOXED_LIST_WORDS = 3,
  COMPILE_SPEC_WORDS = 3,
  CHAIN_WORDS = 4,
  TENSOR_WORDS = 8
};

typedef struct allocator {
  etf_fb fb;
  uint64_t word_bytes, used_bytes;
} allocator;

static void take(allocator *a, uint64_t size_bytes, uint64_t alignment) {
  a->used_bytes = ETF_MIN(ETF_ALIGN(a->used_bytes, alignment) + size_bytes, ETF_MAX_TENSOR_BYTES);
}

static void take_words(allocator *a, uint64_t count) {
  take(a, count * a->word_bytes, a->word_bytes);
}

static uint64_t length_of(allocator *a, etf_fb_table table, uint32_t field) {
  return etf_fb_vector_of(&a->fb, table, field, 1).count;
}

static void take_tensor(allocator *a, etf_fb_table tensor) {
  const uint64_t rank = length_of(a, tensor, TENSOR_SIZES);
  if (etf_fb_scalar(&a->fb, tensor, TENSOR_DYNAMISM, 1, 0)) {
    take(a, 4 * rank, 4);
    take(a, rank, 1);
  }
  take(a, 4 * rank, 4);
  take_words(a, TENSOR_WORDS);
  const etf_fb_table extra = etf_fb_child(&a->fb, tensor, TENSOR_EXTRA);
  if (etf_fb_scalar(&a->fb, extra, EXTRA_LOCATION, 1, 0) == LOCATION_EXTERNAL &&
      !etf_fb_target(&a->fb, tensor, TENSOR_ALLOCATION))
    a->used_bytes += 8 + FREEABLE_BUFFER_BYTES;
}

static void take_value(allocator *a, etf_fb_table value) {
  const uint64_t kind = etf_fb_scalar(&a->fb, value, UNION_TAG, 1, 0);
  const etf_fb_table member = etf_fb_child(&a->fb, value, UNION_MEMBER);
  if (kind == VALUE_TENSOR) {
    take_tensor(a, member);
  } else if (kind == VALUE_INT_LIST) {
    take_words(a, length_of(a, member, 0));
    take(a, 8 * length_of(a, member, 0), 8);
    take_words(a, BOXED_LIST_WORDS);
  } else if (kind == VALUE_TENSOR_LIST || kind == VALUE_OPTIONAL_TENSOR_LIST) {
    take_words(a, (kind == VALUE_TENSOR_LIST ? 2 : 3) * length_of(a, member, 0) + BOXED_LIST_WORDS);
  } else if (kind > VALUE_TENSOR) {
    take_words(a, SPAN_WORDS);
  }
}

static etf_fb_table plan_of(etf_fb *fb, const etf_method *method) {
  return etf_fb_table_at(fb, method->table_at);
}

int64_t etf_method_allocator_bytes(const etf_program *program, const etf_method *method,
                                   uint32_t pointer_bits) {
  allocator a = {program->fb, pointer_bits / 8};
  const etf_fb_table plan = plan_of(&a.fb, method);
  const etf_fb_vector values = etf_fb_vector_of(&a.fb, plan, PLAN_VALUES, 4),
                      delegates = etf_fb_vector_of(&a.fb, plan, PLAN_DELEGATES, 4);
  take(&a, (uint64_t)values.count * EVALUE_BYTES, 8);
  take(&a, length_of(&a, plan, PLAN_INPUTS), 1);
  for (size_t i = 0; i < values.count; i++)
    take_value(&a, etf_fb_item(&a.fb, values.at, i));
  take(&a, delegates.count * (FREEABLE_BUFFER_BYTES + 2 * a.word_bytes), 8);
  // Each has at least one call, which keeps this loop within the instructions' limit.
  for (size_t i = 0; i < ETF_MIN(delegates.count, method->instruction_count); i++)
    take_words(&a, COMPILE_SPEC_WORDS *
                       length_of(&a, etf_fb_item(&a.fb, delegates.at, i), DELEGATE_SPECS));
  take_words(&a, CHAIN_WORDS * method->chain_count + (1 + SPAN_WORDS) * method->instruction_count);
  const etf_instruction *all = etf_method_instructions(program, method);
  for (size_t i = 0; i < method->instruction_count; i++)
    if (!etf_is_control_flow(all[i].kind))
      take_words(&a, length_of(&a, etf_fb_table_at(&a.fb, all[i].table_at), CALL_ARGUMENTS));
  return (int64_t)a.used_bytes;
}

static bool is_of_ethos(const etf_instruction *instruction) {
  return etf_text_is(instruction->name, "EthosUBackend");
}

uint32_t etf_likely_pointer_bits(const etf_program *program) {
  for (const etf_instruction *one = program->instructions.items;
       one != ETF_END_OF(program->instructions); one++)
    if (is_of_ethos(one) || etf_text_starts_with(one->name, "cortex_m::"))
      return 32;
  return 64;
}

// Ethos-U's data is a few blocks, each with a name, a size, and its data, padded to 16 bytes.
static int64_t scratch_of_ethos(etf_text blob) {
  enum { NAME_BYTES = 16, HEAD_BYTES = 32, MOST_BLOCKS = 64 };
  const uint8_t *data = (const uint8_t *)blob.data;
  for (uint64_t at = 0, count = 0; at + HEAD_BYTES + 4 <= blob.size_bytes && count < MOST_BLOCKS;
       count++) {
    if (memcmp(data + at, "scratch_size", sizeof "scratch_size") == 0)
      return etf_load32(data + at + HEAD_BYTES);
    at += HEAD_BYTES + ETF_ALIGN((uint64_t)etf_load32(data + at + NAME_BYTES), 16);
  }
  return ETF_ABSENT;
}

int64_t etf_scratch_bytes(const etf_program *program, const etf_method *method) {
  const etf_instruction *all = etf_method_instructions(program, method);
  int64_t most = ETF_ABSENT;
  for (size_t i = 0; i < method->instruction_count; i++)
    if (is_of_ethos(&all[i]))
      most = ETF_MAX(most, scratch_of_ethos(all[i].blob));
  return most;
}

int64_t etf_device_arena_bytes(const etf_program *program, const etf_method *method) {
  etf_fb fb = program->fb;
  const etf_fb_table plan = plan_of(&fb, method);
  const etf_fb_vector sizes = etf_fb_vector_of(&fb, plan, PLAN_ARENAS, 8),
                      devices = etf_fb_vector_of(&fb, plan, PLAN_ARENA_DEVICES, 4);
  uint64_t total = 0;
  for (size_t i = 0; i < ETF_MIN(devices.count, sizes.count); i++) {
    const etf_fb_table one = etf_fb_item(&fb, devices.at, i);
    const size_t arena = (uint32_t)etf_fb_int(&fb, one, DEVICE_ARENA, 0);
    if (arena && arena < sizes.count && etf_fb_scalar(&fb, one, DEVICE_TYPE, 1, 0))
      total += ETF_MIN(etf_load(fb.data + sizes.at + 8 * arena, 8), ETF_MAX_TENSOR_BYTES);
  }
  return (int64_t)ETF_MIN(total, ETF_MAX_TENSOR_BYTES);
}

// Three quarters of the buffer are kept for the dump.
int64_t etf_trace_buffer_bytes(const etf_program *program, const etf_method *method) {
  enum { FIXED_BYTES = 1024, NAME_BYTES = 80, SPANS_OF_A_DELEGATE = 8 };
  etf_fb fb = program->fb;
  const etf_instruction *all = etf_method_instructions(program, method);
  int64_t spans = 0;
  for (size_t i = 0; i < method->instruction_count; i++) {
    if (all[i].kind == ETF_INSTRUCTION_DELEGATE)
      spans += SPANS_OF_A_DELEGATE;
    else
      spans += all[i].kind == ETF_INSTRUCTION_KERNEL ? 2 : 1;
  }
  const int64_t names = etf_fb_vector_of(&fb, plan_of(&fb, method), PLAN_OPERATORS, 4).count;
  return 4 * (FIXED_BYTES + NAME_BYTES * names + spans * (int64_t)sizeof(etf_detail_short_span));
}
