// The program knows nothing of our options, so they come from the environment, and whatever goes
// wrong with them costs it neither its run nor its dump.
#include "stand_in/session.hpp"

#include "host/draining.h"
#include "os/system.h"
#include "stand_in/notes.h"
#include "stand_in/spool.h"

#include <cerrno>
#include <climits>
#include <cstdio>
#include <memory>
#include <new>
#include <pthread.h>
#include <unistd.h>

namespace etfast::stand_in {

namespace {

// Taken when a tracer is made or destroyed, never while recording.
pthread_mutex_t registry_lock = PTHREAD_MUTEX_INITIALIZER;
Session *newest;
constexpr unsigned kMaxTracers = 1000;

etf_recording read_environment() {
  etf_recording recording = {};
  etf_error error;
  if (etf_recording_from_environment(&recording, &error) == ETF_OK)
    return recording;
  etf_note("error the ETFAST_ variables were ignored: %s", error.message);
  return {};
}

// Further tracers get "app-1.log", "app-2.log" and so on.
const char *numbered(const char *path, unsigned number, char (&storage)[PATH_MAX]) {
  if (!path || !number)
    return path;
  const char *slash = std::strrchr(path, '/'), *name = slash ? slash + 1 : path,
             *dot = std::strrchr(name, '.');
  const char *extension = dot && dot != name ? dot : name + std::strlen(name);
  std::snprintf(storage, sizeof storage, "%.*s-%u%s", static_cast<int>(extension - path), path,
                number, extension);
  return storage;
}

uint64_t this_thread() {
  static thread_local const uint64_t id = etf_system_thread();
  return id;
}

void *place_for_idle_session() {
  alignas(Session) static uint8_t place[sizeof(Session)];
  return place;
}

} // namespace

Session *Session::make(const Options &options, void *place) {
  return new (place) Session(options);
}

Session *Session::open(::executorch::runtime::Span<uint8_t> buffer) {
  etf_recording recording = read_environment();
  Options options = to_options(recording);
  if (buffer.data() && options.log_path) {
    etf_note("error a tracer with a static buffer keeps its log there, and not in %s",
             options.log_path);
    options.log_path = recording.log_path = nullptr;
  }
  void *place = buffer.data();
  size_t space = buffer.size();
  const bool in_buffer = place && space >= 2 * sizeof(Session) &&
                         std::align(alignof(Session), sizeof(Session), place, space);
  options.buffer = in_buffer ? decltype(buffer)(static_cast<uint8_t *>(place) + sizeof(Session),
                                                space - sizeof(Session))
                             : buffer;
  if (!in_buffer && !(place = std::malloc(sizeof(Session)))) {
    static uint8_t no_room;
    static Session *const idle = make({{&no_room, size_t{0}}}, place_for_idle_session());
    return idle;
  }

  Session *session = make(options, place);
  char log_path[PATH_MAX], drain_path[PATH_MAX];
  for (unsigned number = 1; session->status() == ETF_ERROR_EXISTS && number < kMaxTracers;
       number++) {
    options.log_path = numbered(recording.log_path, number, log_path);
    options.drain_path = numbered(recording.drain_path, number, drain_path);
    session->~Session();
    session = make(options, place);
    if (session->status() == ETF_OK)
      etf_note("note a further tracer records to %s",
               options.log_path ? options.log_path : options.drain_path);
  }
  if (session->status() != ETF_OK && (options.log_path || options.drain_path)) {
    etf_error error;
    etf_recording_explain(&recording, session->status(), &error);
    etf_note("error %s; it was recorded in memory instead", error.message);
    options.log_path = options.drain_path = nullptr;
    session->~Session();
    session = make(options, place);
  }
  const et_tick_ratio_t ns_per_tick = ::executorch::runtime::pal_ticks_to_ns_multiplier();
  etf_recording_apply(&recording, &session->recorder,
                      1e9 * static_cast<double>(ns_per_tick.denominator) /
                          static_cast<double>(ns_per_tick.numerator ? ns_per_tick.numerator : 1));
  session->in_buffer_ = in_buffer;
  session->process_ = getpid();
  etf_note("created");

  // A caller's buffer may be gone, or hold another tracer, by the time that the process exits.
  if (session->is_static())
    return session;
  static const int registered = std::atexit(finish_all);
  (void)registered;
  pthread_mutex_lock(&registry_lock);
  if ((session->next_ = newest))
    newest->previous_ = session;
  newest = session;
  pthread_mutex_unlock(&registry_lock);
  return session;
}

void Session::close(Session *session) {
  if (session == place_for_idle_session())
    return;
  if (!session->is_static()) {
    pthread_mutex_lock(&registry_lock);
    (session->previous_ ? session->previous_->next_ : newest) = session->next_;
    if (session->next_)
      session->next_->previous_ = session->previous_;
    pthread_mutex_unlock(&registry_lock);
  }
  session->save();
  // A forked child must leave its parent's files alone.
  if (session->process_ != getpid())
    return;
  const bool in_buffer = session->in_buffer_;
  session->~Session();
  if (!in_buffer)
    std::free(session);
}

// For tracers that the program never destroys. One whose thread may still be running a model is
// left alone.
void Session::finish_all() {
  pthread_mutex_lock(&registry_lock);
  for (Session *session = newest; session; session = session->next_) {
    if (!session->has_news_ || session->process_ != getpid())
      continue;
    if (!session->owner_is_idle()) {
      etf_note("error a tracer's thread was still alive at exit, so its last runs were not saved; "
               "destroy the tracer first, or use --log");
      continue;
    }
    session->save();
    if (session->recorder.host.drain)
      etf_draining_finish(&session->recorder);
  }
  pthread_mutex_unlock(&registry_lock);
}

// Whether the thread that last began a block is this one, or has ended.
bool Session::owner_is_idle() const {
  return thread_ == this_thread() || etf_system_thread_has_ended(thread_);
}

void Session::save() {
  const char *path = std::getenv(ETF_OUTPUT_VARIABLE);
  if (path && *path && has_news_ && process_ == getpid())
    etf_spool_append(&recorder, path);
  has_news_ = false;
}

void Session::begin_block(::executorch::runtime::EventTracer &tracer, const char *name) {
  if (dumped())
    save();
  if (!noted_)
    etf_note("recorded");
  has_news_ = noted_ = true;
  thread_ = this_thread();
  create_block(tracer, name);
}

detail::ETDumpResult Session::save_and_dump() {
  if (is_static())
    save();
  return take_dump();
}

void Session::save_and_reset() {
  save();
  reset();
}

} // namespace etfast::stand_in
