// many_tracers MODEL.pte HOW COUNT: programs that know only ETDumpGen, and use it in hard ways.
//   at-once, in-turn   COUNT Modules with a run each
//   fork               10 runs, then COUNT in each of two children and in the parent
//   dumps, static      COUNT runs, and a dump after each fifth; the second in a static buffer
//   _exit, exec, abort COUNT runs, and then that
//   orphan             COUNT runs in a child, which then stays until its input ends
//   spans              COUNT blocks of a million spans, with no model
//   workers            COUNT runs in each of three children, and no tracer in the parent
//   ring               COUNT runs, and then the dump of a static buffer on standard output
// Those in `upsets` make 5 runs, upset the process, and make COUNT more.
#include <executorch/devtools/etdump/etdump_flatcc.h>
#include <executorch/extension/module/module.h>
#include <executorch/extension/tensor/tensor.h>
#include <executorch/runtime/platform/runtime.h>

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <list>
#include <map>
#include <string_view>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace {

using executorch::etdump::ETDumpGen;
using executorch::extension::Module;

const char *model_path;

struct Traced {
  explicit Traced(executorch::runtime::Span<uint8_t> buffer = {nullptr, size_t{0}})
      : module(model_path, Module::LoadMode::File, std::make_unique<ETDumpGen>(buffer)) {}

  void run(long count) {
    static const auto tokens =
        executorch::extension::zeros({4}, executorch::aten::ScalarType::Long);
    while (count--)
      if (!module.forward(tokens).ok())
        std::exit(1);
  }

  Module module;
};

int run_and_fork(long count) {
  Traced traced;
  traced.run(10);
  bool is_child = false;
  for (int i = 0; i < 2 && !is_child; i++)
    is_child = fork() == 0;
  traced.run(count);
  int status = 0, failures = 0;
  while (!is_child && wait(&status) > 0)
    failures += status != 0;
  return failures;
}

int run_and_dump(long count, bool is_static) {
  static uint8_t buffer[1 << 20];
  Traced traced({is_static ? buffer : nullptr, is_static ? sizeof buffer : 0});
  for (long run = 1; run <= count; run++) {
    traced.run(1);
    if (run % 5)
      continue;
    auto *tracer = dynamic_cast<ETDumpGen *>(traced.module.event_tracer());
    const size_t blocks = tracer->get_num_blocks();
    const auto dump = tracer->get_etdump_data();
    const bool is_in_buffer = dump.buf >= buffer && dump.buf < buffer + sizeof buffer;
    if (!dump.buf || blocks != (run == 5 ? 6 : 5) || is_in_buffer != is_static)
      return 1;
    if (!is_static)
      std::free(dump.buf);
  }
  _exit(0);
}

int leave_an_orphan(long count) {
  int done[2];
  char byte = 0;
  if (pipe(done) != 0)
    return 1;
  if (fork() != 0)
    return read(done[0], &byte, 1) != 1;
  Traced traced;
  traced.run(count);
  close(STDOUT_FILENO);
  close(STDERR_FILENO);
  return write(done[1], &byte, 1) != 1 || read(STDIN_FILENO, &byte, 1) != 0;
}

void record_spans(long count) {
  executorch::runtime::runtime_init();
  ETDumpGen tracer;
  while (count--) {
    tracer.create_event_block("Execute");
    const auto run = tracer.start_profiling("Method::execute");
    for (uint32_t i = 1; i < 1000000; i++)
      tracer.end_profiling(tracer.start_profiling("op", 0, i));
    tracer.end_profiling(run);
  }
}

void dump_ring(long count) {
  static uint8_t buffer[1 << 20];
  Traced traced({buffer, sizeof buffer});
  traced.run(count);
  const auto dump = dynamic_cast<ETDumpGen *>(traced.module.event_tracer())->get_etdump_data();
  std::fwrite(dump.buf, 1, dump.size, stdout);
}

void require(bool worked) {
  if (!worked)
    std::exit(1);
}

void in_child(const std::function<void()> &work) {
  if (fork() == 0) {
    work();
    std::exit(0);
  }
  int status = 0;
  require(wait(&status) > 0 && status == 0);
}

// Gives `work` a process with that limit at 0.
void starved(decltype(RLIMIT_NOFILE) resource, const std::function<void()> &work) {
  rlimit before = {};
  getrlimit(resource, &before);
  const rlimit none = {0, before.rlim_max};
  require(setrlimit(resource, &none) == 0);
  work();
  setrlimit(resource, &before);
}

// False if `how` is none of them.
bool upset(std::string_view how, long count) {
  const std::map<std::string_view, std::function<void(Traced &)>> upsets = {
      {"clearenv", [=](Traced &first) { in_child([&] { clearenv(), first.run(count); }); }},
      {"chdir", [=](Traced &) { require(chdir("sub") == 0), Traced().run(count); }},
      {"briefly-no-descriptor",
       [=](Traced &) {
         std::list<Traced> second;
         starved(RLIMIT_NOFILE, [&] { second.emplace_back(); });
         second.back().run(count);
       }},
      {"no-descriptor",
       [=](Traced &first) {
         in_child([&] { starved(RLIMIT_NOFILE, [&] { first.run(count); }); });
       }},
      {"failed-run",
       [=](Traced &first) {
         first.run(count);
         const auto unknown_tokens =
             executorch::extension::full({4}, 1 << 30, executorch::aten::ScalarType::Long);
         std::exit(first.module.forward(unknown_tokens).ok() ? 1 : 0);
       }},
      {"daemon", [=](Traced &first) {
         if (fork() != 0)
           _exit(0);
         close(STDOUT_FILENO);
         close(STDERR_FILENO);
         char byte = 0;
         require(read(STDIN_FILENO, &byte, 1) == 0);
         first.run(count);
       }}};
  const auto found = upsets.find(how);
  if (found == upsets.end())
    return false;
  Traced first;
  first.run(5);
  found->second(first);
  return true;
}

} // namespace

int main(int word_count, char **words) {
  if (word_count != 4)
    return 2;
  model_path = words[1];
  const std::string_view how = words[2];
  const long count = std::strtol(words[3], nullptr, 10);
  if (how == "fork")
    return run_and_fork(count);
  if (how == "dumps" || how == "static")
    return run_and_dump(count, how == "static");
  if (how == "orphan")
    return leave_an_orphan(count);
  if (how == "spans" || how == "ring") {
    (how == "spans" ? record_spans : dump_ring)(count);
    return 0;
  }
  if (how == "workers") {
    for (int i = 0; i < 3; i++)
      in_child([=] { Traced().run(count); });
    return 0;
  }
  if (upset(how, count))
    return 0;
  std::list<Traced> modules;
  if (how == "at-once" || how == "in-turn") {
    for (long i = 0; i < count; i++) {
      if (how == "in-turn")
        modules.clear();
      modules.emplace_back().run(1);
    }
    return 0;
  }
  modules.emplace_back().run(count);
  if (how == "exec")
    execlp("true", "true", nullptr);
  if (how == "abort")
    std::abort();
  _exit(0);
}
