// Seeded mutations of every stored form.
#include "harness.h"

#include "../fuzz/exercise.h"
#include "base/input.h"
#include "record/tagged.h"

enum { DUMP, LOG, TEXT, FORMS };

static void record_everything(etf_recorder *recorder) {
  etf_log_add_to_preamble(recorder, 0x7e57, "whole", 5);
  etf_set_thread_name(recorder, "main");
  etf_set_keep_last(recorder, ETF_AS_MANY_AS_FIT);
  etf_set_debug_level(recorder, ETF_DEBUG_INTERMEDIATES);
  etf_block_begin(recorder, "Default", ETF_BLOCK_SETUP);
  etf_span_end(recorder, etf_span_begin(recorder, "Method::init"));
  for (int run = 0; run < 12; run++) {
    etf_run_begin(recorder, run % 2 ? "decode" : "Execute");
    etf_allocation_log(recorder, etf_allocator_add(recorder, "arena"), 8);
    ETF_KERNEL_BEGIN(recorder, call, run % 3 ? "OPERATOR_CALL" : "DELEGATE_CALL", 0);
    etf_span kernel = etf_span_begin(recorder, "native_call_add.out");
    ETF_LOG_TENSOR(recorder, ETF_INTERMEDIATE, ETF_FLOAT16, "0123456789ab", 2, 3);
    ETF_LOG_VALUE(recorder, ETF_PROGRAM_OUTPUT, &(etf_value){.kind = ETF_VALUE_DOUBLE});
    fake_ticks += 100;
    etf_span_end(recorder, kernel);
    etf_delegate_log(recorder, "gemm #1", ETF_NO_ID, run % 2 ? 0 : fake_ticks - 9, fake_ticks,
                     "meta", 4);
    ETF_KERNEL_END(recorder, call);
    etf_log_add_tagged(recorder, 0x7e58, "run", 3);
    etf_run_end(recorder);
  }
}

static void make_seeds(collected seeds[FORMS]) {
  static etf_recorder recorder;
  static uint8_t tensors[1024];
  etf_buffer_sink sink;
  etf_framer framer;
  open_on_fake_clock(&recorder, 3072);
  etf_track_open_spans(&recorder);
  etf_buffer_sink_init(&sink, tensors, sizeof tensors, 1);
  etf_set_sink(&recorder, &sink.sink);
  record_everything(&recorder);
  const etf_stream dump = collect_into(&seeds[DUMP]), log = collect_into(&seeds[LOG]);
  CHECK_OK(etf_write_etdump(&recorder, &dump));
  CHECK_OK(etf_write_log(&recorder, &log));
  CHECK_OK(etf_write_log(&recorder, etf_framer_begin(&framer, collect_into(&seeds[TEXT]))));
  CHECK_OK(etf_framer_end(&framer));
  etf_recorder_close(&recorder);
}

TEST(seeds_are_accepted) {
  static const char *const names[] = {"dump", "log", "text"};
  collected seeds[FORMS] = {{0}};
  make_seeds(seeds);
  for (size_t form = 0; form < FORMS; form++) {
    CHECK(exercise_trace(seeds[form].data, seeds[form].size_bytes));
    const char *folder = getenv("ETFAST_TEST_SEEDS");
    char path[4096];
    snprintf(path, sizeof path, "%s/%s/seed", folder ? folder : "", names[form]);
    FILE *file = folder ? fopen(path, "wb") : NULL;
    CHECK(!folder || (file && fwrite(seeds[form].data, seeds[form].size_bytes, 1, file) == 1 &&
                      fclose(file) == 0));
    free(seeds[form].data);
  }
}

// How many of the mutants were accepted. Each has a heap block of its exact size, for ASan.
static int mutate(const uint8_t *seed, size_t seed_bytes, size_t within, int count,
                  bool (*exercise)(const uint8_t *, size_t)) {
  static const uint32_t words[] = {0, 1, 4, 8, 0x7fffffff, 0x80000000, 0xfffffffc, 0xffffffff};
  int accepted = 0;
  for (int i = 0; i < count; i++) {
    size_t size_bytes = random_below(10) ? seed_bytes : 4 + random_below((uint32_t)seed_bytes - 4);
    uint8_t *mutant = memcpy(malloc(size_bytes), seed, size_bytes);
    for (uint32_t changes = 1 + random_below(3); changes--;) {
      size_t at = random_below((uint32_t)(size_bytes < within ? size_bytes : within) - 3);
      if (random_below(2))
        mutant[at] ^= (uint8_t)(1U << random_below(8));
      else
        memcpy(mutant + at / 4 * 4, &words[random_below(8)], 4);
    }
    accepted += exercise(mutant, size_bytes);
    free(mutant);
  }
  return accepted;
}

TEST(mutated_dumps_logs_and_captures_are_refused_or_read_safely) {
  collected seeds[FORMS] = {{0}};
  make_seeds(seeds);
  for (size_t form = 0; form < FORMS; form++) {
    int accepted = mutate(seeds[form].data, seeds[form].size_bytes, SIZE_MAX, 1500, exercise_trace);
    CHECK(form == TEXT ? accepted < 30 : accepted > 100 && accepted < 1400);
    free(seeds[form].data);
  }
}

TEST(mutated_models_are_refused_or_read_safely) {
  etf_input model;
  etf_error error;
  CHECK_OK(etf_input_open(&model, DEMO_MODEL, &error));
  int accepted = mutate(model.data, model.size_bytes, 30000, 300, exercise_model);
  CHECK(accepted > 20 && accepted < 280);
  etf_input_close(&model);
}

TEST(a_dump_cut_anywhere_is_refused) {
  collected seeds[FORMS] = {{0}};
  make_seeds(seeds);
  for (size_t form = 0; form < FORMS; form++) {
    // A capture is whole without its last newline.
    for (size_t size_bytes = 0; size_bytes < seeds[form].size_bytes - (form == TEXT); size_bytes++)
      CHECK(!exercise_trace(seeds[form].data, size_bytes));
    free(seeds[form].data);
  }
}
