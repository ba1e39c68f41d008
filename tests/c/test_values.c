// Values, sinks and filters.
#include "harness.h"

#ifndef _WIN32
#include <sys/resource.h>
#endif

static etf_recorder recorder;
static _Alignas(64) uint8_t tensor_bytes[4096];
static etf_buffer_sink sink;
static const uint8_t data[256] = {1, 2, 3, 4, 5, 6, 7, 8, 9};

static void open_with_sink(void) {
  open_on_fake_clock(&recorder, 0);
  CHECK_OK(etf_buffer_sink_init(&sink, tensor_bytes, sizeof tensor_bytes, 0));
  etf_set_sink(&recorder, &sink.sink);
  etf_run_begin(&recorder, "Execute");
}

static etf_status log_tensor(int32_t dtype, uint32_t rank, const int64_t *sizes,
                             const int64_t *strides) {
  return etf_value_log(
      &recorder,
      &(etf_value){.kind = ETF_VALUE_TENSOR, .as.tensor = {dtype, rank, sizes, strides, data}},
      ETF_INTERMEDIATE);
}

static etf_status log_bytes(int64_t count) {
  return log_tensor(ETF_UINT8, 1, &count, NULL);
}

static etf_stored_tensor tensor_at(const etf_trace *trace, size_t event, size_t index) {
  const etf_stored_value value = event_at(trace, 0, event).value;
  etf_stored_tensor tensor;
  CHECK(etf_value_tensor(&value, index, &tensor));
  return tensor;
}

TEST(all_23_dtypes_store_their_own_width) {
  static const uint8_t widths[] = {1, 1, 2, 4, 8, 2, 4, 8, 0, 0, 0, 1, 1, 1, 4, 2,
                                   1, 1, 0, 0, 0, 0, 2, 1, 1, 1, 1, 2, 4, 8, 0};
  open_with_sink();
  size_t logged = 0;
  for (int32_t dtype = 0; dtype < (int32_t)sizeof widths; dtype++) {
    CHECK_EQ(log_tensor(dtype, 1, (int64_t[]){3}, NULL),
             widths[dtype] ? ETF_OK : ETF_ERROR_UNSUPPORTED);
    if (!widths[dtype])
      continue;
    const etf_stored_tensor tensor = tensor_at(dump_of(&recorder), logged, 0);
    CHECK(tensor.dtype == dtype && tensor.offset == (int64_t)(64 * logged));
    CHECK_EQ(sink.used_bytes, 64 * logged++ + 3 * (size_t)widths[dtype]);
  }
  CHECK_EQ(logged, 23);
  etf_losses losses;
  etf_recorder_losses(&recorder, &losses);
  CHECK_EQ(losses.lost_values, 8);
  etf_recorder_close(&recorder);
}

TEST(scalars_lists_and_odd_shapes_come_back) {
  open_with_sink();
  const etf_tensor tensors[] = {{ETF_INT16, 0, NULL, NULL, data},
                                {ETF_FLOAT32, 2, (int64_t[]){0, 5}, NULL, NULL},
                                {ETF_UINT8, 2, (int64_t[]){2, 3}, (int64_t[]){10, 2}, data},
                                {ETF_UINT8, 2, (int64_t[]){1000, 2}, (int64_t[]){0, 1}, data}};
  const etf_value values[] = {{.kind = ETF_VALUE_NONE},
                              {ETF_VALUE_INT, {.integer = INT64_MIN}},
                              {ETF_VALUE_BOOL, {.boolean = true}},
                              {ETF_VALUE_FLOAT, {.float32 = 0.25F}},
                              {ETF_VALUE_DOUBLE, {.float64 = -1e300}},
                              {ETF_VALUE_TENSOR_LIST, {.list = {.count = 4, .tensors = tensors}}},
                              {.kind = ETF_VALUE_TENSOR_LIST}};
  for (size_t i = 0; i < 7; i++)
    CHECK_OK(etf_value_log(&recorder, &values[i], ETF_PROGRAM_OUTPUT));
  const etf_trace *trace = dump_of(&recorder);
  for (size_t i = 0; i < 7; i++)
    CHECK(event_at(trace, 0, i).value.kind == values[i].kind &&
          event_at(trace, 0, i).value.is_output == (i >= 5));
  CHECK(event_at(trace, 0, 1).value.integer == INT64_MIN &&
        event_at(trace, 0, 2).value.integer == 1);
  CHECK(event_at(trace, 0, 3).value.number == 0.25 && event_at(trace, 0, 4).value.number == -1e300);
  CHECK(tensor_at(trace, 5, 0).rank == 0 && tensor_at(trace, 5, 0).has_shape &&
        tensor_at(trace, 5, 1).offset == -1);
  CHECK(tensor_at(trace, 5, 2).strides[0] == 10 && memcmp(tensor_bytes + 64, data, 15) == 0);
  CHECK_EQ(sink.used_bytes, 128 + 2);
  etf_recorder_close(&recorder);
}

TEST(impossible_tensors_are_lost_values) {
  open_with_sink();
  CHECK_EQ(log_bytes(-1), ETF_ERROR_ARGUMENT);
  CHECK_EQ(log_tensor(ETF_INT64, 2, (int64_t[]){INT64_MAX, INT64_MAX}, NULL), ETF_ERROR_ARGUMENT);
  CHECK_EQ(log_tensor(ETF_INT64, 1, (int64_t[]){2}, (int64_t[]){-1}), ETF_ERROR_ARGUMENT);
  CHECK_EQ(log_tensor(ETF_INT64, 1, NULL, NULL), ETF_ERROR_ARGUMENT);
  CHECK_EQ(log_tensor(ETF_INT64, ETF_MAX_RANK + 1, NULL, NULL), ETF_ERROR_UNSUPPORTED);
  CHECK_EQ(log_bytes(5000), ETF_ERROR_FULL);
  CHECK_OK(log_bytes(4));
  etf_set_sink(&recorder, NULL);
  CHECK_EQ(log_bytes(4), ETF_ERROR_NO_SINK);
  const etf_trace *trace = dump_of(&recorder);
  CHECK(INFO(trace).event_count == 1 && INFO(trace).losses.lost_values == 7 &&
        tensor_at(trace, 0, 0).offset == 0);
  etf_recorder_close(&recorder);
}

TEST(a_buffer_sink_aligns_addresses_and_zeroes_its_padding) {
  uint64_t offset;
  memset(tensor_bytes, 0xff, sizeof tensor_bytes);
  CHECK_EQ(etf_buffer_sink_init(&sink, tensor_bytes, 100, 48), ETF_ERROR_ARGUMENT);
  CHECK_OK(etf_buffer_sink_init(&sink, tensor_bytes + 1, 100, 0));
  CHECK(sink.sink.write(&sink.sink, data, 37, &offset) == ETF_OK && offset == 63 &&
        tensor_bytes[63] == 0 && tensor_bytes[64] == 1);
  CHECK(sink.sink.write(&sink.sink, data, 1, &offset) == ETF_ERROR_FULL && sink.used_bytes == 100);
}

TEST(failing_the_nth_sink_write_leaves_no_false_offset) {
  for (size_t nth = 1; nth <= 10; nth++) {
    collected bytes = {.fail_at = nth};
    etf_stream_sink stream;
    open_with_sink();
    CHECK_OK(etf_stream_sink_init(&stream, collect_into(&bytes)));
    etf_set_sink(&recorder, &stream.sink);
    const etf_tensor pair[] = {{ETF_UINT8, 1, (int64_t[]){3}, NULL, data},
                               {ETF_UINT8, 1, (int64_t[]){3}, NULL, data + 3}};
    for (int i = 0; i < 4; i++)
      etf_value_log(&recorder,
                    &(etf_value){ETF_VALUE_TENSOR_LIST, {.list = {.count = 2, .tensors = pair}}},
                    ETF_INTERMEDIATE);
    const etf_trace *trace = dump_of(&recorder);
    CHECK_EQ(INFO(trace).event_count, nth > 8 ? 4 : (nth - 1) / 2);
    CHECK_EQ(INFO(trace).event_count + INFO(trace).losses.lost_values, 4);
    for (size_t i = 0; i < INFO(trace).event_count; i++)
      CHECK(memcmp(bytes.data + tensor_at(trace, i, 1).offset, data + 3, 3) == 0);
    etf_recorder_close(&recorder);
    free(bytes.data);
  }
}

#ifndef _WIN32
TEST(tensors_that_a_file_sink_could_not_flush_leave_the_dump) {
  etf_file_sink file;
  open_with_sink();
  CHECK_OK(etf_file_sink_open(&file, "tensors.bin"));
  etf_set_sink(&recorder, &file.sink);
  struct rlimit limit;
  CHECK(getrlimit(RLIMIT_FSIZE, &limit) == 0);
  limit.rlim_cur = 100000;
  CHECK(setrlimit(RLIMIT_FSIZE, &limit) == 0);
  for (int i = 0; i < 500; i++)
    CHECK_OK(log_bytes(256));
  const etf_trace *trace = dump_of(&recorder);
  CHECK(INFO(trace).event_count == 256 && INFO(trace).losses.lost_values == 244);
  CHECK_EQ(etf_file_sink_close(&file), ETF_ERROR_IO);
  CHECK_EQ(log_bytes(1), ETF_ERROR_IO);
  etf_recorder_close(&recorder);
}
#endif

static etf_status drop_id_7(void *context, const char *name, int32_t id) {
  (void)context, (void)name;
  return id == 7 ? ETF_SKIPPED : ETF_OK;
}

// Which of five kernels' outputs, in each of three runs, pass the filter: a bit each.
static uint32_t passing(etf_capture_filter filter) {
  static const char *const names[] = {"native_call_add.out", "native_call_addmm.out", "conv",
                                      "relu", "native_call_add.out"};
  uint32_t bits = 0;
  open_with_sink();
  CHECK_OK(etf_set_capture_filter(&recorder, &filter));
  for (uint32_t i = 0; i < 15; i++) {
    if (i % 5 == 0)
      etf_run_begin(&recorder, "Execute");
    size_t used_bytes = sink.used_bytes;
    ETF_KERNEL_BEGIN(&recorder, span, names[i % 5], i % 5);
    bool logged = log_bytes(4) == ETF_OK;
    ETF_KERNEL_END(&recorder, span);
    CHECK_EQ(sink.used_bytes > used_bytes, logged);
    bits |= (uint32_t)logged << i;
  }
  CHECK_EQ(INFO(dump_of(&recorder)).losses.lost_values, 0);
  etf_recorder_close(&recorder);
  return bits;
}

TEST(filters_choose_by_name_instruction_and_run_and_copy_nothing_else) {
  enum { EACH_RUN = 1 | 1 << 5 | 1 << 10 };
  CHECK_EQ(passing((etf_capture_filter){0}), 0x1f * EACH_RUN);
  CHECK_EQ(passing((etf_capture_filter){.operators = "aten::add.out"}), 0x11 * EACH_RUN);
  CHECK_EQ(passing((etf_capture_filter){.operators = "*mm*|re?u|con"}), 0x0a * EACH_RUN);
  CHECK_EQ(passing((etf_capture_filter){.first_instruction = 1, .end_instruction = 3}),
           0x06 * EACH_RUN);
  CHECK_EQ(passing((etf_capture_filter){
               .operators = "native_call_*", .first_instruction = 1, .first_run = 1, .end_run = 2}),
           0x12 << 5);
}

TEST(delegate_values_pass_both_filters) {
  const etf_value value = {.kind = ETF_VALUE_INT};
  open_with_sink();
  CHECK_OK(etf_set_capture_filter(&recorder, &(etf_capture_filter){.operators = "gemm*|7|12"}));
  etf_set_delegate_filter(&recorder, drop_id_7, NULL);
  etf_run_begin(&recorder, "Execute");
  CHECK_OK(etf_delegate_value_log(&recorder, "gemm 1", ETF_NO_ID, &value));
  CHECK_OK(etf_delegate_value_log(&recorder, NULL, 12, &value));
  CHECK_EQ(etf_delegate_value_log(&recorder, "pool", ETF_NO_ID, &value), ETF_SKIPPED);
  CHECK_EQ(etf_delegate_value_log(&recorder, NULL, 7, &value), ETF_SKIPPED);
  CHECK_OK(etf_value_log(&recorder, &value, ETF_PROGRAM_OUTPUT));
  etf_recorder_close(&recorder);
}

TEST(the_macros_follow_the_debug_level) {
  open_with_sink();
  for (int level = ETF_DEBUG_NONE; level <= ETF_DEBUG_INTERMEDIATES; level++) {
    etf_set_debug_level(&recorder, (etf_debug_level)level);
    etf_block_begin(&recorder, "Execute", ETF_BLOCK_RUN);
    ETF_LOG_TENSOR(&recorder, ETF_INTERMEDIATE, ETF_UINT8, data, 2, 2);
    ETF_LOG_VALUE(&recorder, ETF_PROGRAM_OUTPUT,
                  &(etf_value){.kind = ETF_VALUE_INT, .as.integer = 3});
    CHECK_EQ(block_at(dump_of(&recorder), (size_t)level + 1).event_count, level);
  }
  etf_recorder_close(&recorder);
}
