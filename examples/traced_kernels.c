// A tiny C runtime that traces its own kernels, one of them on a "device" with its own timer.
//
//   traced_kernels run.etdp run.bin && etfast report run.etdp
//
// Every tracing line starts with ETF_. With -DETF_DISABLE they leave nothing behind.
#include <etfast/etfast.h>

#include <stdint.h>
#include <stdio.h>

enum { WIDTH = 64, RUNS = 20 };

static float weights[WIDTH][WIDTH], input[WIDTH], hidden[WIDTH], output[WIDTH];
static uint64_t device_cycles;

ETF_TRACE(static etf_recorder recorder;)
ETF_TRACE(static etf_file_sink tensors;)

static void matvec(const float *x, float *y) {
  for (int row = 0; row < WIDTH; row++) {
    y[row] = 0;
    for (int column = 0; column < WIDTH; column++)
      y[row] += weights[row][column] * x[column];
  }
}

static void relu(float *x) {
  for (int i = 0; i < WIDTH; i++)
    x[i] = x[i] > 0 ? x[i] : 0;
}

// The device counts a cycle for each multiplication.
static void device_matvec(const float *x, float *y) {
  ETF_TRACE(uint64_t start = device_cycles;)
  matvec(x, y);
  device_cycles += (uint64_t)WIDTH * WIDTH;
  ETF_TRACE(etf_delegate_log(&recorder, "mac (cycles)", ETF_NO_ID, start, device_cycles, NULL, 0);)
}

static void infer(void) {
  ETF_TRACE(etf_run_begin(&recorder, "Execute");)

  ETF_KERNEL_BEGIN(&recorder, first, "matvec", 0);
  matvec(input, hidden);
  ETF_LOG_TENSOR(&recorder, ETF_INTERMEDIATE, ETF_FLOAT32, hidden, WIDTH);
  ETF_KERNEL_END(&recorder, first);

  ETF_KERNEL_BEGIN(&recorder, second, "relu", 1);
  relu(hidden);
  ETF_LOG_TENSOR(&recorder, ETF_INTERMEDIATE, ETF_FLOAT32, hidden, WIDTH);
  ETF_KERNEL_END(&recorder, second);

  ETF_KERNEL_BEGIN(&recorder, third, "device_matvec", 2);
  device_matvec(hidden, output);
  ETF_KERNEL_END(&recorder, third);

  ETF_TRACE(etf_run_end(&recorder);)
  ETF_LOG_TENSOR(&recorder, ETF_PROGRAM_OUTPUT, ETF_FLOAT32, output, 1, WIDTH);
}

int main(int count, char **words) {
  if (count != 3) {
    fprintf(stderr, "usage: %s DUMP TENSORS\n", words[0]);
    return 2;
  }
  for (int i = 0; i < WIDTH; i++) {
    input[i] = (float)(i % 5 - 2);
    weights[i][(i + 1) % WIDTH] = 2;
  }
  ETF_TRACE(etf_recorder_open(&recorder, NULL);)
  ETF_TRACE(etf_file_sink_open(&tensors, words[2]);)
  ETF_TRACE(etf_set_sink(&recorder, &tensors.sink);)
  ETF_TRACE(etf_set_debug_level(&recorder, ETF_DEBUG_INTERMEDIATES);)
  for (int run = 0; run < RUNS; run++)
    infer();
  printf("output[1] = %g\n", (double)output[1]);

  ETF_TRACE(etf_status status = etf_write_file(&recorder, words[1]);)
  ETF_TRACE(status = status ? status : etf_recorder_status(&recorder);)
  ETF_TRACE(etf_recorder_close(&recorder);)
  ETF_TRACE(etf_file_sink_close(&tensors);)
  ETF_TRACE(if (status) return fprintf(stderr, "%s\n", etf_status_message(status)) > 0;)
  return 0;
}
