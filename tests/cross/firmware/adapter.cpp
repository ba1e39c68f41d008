// Firmware that records through the adapter, in the way that SCENE names, and prints the dump.
#include "runtime.hpp"

#include <etfast/executorch.hpp>

extern "C" {
#include "board.h"
}

#include <new>

#ifndef BUFFER_BYTES
#define BUFFER_BYTES (400 << 10)
#endif

namespace {

enum Scene { kUntraced, kPlain, kConstant, kKernels, kMixed, kMixedKernels, kMethods, kValues };
constexpr uint32_t kOperators = 1000;

const char *chain(uint32_t /*instruction*/) {
  return "native_call_add.out";
}

// Twenty names pass through one buffer at four alignments, among prim ops and a long name.
const char *mixed(uint32_t instruction) {
  static char buffer[32];
  if (instruction % 7 < 2)
    return instruction % 7 ? nullptr
                           : "native_call_a_name_that_is_too_long_for_the_adapters_table.out";
  char *name = buffer + instruction / 16 % 4;
  __builtin_memcpy(name, "native_call_aa", sizeof "native_call_aa");
  name[12] = static_cast<char>('a' + instruction / 2 % 20);
  name[13] = instruction % 3 ? 'a' : '\0';
  return name;
}

void print(const char *name, uint32_t value) {
  static char digits[12];
  char *first = digits + 11;
  do
    *--first = static_cast<char>('0' + value % 10);
  while (value /= 10);
  board_print(name);
  board_print(first);
  board_print("\n");
}

// In hexadecimal, in place of the base64 that Arm's runner has already.
void print_dump(const uint8_t *dump, size_t size_bytes) {
  board_print("dump ");
  for (size_t i = 0; i < 2 * size_bytes; i++)
    board_uart_write(nullptr, &"0123456789abcdef"[dump[i / 2] >> (i % 2 ? 0 : 4) & 15], 1);
  board_print("\n");
}

// An instruction takes 64 ns, and a tick 40.
uint32_t count_instructions(Tracer *tracer) {
  const uint64_t start = board_ticks();
  execute(tracer, kOperators, SCENE == kMixed || SCENE == kMixedKernels ? mixed : chain);
  return static_cast<uint32_t>(board_ticks() - start) * 5 / 8;
}

etfast::DeferredETDumpGen &make_tracer() {
  static uint8_t memory[BUFFER_BYTES];
  alignas(etfast::DeferredETDumpGen) static uint8_t room[sizeof(etfast::DeferredETDumpGen)];
  if (SCENE != kConstant)
    return *new (room) etfast::DeferredETDumpGen({memory, sizeof memory}, BOARD_CLOCK_HZ, 32);
  etfast::Options options;
  options.buffer = {memory, sizeof memory};
  options.tick_hz = BOARD_CLOCK_HZ;
  options.constant_range = {board_flash_begin, board_flash_end};
  return *new (room) etfast::DeferredETDumpGen(options);
}

} // namespace

int main() {
  print("untraced ", count_instructions(nullptr));
  if (SCENE == kUntraced) {
    print_dump(reinterpret_cast<const uint8_t *>(board_flash_begin), board_ticks() % 2);
    return 0;
  }
  auto &tracer = make_tracer();
  if (SCENE == kKernels || SCENE == kMixedKernels)
    tracer.set_profiling_level(ETF_PROFILE_KERNELS);
  if (SCENE == kMethods) {
    tracer.set_profile_every(2);
    for (uint32_t run = 0; run < 8; run++) {
      tracer.set_method(run % 4 == 0 ? "encode" : "decode");
      execute(&tracer, run % 4 == 0 ? 100 : 10, chain);
    }
  } else {
    print("traced ", count_instructions(&tracer));
  }
  if (SCENE == kValues) {
    Tracer &base = tracer;
    print("before ", base.log_intermediate_output_delegate("early", -1, 6).ok());
    tracer.set_event_tracer_debug_level(
        executorch::runtime::EventTracerDebugLogLevel::kIntermediateOutputs);
    print("after ", base.log_intermediate_output_delegate("late", -1, 7).ok());
  }
  const etfast::ETDumpResult dump = tracer.get_etdump_data();
  print_dump(static_cast<const uint8_t *>(dump.buf), dump.size);
  return 0;
}
