// The adapter under the real runtime.
#include "../c/harness.h"
#include "support.hpp"

#include <etfast/executorch_allocator.hpp>
#include <etfast/executorch_method.hpp>

#include <executorch/extension/memory_allocator/malloc_memory_allocator.h>
#include <executorch/extension/module/module.h>

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <thread>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations" // Module::method

using namespace support;
using etfast::DeferredETDumpGen;
using executorch::extension::Module;

namespace {

// The usual way: the tracer is made first, and the Module owns it.
struct TracedModel {
  explicit TracedModel(
      std::unique_ptr<DeferredETDumpGen> owned = std::make_unique<DeferredETDumpGen>(),
      std::unique_ptr<runtime::MemoryAllocator> allocator = nullptr)
      : tracer(*owned),
        module(DEMO_MODEL, Module::LoadMode::File, std::move(owned), std::move(allocator)) {
    std::fill(tokens.bytes.begin(), tokens.bytes.end(), 0);
  }

  void run() { CHECK(module.forward(tokens.tensor()).ok()); }

  DeferredETDumpGen &tracer;
  Module module;
  OwnedTensor tokens{ScalarType::Long, {4}};
};

// Two system calls get one verdict, and all others get the other.
void filter_system_calls(uint32_t first, uint32_t second, uint32_t of_those, uint32_t of_others) {
  sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                         BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, first, 2, 0),
                         BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, second, 1, 0),
                         BPF_STMT(BPF_RET | BPF_K, of_others), BPF_STMT(BPF_RET | BPF_K, of_those)};
  const sock_fprog program = {sizeof rules / sizeof *rules, rules};
  CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0);
}

long page_faults() {
  rusage usage;
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_minflt + usage.ru_majflt;
}

} // namespace

TEST(a_steady_run_makes_no_allocation_system_call_or_page_fault) {
  runtime::runtime_init();
  DeferredETDumpGen tracer;
  const auto spans = [&] {
    for (uint32_t i = 0; i < 30000; i++)
      tracer.end_profiling(
          tracer.start_profiling(i % 2 ? "OPERATOR_CALL" : "native_call_add.out", 0, i));
    tracer.log_profiling_delegate("gemm #1", -1, 1, 2);
  };
  for (int run = 0; run < 20; run++) {
    tracer.create_event_block("Execute");
    // Before counting, since the first call of prctl may fault its own code in.
    if (run == 19)
      filter_system_calls(SYS_getrusage, SYS_exit_group, SECCOMP_RET_ALLOW,
                          SECCOMP_RET_KILL_PROCESS);
    const long faults = page_faults();
    const size_t heap_bytes = mallinfo2().uordblks;
    spans();
    CHECK(run < 2 || (page_faults() == faults && mallinfo2().uordblks == heap_bytes));
  }
  _exit(0);
}

TEST(a_host_that_may_not_clone_survives_a_log_that_grows_fast) {
  TracedModel model;
  model.run();
  filter_system_calls(SYS_clone, SYS_clone3, SECCOMP_RET_KILL_PROCESS, SECCOMP_RET_ALLOW);
  for (int run = 0; run < 300; run++) {
    model.tracer.create_event_block("Execute");
    for (uint32_t i = 0; i < 2000; i++)
      model.tracer.end_profiling(model.tracer.start_profiling("OPERATOR_CALL", 0, i));
  }
  CHECK_EQ(model.tracer.get_num_blocks(), 302);
  _exit(0);
}

TEST(sampling_lowers_the_level_for_a_run_and_leaves_the_users_alone) {
  TracedModel model;
  model.tracer.set_profile_every(3);
  model.tracer.set_label("decode");
  for (int run = 0; run < 6; run++)
    model.run();
  CHECK(model.tracer.event_tracer_profiling_level() ==
        runtime::EventTracerProfilingLevel::kProfileAllEvents);
  model.tracer.set_event_tracer_profiling_level(
      runtime::EventTracerProfilingLevel::kProfileMethodOnly);
  for (int run = 0; run < 6; run++)
    model.run();
  const etf_trace *trace = dump_of(model.tracer.recorder());
  CHECK(text_is(block_at(trace, 0).name, "Default") && text_is(block_at(trace, 1).name, "decode"));
  for (size_t run = 0; run < 12; run++)
    CHECK_EQ(block_at(trace, run + 1).event_count > 1, run == 0 || run == 5);
}

TEST(execute_gives_each_run_one_block_and_a_failed_run_no_latency) {
  TracedModel model;
  model.tracer.set_profile_every(2);
  runtime::Method &method = *model.module.method("forward").get();
  for (int run = 0; run < 4; run++) {
    // The third run, which gets no detail, looks up a token that the model does not have.
    model.tokens.bytes[3] = run == 2 ? 64 : 0;
    CHECK(method.set_input(model.tokens.tensor(), 0) == runtime::Error::Ok);
    CHECK_EQ(etfast::execute(model.tracer, method) == runtime::Error::Ok, run != 2);
    CHECK(method.get_event_tracer() == &model.tracer);
  }
  const etf_trace *trace = dump_of(model.tracer.recorder());
  CHECK_EQ(INFO(trace).block_count, 5);
  CHECK(block_at(trace, 1).event_count > 100 && block_at(trace, 4).event_count > 100);
  CHECK(block_at(trace, 2).event_count == 1 && block_at(trace, 3).event_count == 0);
  CHECK(text_is(event_at(trace, 2, 0).name, "Method::execute"));
}

TEST(the_allocator_wrapper_logs_what_the_runtime_allocates) {
  executorch::extension::MallocMemoryAllocator heap;
  auto tracer = std::make_unique<DeferredETDumpGen>();
  auto allocator = std::make_unique<etfast::TracingAllocator>(heap, *tracer, "method");
  auto &wrapper = *allocator;
  TracedModel model(std::move(tracer), std::move(allocator));
  model.run();
  CHECK(wrapper.allocate(100) && wrapper.allocate(28));
  const etf_trace *trace = dump_of(model.tracer.recorder());
  const etf_block load = block_at(trace, 0), run = block_at(trace, 1);
  CHECK(load.allocator_count == 1 && load.event_count > 100 && run.allocator_count == 1);
  CHECK(event_at(trace, 1, run.event_count - 1).allocation_bytes == 28 &&
        event_at(trace, 1, run.event_count - 2).allocator_id == 1);
  CHECK_OK(model.tracer.status());
}

TEST(steps_join_the_open_block_and_a_ring_counts_the_blocks_that_you_open) {
  TracedModel model;
  model.tracer.set_keep_last(2);
  CHECK(model.module.load_forward() == runtime::Error::Ok);
  runtime::Method &method = *model.module.method("forward").get();
  for (int sequence = 0; sequence < 5; sequence++) {
    if (sequence)
      model.tracer.create_event_block("steps");
    CHECK(method.set_input(model.tokens.tensor(), 0) == runtime::Error::Ok);
    while (method.step() == runtime::Error::Ok) {
    }
    CHECK(method.reset_execution() == runtime::Error::Ok);
  }
  const etf_trace *trace = dump_of(model.tracer.recorder());
  CHECK(INFO(trace).block_count == 3 && INFO(trace).losses.evicted_runs == 2);
  CHECK_EQ(block_at(trace, 0).event_count, block_at(trace, 2).event_count + 2);
}

TEST(two_modules_on_two_threads_merge_on_one_time_base) {
  TracedModel models[2];
  const auto work = [](TracedModel *model, const char *name) {
    model->tracer.set_thread_name(name);
    for (int run = 0; run < 20; run++)
      model->run();
  };
  // The runtime's own lazy set-up is not ours to test.
  models[0].run();
  models[1].run();
  const uint64_t before = runtime::pal_current_ticks();
  std::thread first(work, &models[0], "first"), second(work, &models[1], "second");
  first.join();
  second.join();
  const uint64_t after = runtime::pal_current_ticks();
  etf_recorder *recorders[] = {models[0].tracer.recorder(), models[1].tracer.recorder()};
  collected dump = {};
  const etf_stream stream = collect_into(&dump);
  CHECK_OK(etf_write_merged(recorders, 2, &stream, nullptr));
  const etf_trace *trace = read_dump(dump.data, dump.size_bytes);
  CHECK_EQ(INFO(trace).event_count, 2 * (2 + 21 * block_at(trace, 1).event_count));
  for (const size_t last : {21, 43}) {
    CHECK(text_is(block_at(trace, last).thread_name, last == 21 ? "first" : "second"));
    CHECK(event_at(trace, last, 0).start_ticks > before &&
          event_at(trace, last, 0).end_ticks < after);
  }
  std::free(dump.data);
}
