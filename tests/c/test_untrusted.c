// Seeded mutations of every stored form, and lack of memory while each is read and shown.
#include "failures.h"
#include "harness.h"

#include "../fuzz/exercise.h"
#include "model/program.h"
#include "model/program_schema.h"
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
    ETF_LOG_TENSOR(recorder, ETF_INTERMEDIATE, ETF_FLOAT16, "01", 1);
    ETF_LOG_VALUE(recorder, ETF_PROGRAM_OUTPUT, &(etf_value){.kind = ETF_VALUE_DOUBLE});
    fake_ticks += 100;
    etf_span_end(recorder, kernel);
    etf_delegate_log(recorder, "gemm\xff #1", ETF_NO_ID, run % 2 ? 0 : fake_ticks - 9, fake_ticks,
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

// Two runs of the model's instructions, and then the model.
static collected make_dump_and_model(void) {
  static etf_recorder recorder;
  etf_program program;
  etf_error error;
  CHECK_OK(etf_program_open(&program, DEMO_MODEL, &error));
  open_on_fake_clock(&recorder, 0);
  for (int run = 0; run < 2; run++) {
    etf_run_begin(&recorder, "Execute");
    for (uint32_t i = 0; i < program.instructions.count; i++) {
      const etf_instruction *instruction = &program.instructions.items[i];
      char name[64];
      snprintf(name, sizeof name, "native_call_%s.out", strstr(instruction->name.data, "::") + 2);
      ETF_KERNEL_BEGIN(&recorder, call, "OPERATOR_CALL", i);
      etf_span kernel = etf_span_begin(&recorder, name);
      fake_ticks += 10;
      etf_span_end(&recorder, kernel);
      ETF_KERNEL_END(&recorder, call);
    }
    etf_run_end(&recorder);
  }
  collected both = {0};
  const etf_stream stream = collect_into(&both);
  CHECK_OK(etf_write_etdump(&recorder, &stream));
  CHECK_OK(stream.write(stream.context, program.input.data, program.input.size_bytes));
  etf_recorder_close(&recorder);
  etf_program_close(&program);
  return both;
}

static collected twice(collected dump) {
  collected both = {0};
  const etf_stream stream = collect_into(&both);
  for (int i = 0; i < 2; i++)
    CHECK_OK(stream.write(stream.context, dump.data, dump.size_bytes));
  return both;
}

static void accept_and_save(const char *name, collected seed,
                            bool (*exercise)(const uint8_t *, size_t)) {
  CHECK(exercise(seed.data, seed.size_bytes));
  const char *folder = getenv("ETFAST_TEST_SEEDS");
  if (folder) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s/seed", folder, name);
    FILE *file = fopen(path, "wb");
    CHECK(file && fwrite(seed.data, seed.size_bytes, 1, file) == 1 && fclose(file) == 0);
  }
  free(seed.data);
}

TEST(seeds_are_accepted) {
  collected seeds[FORMS] = {{0}};
  make_seeds(seeds);
  accept_and_save("compare", twice(seeds[DUMP]), exercise_pair);
  accept_and_save("match", make_dump_and_model(), exercise_pair);
  accept_and_save("dump", seeds[DUMP], exercise_trace);
  accept_and_save("log", seeds[LOG], exercise_trace);
  accept_and_save("text", seeds[TEXT], exercise_trace);
}

// A damaged dump may leave a name absent. The sanitizers see a null pointer that reaches memcpy.
TEST(an_absent_text_prints_nothing) {
  etf_printer out = {0};
  etf_print_bytes(&out, NULL, 0);
  etf_print(&out, "a");
  etf_print_bytes(&out, NULL, 0);
  CHECK(!out.error && etf_text_is(etf_printed(&out), "a"));
  free(out.bytes.items);
}

// Each failure must be reported, or make no difference to the output.
static long fail_each_allocation_of_step(etf_text dump, etf_text other) {
  etf_printer whole = {0};
  CHECK(exercise_files(&whole, dump, other) && !whole.error);
  long nth = 0;
  for (bool failed = true; failed;) {
    etf_printer out = {0};
    allocations_until_failure = ++nth;
    exercise_files(&out, dump, other);
    failed = allocations_until_failure == 0;
    allocations_until_failure = 0;
    if (!out.error)
      CHECK_EQ(etf_text_same(etf_printed(&out), etf_printed(&whole)) ? 0 : nth, 0);
    free(out.bytes.items);
  }
  free(whole.bytes.items);
  return nth;
}

// It goes step by step, since the time grows with the square of the allocations.
static void fail_each_allocation(etf_text dump, etf_text other, const char *expected_words) {
  etf_printer whole = {0};
  CHECK(exercise_files(&whole, dump, other) && !whole.error);
  CHECK(memmem(whole.bytes.items, whole.bytes.count, expected_words, strlen(expected_words)));
  free(whole.bytes.items);
  long count = 0;
  for (exercise_only_step = exercise_step_count; exercise_only_step; exercise_only_step--)
    count += fail_each_allocation_of_step(dump, other);
  CHECK(count > 300);
}

TEST(lack_of_memory_in_any_analysis_or_rendering_is_reported_and_leaks_nothing) {
  collected seeds[FORMS] = {{0}};
  make_seeds(seeds);
  fail_each_allocation((etf_text){(char *)seeds[TEXT].data, seeds[TEXT].size_bytes},
                       (etf_text){(char *)seeds[DUMP].data, seeds[DUMP].size_bytes}, "max error");
  for (size_t form = 0; form < FORMS; form++)
    free(seeds[form].data);
  const collected pair = make_dump_and_model();
  const etf_text both = {(char *)pair.data, pair.size_bytes},
                 dump = {both.data, 4 + (size_t)etf_load32(pair.data)};
  fail_each_allocation(dump, etf_text_from(both, dump.size_bytes), "et_kernel_metadata");
  free(pair.data);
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

TEST(mutated_pairs_are_compared_or_matched_safely) {
  collected seeds[FORMS] = {{0}};
  make_seeds(seeds);
  const collected dumps = twice(seeds[DUMP]), with_model = make_dump_and_model();
  CHECK(mutate(dumps.data, dumps.size_bytes, SIZE_MAX, 500, exercise_pair) > 50);
  CHECK(mutate(with_model.data, with_model.size_bytes, 60000, 100, exercise_pair) > 10);
  free(dumps.data);
  free(with_model.data);
  for (size_t form = 0; form < FORMS; form++)
    free(seeds[form].data);
}

// An empty list's items are null, and only Clang's sanitizer sees that 0 is added to them.
TEST(a_model_whose_calls_have_no_arguments_is_matched_safely) {
  const collected pair = make_dump_and_model();
  const size_t dump_bytes = 4 + (size_t)etf_load32(pair.data);
  uint8_t *model = pair.data + dump_bytes;
  etf_program program = {0};
  CHECK_OK(etf_program_parse(&program, model, pair.size_bytes - dump_bytes, &(etf_error){""}));
  for (size_t i = 0; i < program.instructions.count; i++) {
    const etf_fb_table call = etf_fb_table_at(&program.fb, program.instructions.items[i].table_at);
    const etf_fb_vector arguments = etf_fb_vector_of(&program.fb, call, CALL_ARGUMENTS, 4);
    CHECK(arguments.count);
    etf_store32(model + arguments.at - 4, 0);
  }
  etf_program_close(&program);
  CHECK(exercise_pair(pair.data, pair.size_bytes));
  free(pair.data);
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

TEST(xnnpacks_graph_and_the_layers_survive_mutation_and_lack_of_memory) {
  etf_input seed;
  CHECK_OK(etf_input_read(&seed, LAYERS_SEED, &(etf_error){""}));
  const etf_text all = etf_input_bytes(&seed), dump = {all.data, 4 + (size_t)etf_load32(seed.data)};
  fail_each_allocation(dump, etf_text_from(all, dump.size_bytes), "conv2");
  const int accepted = mutate(seed.data, seed.size_bytes, seed.size_bytes, 1500, exercise_pair);
  CHECK(accepted > 100 && accepted < 1500);
  etf_input_close(&seed);
}

TEST(the_patchers_seeds_are_accepted_and_their_mutants_are_patched_safely) {
  etf_input seed;
  CHECK_OK(etf_input_read(&seed, LAYERS_SEED, &(etf_error){""}));
  const uint8_t *blob = (const uint8_t *)memmem(seed.data, seed.size_bytes, "XH00", 4) - 4;
  const size_t size_bytes = etf_load32(blob + 18);
  const int accepted = mutate(blob, size_bytes, size_bytes, 3000, exercise_blob);
  CHECK(accepted > 300 && accepted < 2700);
  accept_and_save("blob", (collected){memcpy(malloc(size_bytes), blob, size_bytes), size_bytes},
                  exercise_blob);
  etf_input_close(&seed);
}
