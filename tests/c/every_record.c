// Writes a dump and a raw log with every kind of record to standard output. It needs only the
// freestanding part of the library, so that differently built ones can be compared.
#include <etfast/etfast.h>

#include <stdio.h>

static uint64_t next_tick(void) {
  static uint64_t ticks;
  return ticks += 7;
}

static etf_status write_out(void *context, const void *data, size_t size_bytes) {
  (void)context;
  return fwrite(data, 1, size_bytes, stdout) == size_bytes ? ETF_OK : ETF_ERROR_IO;
}

int main(void) {
  static etf_recorder recorder;
  static uint8_t memory[4096], tensors[1024];
  etf_buffer_sink sink;
  etf_recorder_init(
      &recorder, &(etf_config){.memory = memory, .size_bytes = sizeof memory, .clock = next_tick});
  etf_track_open_spans(&recorder);
  etf_set_keep_last(&recorder, ETF_AS_MANY_AS_FIT);
  etf_buffer_sink_init(&sink, tensors, sizeof tensors, 1);
  etf_set_sink(&recorder, &sink.sink);
  etf_set_debug_level(&recorder, ETF_DEBUG_INTERMEDIATES);
  for (int run = 0; run < 20; run++) {
    etf_run_begin(&recorder, "Execute");
    etf_allocation_log(&recorder, etf_allocator_add(&recorder, "arena"), 64);
    for (uint32_t instruction = 0; instruction < 5; instruction++) {
      ETF_KERNEL_BEGIN(&recorder, span, instruction % 2 ? "relu" : "conv", instruction);
      ETF_KERNEL_END(&recorder, span);
    }
    ETF_LOG_TENSOR(&recorder, ETF_INTERMEDIATE, ETF_INT8, "abcdef", 2, 3);
    etf_delegate_end(&recorder, etf_delegate_begin(&recorder, "npu", ETF_NO_ID), "meta", 4);
    etf_span_end(&recorder, etf_span_begin_always(&recorder, "other chain", 2, 0));
    etf_run_end(&recorder);
  }
  const etf_stream out = {write_out, NULL};
  return etf_write_etdump(&recorder, &out) != ETF_OK || etf_write_log(&recorder, &out) != ETF_OK;
}
