// They lie in one array, so that an address tells them from the program's own without a lock.
#include "stand_in/added_tracers.hpp"

#include "stand_in/messages.h"
#include "stand_in/running.hpp"
#include "stand_in/setup.h"

#include <executorch/devtools/etdump/etdump_flatcc.h>

#include <atomic>
#include <cstdlib>
#include <cstring>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations" // num_instructions is experimental.

namespace etfast::stand_in {

namespace {

using ::executorch::etdump::ETDumpGen;
using ::executorch::runtime::EventTracer;
using ::executorch::runtime::Program;

// A load that fails destroys its Method, and then still ends its span on the tracer.
enum class State : uint8_t { Free, Loading, LoadFailed, InUse };

struct Place {
  alignas(ETDumpGen) unsigned char bytes[sizeof(ETDumpGen)];
  std::atomic<State> state;
};

constexpr size_t kMaxTracers = 4096;
Place places[kMaxTracers];

// Read as the library loads: other threads may change the environment later.
const bool adds_tracers = std::getenv(ETF_ADD_TRACERS_VARIABLE);

Place *place_of(const EventTracer *tracer) {
  const uintptr_t offset =
      reinterpret_cast<uintptr_t>(tracer) - reinterpret_cast<uintptr_t>(places);
  return offset < sizeof places ? &places[offset / sizeof(Place)] : nullptr;
}

// A constant method, such as get_eos_ids, has nothing to time. To ask for the details of a method
// that is missing would add an error to the program's log.
bool has_instructions(const Program &program, const char *name) {
  for (size_t i = 0; name && i < program.num_methods(); i++) {
    const auto known = program.get_method_name(i);
    if (known.ok() && std::strcmp(*known, name) == 0) {
      const auto meta = program.method_meta(name);
      return meta.ok() && meta->num_instructions() > 0;
    }
  }
  return false;
}

EventTracer *make_tracer(Place &place) {
  is_adding_tracer = true;
  EventTracer *tracer = new (place.bytes) ETDumpGen();
  is_adding_tracer = false;
  return tracer;
}

EventTracer *add_tracer() {
  for (Place &place : places)
    if (State free = State::Free; place.state.compare_exchange_strong(free, State::Loading))
      return make_tracer(place);
  etf_count_unsaved_tracer();
  etf_note("error a method got no tracer, since %zu others have one", kMaxTracers);
  return nullptr;
}

void remove_tracer(Place &place, EventTracer *tracer) {
  tracer->~EventTracer();
  place.state = State::Free;
}

} // namespace

MethodLoad::MethodLoad(const Program &program, const char *name, EventTracer *given)
    : tracer_(!given && adds_tracers && has_instructions(program, name) ? add_tracer() : given) {}

MethodLoad::~MethodLoad() {
  Place *place = place_of(tracer_);
  if (place && place->state == State::LoadFailed)
    remove_tracer(*place, tracer_);
  else if (place)
    place->state = State::InUse;
}

bool is_added(const EventTracer *tracer) {
  return place_of(tracer);
}

void method_has_ended(EventTracer *tracer) {
  Place *place = place_of(tracer);
  if (place && place->state == State::InUse)
    remove_tracer(*place, tracer);
  else if (place)
    place->state = State::LoadFailed;
}

} // namespace etfast::stand_in
