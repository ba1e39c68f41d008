// Firmware that prints one recording as a dump and as a raw log, and what it measured on the way.
#include "board.h"

#include <etfast/etfast.h>

enum { PAINTED_WORDS = 1024, PAINT = 0x5eed5eed, TIMED_SPANS = 1000, LARGE_SPANS = 10000 };

static etf_recorder recorder;
static etf_framer framer;
static uint8_t memory[(256 << 10) + 1];

static void print_figure(const char *name, uint32_t value) {
  static char digits[12];
  char *first = digits + 11;
  do
    *--first = (char)('0' + value % 10);
  while (value /= 10);
  board_print(name);
  board_print(first);
  board_print("\n");
}

// At an odd address, since unaligned access traps.
static void start(size_t size_bytes) {
  static etf_config config = {
      .memory = memory + 1, .clock = BOARD_CLOCK, .tick_hz = BOARD_CLOCK_HZ, .clock_bits = 32};
  config.size_bytes = size_bytes;
  etf_recorder_init(&recorder, &config);
}

static void record_everything(void) {
  static uint8_t tensors[512];
  static etf_buffer_sink sink;
  static const etf_value value = {.kind = ETF_VALUE_INT, .as.integer = -7};
  start(2048);
  etf_track_open_spans(&recorder);
  etf_set_keep_last(&recorder, ETF_AS_MANY_AS_FIT);
  etf_buffer_sink_init(&sink, tensors, sizeof tensors, 1);
  etf_set_sink(&recorder, &sink.sink);
  etf_set_debug_level(&recorder, ETF_DEBUG_INTERMEDIATES);
  for (uint32_t run = 0; run < 20; run++) {
    etf_run_begin(&recorder, "Execute");
    ETF_KERNEL_BEGIN(&recorder, span, "conv", run);
    etf_delegate_end(&recorder, etf_delegate_begin(&recorder, "npu", ETF_NO_ID), "meta", run % 5);
    etf_delegate_log(&recorder, NULL, 3, 0, UINT64_C(1) << 40, NULL, 0);
    etf_allocation_log(&recorder, etf_allocator_add(&recorder, "arena"), run);
    ETF_LOG_TENSOR(&recorder, ETF_INTERMEDIATE, ETF_INT8, "abcdef", 2, 3);
    ETF_LOG_VALUE(&recorder, ETF_INTERMEDIATE, &value);
    ETF_KERNEL_END(&recorder, span);
    etf_run_end(&recorder);
  }
}

static void send(etf_status (*write)(etf_recorder *, const etf_stream *)) {
  write(&recorder, etf_framer_begin(&framer, (etf_stream){board_uart_write, NULL}));
  etf_framer_end(&framer);
}

static void send_dump(void) {
  send(etf_write_etdump);
}

static __attribute__((noinline)) uint32_t deepest_stack_bytes(void (*work)(void)) {
  volatile uint32_t *top;
  __asm__ volatile("mov %0, sp" : "=r"(top));
  for (int i = 1; i <= PAINTED_WORDS; i++)
    top[-i] = PAINT;
  work();
  uint32_t words = PAINTED_WORDS;
  while (*(top - words) == PAINT)
    words--;
  return 4 * words;
}

// An instruction takes 64 ns. The loop's own few are counted too.
static void print_cost(const char *label, uint32_t ticks_before) {
  const uint32_t ns = ((uint32_t)board_ticks() - ticks_before) * (1000000000 / BOARD_CLOCK_HZ);
  print_figure(label, (ns + 32 * TIMED_SPANS) / 64 / TIMED_SPANS);
}

// As in a runtime, the compiler knows neither the recorder nor what a kernel leaves of it.
static __attribute__((noinline)) void run_registered(etf_recorder *own, etf_name name) {
  __asm__ volatile("" : "+r"(own));
  for (int i = 0; i < TIMED_SPANS; i++) {
    const etf_span span = etf_span_begin_registered(own, name);
    __asm__ volatile("" : : : "memory");
    etf_span_end(own, span);
  }
}

static __attribute__((noinline)) void run_with_string(etf_recorder *own, const char *text) {
  __asm__ volatile("" : "+r"(own), "+r"(text));
  for (int i = 0; i < TIMED_SPANS; i++) {
    const etf_span span = etf_span_begin(own, text);
    __asm__ volatile("" : : : "memory");
    etf_span_end(own, span);
  }
}

static void print_span_costs(void) {
  start(sizeof memory - 1);
  const etf_name name = etf_name_register(&recorder, "native_call_add.out");
  static const char *const labels[] = {"registered ", "string ", "constant_string "};
  for (int way = 0; way < 3; way++) {
    if (way == 2)
      etf_set_constant_range(&recorder, board_flash_begin, board_flash_end);
    etf_run_begin(&recorder, "Execute");
    uint32_t before = (uint32_t)board_ticks();
    if (way)
      run_with_string(&recorder, "native_call_add.out");
    else
      run_registered(&recorder, name);
    print_cost(labels[way], before);
  }
  // Shows that the counter's rate is the one that the figures assume.
  uint32_t left = TIMED_SPANS * 50;
  const uint32_t before = (uint32_t)board_ticks();
  __asm__ volatile("1: subs %0, #1\n\tbne 1b" : "+l"(left) : : "cc");
  print_cost("a_hundred_instructions ", before);
}

int main(void) {
  print_figure("recorder_bytes ", sizeof recorder);
  print_figure("recording_stack ", deepest_stack_bytes(record_everything));
  print_figure("writing_stack ", deepest_stack_bytes(send_dump));
  board_print("----\n");
  send(etf_write_log);
  board_print("----\n");
  print_span_costs();
  start(256 << 10);
  etf_run_begin(&recorder, "Execute");
  for (int i = 0; i < LARGE_SPANS; i++)
    etf_span_end(&recorder, etf_span_begin(&recorder, "op"));
  etf_run_end(&recorder);
  send_dump();
  board_print("----\n");
  // The memory as a debugger would find it in the middle of a run.
  start(2048);
  etf_run_begin(&recorder, "Execute");
  etf_run_end(&recorder);
  etf_run_begin(&recorder, "Execute");
  for (int i = 0; i < 5; i++)
    etf_span_end(&recorder, etf_span_begin(&recorder, "op"));
  const etf_stream *out = etf_framer_begin(&framer, (etf_stream){board_uart_write, NULL});
  out->write(out->context, memory, 2049);
  etf_framer_end(&framer);
  return 0;
}
