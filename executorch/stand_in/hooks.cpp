// The runtime's functions that the stand-in listens to. A Method, a Program and a data loader may
// have any size, so they are only handed on.
#include "stand_in/hooks.h"

#include "options/usage.h"
#include "os/system.h"
#include "stand_in/added_tracers.hpp"
#include "stand_in/facts.h"
#include "stand_in/running.hpp"
#include "stand_in/session.hpp"

#include <etfast/executorch_method.hpp>

#include <executorch/extension/data_loader/file_data_loader.h>
#include <executorch/extension/data_loader/mmap_data_loader.h>

#include <atomic>
#include <cstring>
#include <dlfcn.h>
#include <utility>

namespace etfast::stand_in {

namespace {

using ::executorch::extension::FileDataLoader;
using ::executorch::extension::MmapDataLoader;
using ::executorch::runtime::Error;
using ::executorch::runtime::EValue;
using ::executorch::runtime::EventTracer;
using ::executorch::runtime::Method;
using ::executorch::runtime::Program;

template <auto Hook> std::atomic<void *> original_of;

template <auto Hook> auto original() {
  return reinterpret_cast<decltype(Hook)>(original_of<Hook>.load());
}

std::atomic<EventTracer *(*)(Method *)> tracer_of;
std::atomic<size_t> pool_threads;

// To ask what a run has used takes four system calls. Only a run of a millisecond is long enough
// not to feel them, or to lose its core often; so after a shorter one, many go unasked.
template <typename Execute> Error execute_counting(etf_recorder &recorder, Execute run) {
  constexpr uint64_t kLeastNs = 1000000;
  constexpr uint32_t kUnaskedRuns = 255;
  static thread_local uint32_t unasked;
  if (unasked) {
    unasked--;
    return run();
  }
  const etf_usage before = etf_usage_so_far(RUSAGE_THREAD);
  const uint64_t start_ns = etf_monotonic_ns();
  const Error error = run();
  if (etf_monotonic_ns() - start_ns < kLeastNs)
    unasked = kUnaskedRuns;
  else if (error == Error::Ok)
    etf_store_usage(&recorder, &before);
  return error;
}

Error execute(Method *method) {
  EventTracer *tracer = tracer_of.load()(method);
  struct Scope {
    Running outer;
    ~Scope() { running = outer; }
  } const scope{std::exchange(running, {method, tracer})};
  etf_facts_threads_used(pool_threads);
  const auto plainly = [method] { return original<execute>()(method); };
  Session *session = session_of(tracer);
  if (!session || detail::needs_tracer(*method))
    return plainly();
  return execute_counting(session->recorder, [&] {
    return detail::execute_detaching(*tracer, session->recorder, session->recorder.host, *method,
                                     plainly);
  });
}

// Dimensions of one element may stand anywhere.
bool have_same_layout(const ::executorch::aten::Tensor &given,
                      const ::executorch::aten::Tensor &planned) {
  if (given.dim() != planned.dim() || !given.strides().data() || !planned.dim_order().data() ||
      !given.numel())
    return true;
  int64_t stride = 1;
  for (auto i = static_cast<size_t>(given.dim()); i--;) {
    const size_t dim = planned.dim_order()[i];
    if (given.sizes()[dim] > 1 && given.strides()[dim] != stride)
      return false;
    stride *= given.sizes()[dim];
  }
  return true;
}

// The runtime takes an input's bytes as they lie, whatever its strides say.
void check_layout(const Method &method, const EValue &given, size_t index) {
  const EValue &planned = detail::input_of(method, index);
  if (given.isTensor() && planned.isTensor() &&
      !have_same_layout(given.toTensor(), planned.toTensor()))
    etf_facts_wrong_layout(method.method_meta().name(), index);
}

Error set_input(Method *method, const EValue &value, size_t index) {
  const Error error = original<set_input>()(method, value, index);
  if (error == Error::Ok)
    check_layout(*method, value, index);
  return error;
}

Error set_inputs(Method *method, const ::executorch::aten::ArrayRef<EValue> &values) {
  const Error error = original<set_inputs>()(method, values);
  for (size_t i = 0; error == Error::Ok && i < values.size(); i++)
    check_layout(*method, values[i], i);
  return error;
}

// Releases add arguments after the tracer.
template <typename Signature> struct LoadMethod;

template <typename Loaded, typename Memory, typename... Rest>
struct LoadMethod<Loaded (Program::*)(const char *, Memory, EventTracer *, Rest...) const> {
  static Loaded call(const Program *program, const char *name, Memory memory, EventTracer *tracer,
                     Rest... rest) {
    const MethodLoad load(*program, name, tracer);
    return original<call>()(program, name, memory, load.tracer(), std::forward<Rest>(rest)...);
  }
};

EventTracer *get_event_tracer(Method *method) {
  EventTracer *tracer = tracer_of.load()(method);
  return is_added(tracer) ? nullptr : tracer;
}

// A Method that was moved from has no tracer. One has no virtual base, so both forms are the same.
void destroy(Method *method) {
  EventTracer *tracer = tracer_of.load()(method);
  original<destroy>()(method);
  method_has_ended(tracer);
}

template <typename Signature> struct OpenFile;

template <typename Loader, typename... Rest> struct OpenFile<Loader (*)(const char *, Rest...)> {
  static Loader call(const char *path, Rest... rest) {
    etf_facts_file_opened(path);
    return original<call>()(path, std::forward<Rest>(rest)...);
  }
};

// A Program's first word is the address of its FlatBuffer. The class has no accessor for that, and
// its other members change from one release to the next.
void note_model(const Program &program) {
  if (!program.num_methods())
    return;
  const auto name = program.get_method_name(0);
  if (name.ok())
    etf_models_program_loaded(detail::word_at<const uint8_t *>(&program, 0), *name);
}

template <typename Signature> struct LoadProgram;

template <typename Loaded, typename... Arguments> struct LoadProgram<Loaded (*)(Arguments...)> {
  static Loaded call(Arguments... arguments) {
    etf_facts_program_loaded();
    Loaded loaded = original<call>()(std::forward<Arguments>(arguments)...);
    if (loaded.ok())
      note_model(*loaded);
    return loaded;
  }
};

// To ask for the pool would start one in a program that has none. The wheel lacks its header, so
// its functions go by their whole symbols.
void note_pool(void *pool) {
  void *library = dlopen("libexecutorch_threadpool.so", RTLD_LAZY | RTLD_NOLOAD);
  void *count =
      library
          ? dlsym(library, "_ZNK10executorch9extension10threadpool10ThreadPool16get_thread_countEv")
          : nullptr;
  pool_threads = count ? reinterpret_cast<size_t (*)(void *)>(count)(pool) : 0;
  if (running.method)
    etf_facts_threads_used(pool_threads);
}

void make_pool(void *pool, size_t threads) {
  original<make_pool>()(pool, threads);
  note_pool(pool);
}

bool resize_pool(void *pool, uint32_t threads) {
  const bool is_done = original<resize_pool>()(pool, threads);
  note_pool(pool);
  return is_done;
}

struct Hook {
  const char *name; // Within the symbol.
  void *function;
  std::atomic<void *> *original;
};

template <auto Function> Hook hook(const char *name) {
  return {name, reinterpret_cast<void *>(Function), &original_of<Function>};
}

void *find_hook(const char *symbol, void *original) {
  const Hook hooks[] = {
      hook<execute>("6Method7executeE"),
      hook<LoadMethod<decltype(&Program::load_method)>::call>("7Program11load_methodE"),
      hook<set_input>("6Method9set_inputE"),
      hook<set_inputs>("6Method10set_inputsE"),
      hook<get_event_tracer>("6Method16get_event_tracerE"),
      hook<destroy>("6MethodD"),
      hook<LoadProgram<decltype(&Program::load)>::call>("7Program4loadE"),
      hook<OpenFile<decltype(&FileDataLoader::from)>::call>("14FileDataLoader4fromE"),
      hook<OpenFile<decltype(&MmapDataLoader::from)>::call>("14MmapDataLoader4fromE"),
      hook<make_pool>("10ThreadPoolC1Em"),
      hook<resize_pool>("24_unsafe_reset_threadpoolEj")};
  for (const Hook &one : hooks)
    if (std::strstr(symbol, one.name)) {
      *one.original = original;
      return one.function;
    }
  return nullptr;
}

} // namespace

} // namespace etfast::stand_in

etf_owns_tracer *etf_stand_in_attach(void *runtime, const char *version, etf_wanted_label *label) {
  using namespace etfast::stand_in;
  wanted_label = label;
  tracer_of = reinterpret_cast<decltype(tracer_of.load())>(
      dlsym(runtime, "_ZN10executorch7runtime6Method16get_event_tracerEv"));
  etf_facts_start(version);
  return owns_tracer;
}

void *etf_stand_in_find_hook(const char *symbol, void *original) {
  return etfast::stand_in::find_hook(symbol, original);
}
