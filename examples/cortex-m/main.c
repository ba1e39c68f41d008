// Firmware that traces a small int8 network in 1 KiB, and prints the trace on its UART.
#include "board.h"

#include <etfast/etfast.h>

enum {
  SAMPLES = 64,
  TAPS = 5,
  CHANNELS = 4,
  STEPS = SAMPLES - TAPS + 1,
  POOLED = STEPS / 2,
  CLASSES = 3,
  RUNS = 4
};

static int8_t signal[SAMPLES], filters[CHANNELS][TAPS], classifier[CLASSES][CHANNELS * POOLED];
static int8_t features[CHANNELS * STEPS], pooled[CHANNELS * POOLED], scores[CLASSES];

static etf_recorder recorder;
static uint8_t trace_memory[1024];

static int8_t dot(const int8_t *a, const int8_t *b, int length, int32_t divisor) {
  int32_t sum = 0;
  for (int i = 0; i < length; i++)
    sum += a[i] * b[i];
  sum /= divisor;
  if (sum > INT8_MAX)
    return INT8_MAX;
  return (int8_t)(sum < INT8_MIN ? INT8_MIN : sum);
}

static void conv1d(void) {
  for (int channel = 0; channel < CHANNELS; channel++)
    for (int step = 0; step < STEPS; step++)
      features[channel * STEPS + step] = dot(&signal[step], filters[channel], TAPS, 256);
}

static void relu(void) {
  for (int i = 0; i < CHANNELS * STEPS; i++)
    features[i] = (int8_t)(features[i] > 0 ? features[i] : 0);
}

static void max_pool(void) {
  for (size_t i = 0; i < sizeof pooled; i++)
    pooled[i] = features[2 * i + (features[2 * i + 1] > features[2 * i])];
}

static void fully_connected(void) {
  for (int label = 0; label < CLASSES; label++)
    scores[label] = dot(pooled, classifier[label], CHANNELS * POOLED, 1024);
}

static void infer(void) {
  static const struct {
    const char *name;
    void (*run)(void);
  } layers[] = {{"conv1d", conv1d},
                {"relu", relu},
                {"max_pool", max_pool},
                {"fully_connected", fully_connected}};
  etf_run_begin(&recorder, "Execute");
  for (uint32_t i = 0; i < sizeof layers / sizeof *layers; i++) {
    ETF_KERNEL_BEGIN(&recorder, span, layers[i].name, i);
    layers[i].run();
    ETF_KERNEL_END(&recorder, span);
  }
  etf_run_end(&recorder);
}

// The network is untrained: its weights only have to give the kernels work.
static void fill(int8_t *values, size_t count) {
  static uint32_t state = 1;
  while (count--)
    *values++ = (int8_t)((state = state * 1664525 + 1013904223) >> 24);
}

int main(void) {
  static const etf_config config = {.memory = trace_memory,
                                    .size_bytes = sizeof trace_memory,
                                    .clock = BOARD_CLOCK,
                                    .tick_hz = BOARD_CLOCK_HZ,
                                    .clock_bits = 32};
  etf_recorder_init(&recorder, &config);
  etf_set_constant_range(&recorder, board_flash_begin, board_flash_end);
  board_print("int8 demo\n");
  fill((int8_t *)filters, sizeof filters);
  fill((int8_t *)classifier, sizeof classifier);
  for (int run = 0; run < RUNS; run++) {
    fill(signal, sizeof signal);
    infer();
  }
  const int best = scores[1] > scores[0];
  static const char *const classes[] = {"class 0\n", "class 1\n", "class 2\n"};
  board_print(classes[scores[2] > scores[best] ? 2 : best]);

  static etf_framer framer;
  etf_status status =
      etf_write_etdump(&recorder, etf_framer_begin(&framer, (etf_stream){board_uart_write, NULL}));
  return status != ETF_OK || etf_framer_end(&framer) != ETF_OK;
}
