// etfast-run: profiles a model on the ExecuTorch that this was built against.
#include "cli/run_options.h"
#include "layout/layout.h"
#include "recording.hpp"
#include "runner/model.hpp"

#include <etfast/executorch.hpp>

#include <executorch/devtools/etdump/etdump_flatcc.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <dlfcn.h>
#include <unistd.h>

namespace {

using etfast::runner::Model;
using executorch::etdump::ETDumpGen;
using executorch::etdump::ETDumpResult;

enum class Tracer : uint8_t { kEtfast, kEtdumpgen, kNone };

struct Job {
  etfast::runner::ModelFiles files;
  etf_recording recording = {};
  uint64_t runs = 0, warmup = 0;
  const char *tensors_path = nullptr;
};

volatile std::sig_atomic_t interrupted;

// Ctrl-C ends the runs, and what was recorded is kept. A second one ends the program.
void stop_early(int signal_number) {
  interrupted = 1;
  std::signal(signal_number, SIG_DFL);
}

template <typename Step> void repeat(uint64_t count, const char *what, Step step) {
  using Clock = std::chrono::steady_clock;
  const bool on_terminal = isatty(STDERR_FILENO);
  auto next_update = Clock::now();
  for (uint64_t i = 0; i < count && !interrupted; i++) {
    if (on_terminal && Clock::now() >= next_update) {
      std::fprintf(stderr, "\r\033[K%s %llu of %llu", what, static_cast<unsigned long long>(i) + 1,
                   static_cast<unsigned long long>(count));
      next_update = Clock::now() + std::chrono::milliseconds(200);
    }
    step();
  }
  if (on_terminal && count)
    std::fputs("\r\033[K", stderr);
}

// The file sink, for either tracer.
class TensorFile final : public executorch::etdump::DataSinkBase {
public:
  explicit TensorFile(const char *path) : path_(path) {
    if (path && etf_file_sink_open(&file, path) != ETF_OK)
      fail();
  }

  executorch::runtime::Result<size_t> write(const void *data, size_t size_bytes) override {
    uint64_t offset = 0;
    if (file.sink.write(&file.sink, data, size_bytes, &offset) != ETF_OK)
      fail();
    return static_cast<size_t>(offset);
  }

  size_t get_used_bytes() const override { return static_cast<size_t>(file.used_bytes); }

  template <typename Gen> void attach(Gen &tracer) {
    if (!path_)
      return;
    tracer.set_data_sink(this);
    tracer.set_event_tracer_debug_level(
        executorch::runtime::EventTracerDebugLogLevel::kIntermediateOutputs);
  }

  void close() {
    if (path_ && etf_file_sink_close(&file) != ETF_OK)
      fail();
  }

private:
  [[noreturn]] void fail() const { etf_die("cannot write %s: %s", path_, std::strerror(errno)); }

  etf_file_sink file = {};
  const char *path_;
};

ETDumpResult record_with_etfast(const Job &job) {
  // A bad model or input must not leave a file behind that blocks the next try.
  if (job.recording.log_path || job.recording.drain_path) {
    const Model trial(job.files, nullptr);
  }
  etfast::DeferredETDumpGen tracer(etfast::to_options(job.recording));
  etf_status status = tracer.status();
  if (status != ETF_OK ||
      (status = etf_recording_apply(&job.recording, tracer.recorder(), 1e9)) != ETF_OK) {
    etf_error error;
    etf_recording_explain(&job.recording, status, &error);
    etf_die("%s", error.message);
  }
  TensorFile tensors(job.tensors_path);
  Model model(job.files, &tracer);
  tracer.set_enabled(false);
  repeat(job.warmup, "warm-up", [&] { model.run(); });
  tracer.set_enabled(true);
  tensors.attach(tracer);
  repeat(job.runs, "run", [&] { model.run(); });
  tensors.close();
  if (job.recording.drain_path) {
    if ((status = etf_recorder_close(tracer.recorder())) != ETF_OK)
      etf_die("cannot drain to %s: %s", job.recording.drain_path,
              status == ETF_ERROR_IO ? std::strerror(errno) : etf_status_message(status));
    return {nullptr, 0};
  }
  const ETDumpResult dump = tracer.get_etdump_data();
  if (!dump.buf)
    etf_die("cannot write the dump: %s; use --drain, --keep-last or --profile-every",
            etf_status_message(tracer.status()));
  return dump;
}

ETDumpResult record_with_etdumpgen(const Job &job) {
  TensorFile tensors(job.tensors_path);
  ETDumpGen tracer;
  // ETDumpGen cannot be turned off, so another instance of the model warms the machine up.
  if (job.warmup) {
    Model untraced(job.files, nullptr);
    repeat(job.warmup, "warm-up", [&] { untraced.run(); });
  }
  Model model(job.files, &tracer);
  tensors.attach(tracer);
  repeat(job.runs, "run", [&] { model.run(); });
  tensors.close();
  return tracer.get_etdump_data();
}

void time_without_tracer(const Job &job) {
  Model model(job.files, nullptr);
  std::vector<double> latencies;
  repeat(job.warmup, "warm-up", [&] { model.run(); });
  repeat(job.runs, "run", [&] { latencies.push_back(model.run()); });
  if (!latencies.empty())
    etf_run_print_latency("latency", latencies.data(), latencies.size(), 0);
}

void compare_tracers(const Job &job) {
  constexpr size_t kCount = 3, kRunsPerDump = 64;
  const char *const names[kCount] = {"no tracer", "ETDumpGen", "etfast"};
  ETDumpGen stock;
  etfast::DeferredETDumpGen deferred;
  Model models[kCount] = {{job.files, nullptr}, {job.files, &stock}, {job.files, &deferred}};
  std::vector<double> latencies[kCount];
  uint64_t round = 0;
  repeat(job.warmup + job.runs, "round", [&] {
    for (size_t k = 0; k < kCount; k++) {
      const size_t turn = (round + k) % kCount;
      const double latency = models[turn].run();
      if (round >= job.warmup)
        latencies[turn].push_back(latency);
    }
    if (++round % kRunsPerDump == 0) {
      stock.reset();
      deferred.reset();
    }
  });
  double baseline = 0;
  for (size_t k = 0; k < kCount && !latencies[k].empty(); k++) {
    const double median =
        etf_run_print_latency(names[k], latencies[k].data(), latencies[k].size(), baseline);
    baseline = k ? baseline : median;
  }
  std::puts("");
  std::fflush(stdout);
}

// Another release's classes have other layouts, and using them would corrupt memory.
void check_executorch() {
  Dl_info library;
  if (dladdr(executorch::runtime::get_pal_impl(), &library) &&
      etf_layout_of(library.dli_fname) == ETF_LAYOUT_DIFFERENT)
    etf_die("%s is not the ExecuTorch that etfast was built for; pip install "
            "executorch==" ETF_EXECUTORCH_VERSION,
            library.dli_fname);
}

Job read_job(const etf_arguments *arguments, Tracer tracer) {
  Job job;
  job.files.path = arguments->operands[0];
  for (size_t i = 0; i < arguments->given_count; i++) {
    const std::string flag = arguments->given[i].flag;
    if (flag == "--input" || flag == "--data")
      (flag == "--input" ? job.files.inputs : job.files.data)
          .emplace_back(arguments->given[i].value);
    else if (flag == "--method")
      job.files.method = arguments->given[i].value;
    else if (tracer == Tracer::kNone && (flag == "--output" || flag == "--tensors"))
      etf_die("--tracer none records nothing, so it cannot go with %s", flag.c_str());
  }
  for (const etf_option *option = etf_recording_options; tracer != Tracer::kEtfast && option->flag;
       option++) {
    const char *value = etf_argument(arguments, option->flag);
    const bool is_etdumpgens_way =
        value && option == etf_recording_options && std::strcmp(value, "1") == 0;
    if (value && !is_etdumpgens_way)
      etf_die("%s needs --tracer etfast", option->flag);
  }
  etf_recording_arguments(arguments, &job.recording);
  job.tensors_path = etf_argument(arguments, "--tensors");
  // Who hunts a NaN, a crash or a spike needs the operators of that very run.
  if (!job.recording.profile_every)
    job.recording.profile_every =
        job.tensors_path || job.recording.log_path || job.recording.slower_than_ns ? 1 : 2;
  job.runs = etf_count_argument(arguments, "--runs", job.tensors_path ? 1 : 50);
  job.warmup = etf_count_argument(arguments, "--warmup", 3);
  if (!job.runs)
    etf_die("--runs takes a whole number from 1 up");
  if (job.recording.skip_runs >= job.runs)
    etf_die("--skip leaves none of the runs; raise --runs");
  if (job.tensors_path && !etf_argument(arguments, "--output") && !job.recording.log_path &&
      !job.recording.drain_path)
    etf_warn("the tensors can be read only with their dump; save it with -o FILE");
  if (job.recording.has_filter && !job.tensors_path)
    etf_die("the --capture options choose among tensors, so they need --tensors FILE");
  if (job.recording.drain_path && etf_argument(arguments, "--output"))
    etf_die("--drain writes its own dumps, so it cannot go with -o");
  return job;
}

int run(const etf_arguments *arguments) {
  const auto tracer =
      static_cast<Tracer>(etf_choice_argument(arguments, "--tracer", "etfast|etdumpgen|none"));
  const Job job = read_job(arguments, tracer);
  const char *output = etf_argument(arguments, "--output");
  check_executorch();
  etf_run_check_model(job.files.path.c_str(), job.files.method.c_str());
  etf_run_check_files(arguments);
  etfast::runner::prepare_runtime();
  std::signal(SIGINT, stop_early);
  if (etf_argument(arguments, "--compare"))
    compare_tracers(job);
  if (tracer == Tracer::kNone) {
    time_without_tracer(job);
    return ETF_EXIT_OK;
  }
  const ETDumpResult dump =
      tracer == Tracer::kEtfast ? record_with_etfast(job) : record_with_etdumpgen(job);
  if (output)
    etf_run_save(output, dump.buf, dump.size);
  if (!output || std::strcmp(output, "-") != 0)
    etf_run_report(job.files.path.c_str(), job.files.method.c_str(), dump.buf, dump.size,
                   job.recording.drain_path);
  std::free(dump.buf);
  return interrupted ? 128 + SIGINT : ETF_EXIT_OK;
}

} // namespace

int main(int count, char **words) try {
  etf_command command = etf_run_description;
  command.run = run;
  return etf_command_main(&command, count - 1, words + 1);
} catch (const std::exception &error) {
  etf_die("cannot run the model, which may be damaged or too large: %s", error.what());
}
