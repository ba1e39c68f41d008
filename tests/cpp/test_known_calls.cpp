// The adapter at ETF_PROFILE_KERNELS: it reads no clock for a call that it knows, and guesses none.
#include "../c/harness.h"
#include "support.hpp"

#include <string>

using namespace support;

namespace {

constexpr char kCallName[] = "OPERATOR_CALL";

// A method is a letter for each instruction: k has a kernel's span, and p is a prim op.
struct KernelTracer : etfast::DeferredETDumpGen {
  explicit KernelTracer(int loads) {
    set_profiling_level(ETF_PROFILE_KERNELS);
    while (loads--)
      create_event_block("Default");
  }

  void step_through(const std::string &method) {
    for (uint32_t i = 0; i < method.size(); i++) {
      set_chain_debug_handle(0, i);
      const auto call = start_profiling(kCallName);
      if (method[i] == 'k')
        end_profiling(start_profiling("native_call_add.out"));
      end_profiling(call);
      set_chain_debug_handle(-1, 0);
    }
  }

  void run(const std::string &method, const char *name = nullptr) {
    set_method(name);
    create_event_block("Execute");
    const auto whole = start_profiling("Method::execute");
    step_through(method);
    end_profiling(whole);
  }

  // In the same letters, with a full stop for the end of each run.
  std::string recorded() {
    const etf_trace *trace = dump_of(recorder());
    std::string letters;
    for (size_t block = 0; block < INFO(trace).block_count; block++)
      for (size_t i = 0; i < block_at(trace, block).event_count; i++) {
        const etf_event event = event_at(trace, block, i);
        if (event.chain < 0)
          letters += '.';
        else
          letters += text_is(event.name, "OPERATOR_CALL") ? 'p' : 'k';
      }
    return letters;
  }
};

} // namespace

TEST(a_known_call_reads_no_clock) {
  use_pal_clock([] { return ++fake_ticks; });
  KernelTracer tracer(2);
  const auto readings = [&](const char *method, const char *name) {
    const uint64_t before = fake_ticks;
    tracer.run(method, name);
    return fake_ticks - before - 2;
  };
  CHECK_EQ(readings("kpk", "first"), 10);
  CHECK_EQ(readings("pkkk", "second"), 14);
  CHECK_EQ(readings("kpk", "first"), 6);
  CHECK_EQ(readings("pkkk", "second"), 8);
  CHECK(tracer.recorded() == "kpk.pkkk.kpk.pkkk.");
}

TEST(each_instruction_has_one_span_whatever_is_loaded_named_and_sampled) {
  runtime::runtime_init();
  for (int trial = 0; trial < 300; trial++) {
    std::vector<std::string> methods(1 + random_below(trial % 10 ? 4 : 20));
    for (std::string &method : methods)
      for (uint32_t left = 1 + random_below(trial % 50 ? 8 : 5000); left--;)
        method += random_below(3) ? 'k' : 'p';
    // 0: none has a name; 1: each has its own; otherwise some share one.
    const uint32_t naming = random_below(4);
    KernelTracer tracer(0);
    std::string expected;
    for (size_t loaded = 0, action = 0; action < 30; action++) {
      if (!loaded || (loaded < methods.size() && random_below(2))) {
        tracer.create_event_block("Default");
        loaded++;
      }
      const uint32_t chosen = random_below(static_cast<uint32_t>(loaded));
      const std::string name = std::to_string(naming > 1 ? chosen % naming : chosen);
      const bool steps = !random_below(5);
      if (steps)
        tracer.step_through(methods[chosen]);
      else
        tracer.run(methods[chosen], naming ? name.c_str() : nullptr);
      expected += methods[chosen] + (steps ? "" : ".");
      if (!random_below(6)) {
        tracer.set_profiling_level(ETF_PROFILE_METHOD_ONLY);
        tracer.run("", naming ? name.c_str() : nullptr);
        tracer.set_profiling_level(ETF_PROFILE_KERNELS);
        tracer.run(methods[chosen], naming ? name.c_str() : nullptr);
        expected += "." + methods[chosen] + ".";
      }
    }
    CHECK(tracer.recorded() == expected);
    CHECK_OK(tracer.status());
  }
}

TEST(a_prim_op_that_a_wrong_method_name_loses_is_counted) {
  runtime::runtime_init();
  KernelTracer tracer(2);
  tracer.run("kk", "first");
  tracer.run("kp", "second");
  tracer.run("pp", "first");
  tracer.run("pp", "second");
  CHECK(tracer.recorded() == "kk.kp.p.pp.");
  CHECK_EQ(tracer.losses().bad_calls, 1);
}

TEST(an_ordered_clock_takes_every_end_off_the_unfenced_path) {
  runtime::runtime_init();
  for (const etf_profiling_level level : {ETF_PROFILE_ALL, ETF_PROFILE_KERNELS}) {
    KernelTracer tracer(1);
    tracer.set_profiling_level(level);
    for (const bool is_ordered : {false, true, true, false}) {
      tracer.set_ordered_clock(is_ordered);
      tracer.run("kp");
      tracer.set_chain_debug_handle(0, 2);
      const auto entry = tracer.start_profiling("native_call_add.out");
      CHECK_EQ(etfast::detail::try_end_entry(tracer.recorder(), entry), !is_ordered);
      tracer.set_chain_debug_handle(-1, 0);
    }
    CHECK(tracer.recorded() ==
          (level == ETF_PROFILE_ALL ? "kpp.kkpp.kpp.kpp.k" : "kp.kkp.kp.kp.k"));
  }
}

TEST(a_known_prim_op_keeps_its_name_when_a_reset_renumbers_the_names) {
  runtime::runtime_init();
  KernelTracer tracer(1);
  for (const char *label : {"a", "a label that moves every later name"}) {
    tracer.reset();
    tracer.set_label(label);
    for (int run = 0; run < 3; run++)
      tracer.run("pk");
    CHECK(tracer.recorded() == "pk.pk.pk.");
  }
}

// The cache is emptied when the second run begins, and by then every call is left out.
TEST(a_known_call_is_told_by_its_address) {
  runtime::runtime_init();
  KernelTracer tracer(1);
  for (int run = 0; run < 3; run++)
    tracer.run("kk");
  CHECK(tracer.recorder()->call_text == kCallName);
  CHECK(tracer.recorded() == "kk.kk.kk.");
}
