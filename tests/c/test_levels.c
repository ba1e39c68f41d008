// ETF_PROFILE_KERNELS through the C API.
#include "harness.h"

static etf_status call(etf_recorder *recorder, uint32_t instruction, const char *inner) {
  etf_set_instruction(recorder, 0, instruction);
  const etf_span outer = etf_span_begin(recorder, "OPERATOR_CALL");
  fake_ticks++;
  if (inner) {
    const etf_span span = etf_span_begin(recorder, inner);
    etf_span_end(recorder, etf_span_begin(recorder, "a part"));
    CHECK_OK(etf_span_end(recorder, span));
  }
  fake_ticks++;
  return etf_span_end(recorder, outer);
}

TEST(only_the_call_around_a_kernels_own_span_is_left_out) {
  for (int on_counter = 0; on_counter < 2; on_counter++) {
    etf_recorder recorder;
    if (on_counter)
      CHECK_OK(etf_recorder_open(&recorder, NULL));
    else
      open_on_fake_clock(&recorder, 0);
    etf_set_profiling_level(&recorder, ETF_PROFILE_KERNELS);
    etf_run_begin(&recorder, "Execute");
    CHECK_EQ(call(&recorder, 0, "native_call_add.out"), ETF_SKIPPED);
    CHECK_OK(call(&recorder, 0, NULL));
    CHECK_OK(call(&recorder, 1, "native_cal"));
    CHECK_OK(call(&recorder, 2, "llama::sdpa"));
    etf_set_profiling_level(&recorder, ETF_PROFILE_ALL);
    CHECK_EQ(call(&recorder, 3, "native_call_"), ETF_SKIPPED);
    etf_run_end(&recorder);
    etf_run_begin(&recorder, "Execute");
    CHECK_OK(call(&recorder, 0, "native_call_add.out"));
    etf_run_end(&recorder);
    const etf_trace *trace = dump_of(&recorder);
    CHECK(block_at(trace, 0).event_count == 12 && block_at(trace, 1).event_count == 4);
    CHECK(text_is(event_at(trace, 0, 2).name, "OPERATOR_CALL"));
    CHECK_OK(etf_recorder_status(&recorder));
    etf_recorder_close(&recorder);
  }
}

TEST(a_kernel_that_is_not_inside_a_call_leaves_it_in) {
  etf_recorder recorder;
  open_on_fake_clock(&recorder, 0);
  etf_set_profiling_level(&recorder, ETF_PROFILE_KERNELS);
  etf_run_begin(&recorder, "Execute");
  etf_set_instruction(&recorder, 0, 5);
  etf_span_end(&recorder, etf_span_begin(&recorder, "native_call_before"));
  fake_ticks++;
  CHECK_OK(call(&recorder, 5, NULL));
  const char *const names[] = {"OPERATOR_CALLS", "OPERATOR_CAL", "DELEGATE_CALL", NULL};
  for (size_t i = 0; i < 4; i++) {
    const etf_span outer = etf_span_begin(&recorder, names[i]);
    etf_span_end(&recorder, etf_span_begin(&recorder, "native_call_inside"));
    CHECK_OK(etf_span_end(&recorder, outer));
  }
  const etf_span outer = etf_span_begin(&recorder, "OPERATOR_CALL");
  etf_span_end(&recorder, etf_span_begin_always(&recorder, "native_call_elsewhere", 0, 6));
  CHECK_OK(etf_span_end(&recorder, outer));
  etf_recorder_close(&recorder);
}
