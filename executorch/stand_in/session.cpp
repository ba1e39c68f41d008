// The program knows nothing of our options, so they come from the environment, and whatever goes
// wrong with them costs it neither its run nor its dump.
#include "stand_in/session.hpp"

#include "host/draining.h"
#include "os/system.h"
#include "record/run_tag.h"
#include "stand_in/facts.h"
#include "stand_in/messages.h"
#include "stand_in/running.hpp"
#include "stand_in/spool.h"

#include <etfast/executorch_method.hpp>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <memory>
#include <new>
#include <pthread.h>
#include <utility>

namespace etfast::stand_in {

namespace {

// Taken when a tracer is made or destroyed, never while recording.
pthread_mutex_t registry_lock = PTHREAD_MUTEX_INITIALIZER;
Session *newest;
unsigned forks; // Changes only in a child, before it has a second thread.
thread_local uint64_t known_thread;

const char *output_by_hand() {
  const char *path = std::getenv(ETF_OUTPUT_VARIABLE);
  return path && *path ? path : nullptr;
}

uint64_t this_thread() {
  return known_thread ? known_thread : known_thread = etf_system_thread();
}

void note_once(std::atomic<bool> &noted, const char *word) {
  if (!noted.load(std::memory_order_relaxed) && !noted.exchange(true))
    etf_note("%s", word);
}

void *place_for_idle_session() {
  alignas(Session) static uint8_t place[sizeof(Session)];
  return place;
}

} // namespace

void Session::apply(const etf_recording &recording) {
  label_ = nullptr;
  // A caller's buffer is left to its runs.
  if (setup_.has_files || !is_static())
    etf_facts_store(&recorder, &recording, &stored_facts_bytes_);
  const et_tick_ratio_t ns_per_tick = ::executorch::runtime::pal_ticks_to_ns_multiplier();
  etf_recording_apply(&recording, &recorder,
                      1e9 * static_cast<double>(ns_per_tick.denominator) /
                          static_cast<double>(ns_per_tick.numerator ? ns_per_tick.numerator : 1));
}

Session *Session::make_in_memory(const etf_recording &recording, Buffer buffer) {
  Options options = to_options(recording);
  void *place = buffer.data();
  size_t space = buffer.size();
  const bool in_buffer = place && space >= 2 * sizeof(Session) &&
                         std::align(alignof(Session), sizeof(Session), place, space);
  options.buffer =
      in_buffer ? Buffer(static_cast<uint8_t *>(place) + sizeof(Session), space - sizeof(Session))
                : buffer;
  if (!in_buffer && !(place = std::malloc(sizeof(Session))))
    return nullptr;
  auto *session = new (place) Session(options);
  session->in_buffer_ = in_buffer;
  session->apply(recording);
  return session;
}

// A static buffer then only takes the dump.
Session *Session::make_on_files(etf_setup setup, Buffer buffer) {
  void *place = std::malloc(sizeof(Session));
  if (!place)
    return nullptr;
  // A ring must not outgrow the room for its dump, which would lose the newest runs.
  uint64_t &limit_bytes = setup.options.memory_limit_bytes;
  const uint64_t fitting_bytes = std::max<uint64_t>(buffer.size() / 4, 4096);
  if (buffer.data() && setup.options.keep_last)
    limit_bytes = limit_bytes ? std::min(limit_bytes, fitting_bytes) : fitting_bytes;
  auto *session = new (place) Session(setup, buffer);
  session->open_files(false);
  return session;
}

void Session::open_files(bool is_last_try) {
  slot_ = etf_slot_open(&recorder, &setup_, is_last_try);
  tries_again_ = !slot_ && !is_last_try;
  noted_failure_ = false;
  counted_losses_ = {};
  start_anew(setup_.options.force_pal_clock, dump_room_);
  apply(setup_.options);
  if (setup_.is_added)
    etf_slot_resume_sampling(slot_, &recorder);
}

// Goes on with an empty log, and leaves the old one where it is.
void Session::reopen_files() {
  const uint32_t skip_runs = recorder.skip_runs, run_index = recorder.run_index;
  const uint32_t largest_run_bytes = recorder.host.largest_run_bytes;
  const etf_detail_sampler sampler = recorder.sampler;
  count_drops();
  note_failed_file();
  etf_slot_close(slot_, &recorder);
  open_files(true);
  recorder.skip_runs = skip_runs;
  recorder.sampler = sampler;
  recorder.sampler.is_weighing = false;
  recorder.host.largest_run_bytes = largest_run_bytes;
  recorder.run_index = run_index;
}

// The program has given up root. `record` finishes that drain from the log.
bool Session::is_denied_next_drain_file() const {
  return recorder.host.drain_has_failed && recorder.host.file_errno == EACCES &&
         setup_.spool_path && etf_slot_has_log_file(&recorder);
}

// `record` collects any number of logs from one file. Nobody else reads an added tracer's log, so
// that is kept small. The program's own tracer needs its runs for its dump, for as long as they
// fit.
bool Session::is_due_for_next_log() const {
  constexpr uint64_t kSmallLogBytes = 12 << 20;
  if (!slot_ || !setup_.spool_path || (!setup_.is_added && setup_.options.memory_limit_bytes))
    return false;
  return etf_slot_log_is_past(&recorder, setup_.is_added ? kSmallLogBytes : UINT64_MAX);
}

Session *Session::open(Buffer buffer) {
  static const bool registered =
      std::atexit(finish_all) == 0 && pthread_atfork(nullptr, nullptr, forget_parent) == 0;
  (void)registered;
  const etf_setup setup = etf_setup_from_environment(is_adding_tracer);
  Session *session =
      setup.has_files ? make_on_files(setup, buffer) : make_in_memory(setup.options, buffer);
  if (!session) {
    static uint8_t no_room;
    static auto *const idle =
        new (place_for_idle_session()) Session(Options{{&no_room, size_t{0}}});
    etf_count_unsaved_tracer();
    etf_note("error a tracer recorded nothing, for lack of memory");
    return idle;
  }
  static std::atomic<bool> noted;
  note_once(noted, "created");
  session->enlist();
  return session;
}

void Session::enlist() {
  forks_ = forks;
  // A caller's buffer may be gone, or hold another tracer, by the time that the process exits.
  is_listed_ = setup_.has_files || !is_static();
  if (!is_listed_)
    return;
  pthread_mutex_lock(&registry_lock);
  previous_ = nullptr;
  if ((next_ = newest))
    newest->previous_ = this;
  newest = this;
  pthread_mutex_unlock(&registry_lock);
}

// Another thread may have held the lock, and it did not come along.
void Session::forget_parent() {
  pthread_mutex_init(&registry_lock, nullptr);
  newest = nullptr;
  known_thread = 0;
  forks++;
  etf_slots_forget();
}

// The runs so far are the parent's to save. Where nobody saves any, the child keeps its copy.
void Session::go_on_as_child() {
  runs_in_earlier_logs_ = 0;
  if (setup_.has_files)
    reopen_files();
  else if (output_by_hand())
    reset();
  enlist();
}

void Session::close(Session *session) {
  if (session == place_for_idle_session())
    return;
  if (session->is_listed_ && session->forks_ == forks) {
    pthread_mutex_lock(&registry_lock);
    if (session->previous_)
      session->previous_->next_ = session->next_;
    else
      newest = session->next_;
    if (session->next_)
      session->next_->previous_ = session->previous_;
    pthread_mutex_unlock(&registry_lock);
  }
  session->save();
  session->count_drops();
  if (session->recorder.host.drain_has_failed)
    session->finish_drain();
  session->note_failed_file();
  if (session->setup_.is_added)
    etf_slot_keep_sampling(session->slot_, &session->recorder);
  etf_slot_close(session->slot_, &session->recorder);
  const bool in_buffer = session->in_buffer_;
  session->~Session();
  if (!in_buffer)
    std::free(session);
}

// `record` adds what the drain does not take, unless the log has had to leave its file too.
void Session::finish_drain() {
  if (!recorder.host.drain || etf_draining_finish(&recorder) == ETF_OK)
    return;
  if (!recorder.host.file_errno)
    recorder.host.file_errno = errno;
  const uint32_t stranded = etf_slot_has_log_file(&recorder) ? 0 : etf_slot_run_count(&recorder);
  if (stranded > stranded_runs_)
    etf_count_unsaved_runs(stranded - std::exchange(stranded_runs_, stranded));
}

// For a tracer that the program never destroys. One whose thread may still be running a model is
// left alone; a mapped log has its finished runs anyway.
void Session::finish() {
  if (thread_ != this_thread() && !etf_system_thread_has_ended(thread_))
    return;
  save();
  count_drops();
  if (slot_)
    etf_slot_process_ends(&recorder);
  finish_drain();
  note_failed_file();
}

void Session::finish_all() {
  pthread_mutex_lock(&registry_lock);
  for (Session *session = newest; session; session = session->next_) {
    if (!session->thread_)
      session->thread_ = this_thread();
    session->finish();
    if (session->has_news_ && output_by_hand())
      etf_note("error a tracer's thread was still alive at exit, so its last runs are not "
               "in " ETF_OUTPUT_VARIABLE "; destroy the tracer first");
  }
  pthread_mutex_unlock(&registry_lock);
  etf_slots_trim();
}

void Session::save() {
  if (has_news_ && forks_ == forks && output_by_hand())
    etf_spool_append(&recorder, output_by_hand());
  has_news_ = false;
}

void Session::count_drops() {
  if (slot_ && forks_ == forks && saves_runs())
    etf_count_drops(etf_slot_losses(&recorder), &counted_losses_, recorder.host.file_errno != 0);
}

// Only the program's own tracer has a use for runs that reach no file.
void Session::count_finished_run() {
  count_drops();
  if (!setup_.has_files || saves_runs())
    return;
  etf_count_unsaved_runs(1);
  if (setup_.is_added)
    etf_set_enabled(&recorder, false);
}

void Session::note_failed_file() {
  if (recorder.host.file_errno && !noted_failure_)
    etf_note_failed_file(&recorder);
  noted_failure_ = recorder.host.file_errno != 0;
}

void Session::follow_label() {
  etf_wanted_label *ask = wanted_label;
  const char *wanted = ask ? ask() : nullptr;
  if (wanted && wanted != label_)
    etf_set_label(&recorder, *wanted ? wanted : nullptr);
  label_ = wanted;
}

void Session::identify_run(const ::executorch::runtime::EventTracer &tracer) {
  if (running.tracer != &tracer) {
    etf_set_method(&recorder, nullptr);
    return;
  }
  etf_models_find(running.method->method_meta().name(), &model_);
  etf_identify_model(&recorder, model_.name, model_.id);
  set_method(&recorder, *running.method);
}

void Session::begin_block(::executorch::runtime::EventTracer &tracer, const char *name) {
  if (recorder.host.block_is_opened)
    return;
  if (forks_ != forks && this != place_for_idle_session())
    go_on_as_child();
  if (tries_again_ || is_denied_next_drain_file())
    reopen_files();
  if (dumped())
    save_and_reset();
  if (is_due_for_next_log()) {
    runs_in_earlier_logs_ += etf_slot_run_count(&recorder);
    save();
    reopen_files();
  }
  static std::atomic<bool> noted;
  note_once(noted, "recorded");
  has_news_ = true;
  etf_facts_update(&recorder, &stored_facts_bytes_);
  thread_ = this_thread();
  follow_label();
  identify_run(tracer);
  create_block(tracer, name);
  is_in_run_ = name && std::strcmp(name, "Execute") == 0;
  if (!slot_)
    return;
  note_failed_file();
  if (is_in_run_)
    etf_slot_run_begins(&recorder);
}

void Session::end_other_span(detail::EventTracerEntry entry) {
  end_slowly(entry);
  // A run's end puts its spans into the file. Those of Method::step belong to no run.
  if (slot_ && !is_in_run_)
    etf_slot_publish_spans(&recorder);
  if (entry.chain_id == 0)
    return;
  etf_facts_update(&recorder, &stored_facts_bytes_);
  if (entry.chain_id != ::executorch::runtime::kUnsetChainId)
    return;
  if (slot_)
    etf_slot_outer_span_ended(&recorder, static_cast<uint32_t>(entry.event_id));
  if (std::exchange(is_in_run_, false))
    count_finished_run();
}

detail::ETDumpResult Session::save_and_dump() {
  if (is_static())
    save();
  if (!runs_in_earlier_logs_ || !recorder.log)
    return take_dump();
  // Only the program's own dump lacks them.
  etf_slot_losses(&recorder)->evicted_runs += runs_in_earlier_logs_;
  const detail::ETDumpResult dump = take_dump();
  etf_slot_losses(&recorder)->evicted_runs -= runs_in_earlier_logs_;
  return dump;
}

void Session::save_and_reset() {
  runs_in_earlier_logs_ = 0;
  save();
  count_drops();
  // A drain takes the runs as it is reset.
  if (setup_.has_files && recorder.block_serial && !recorder.host.drain && forks_ == forks &&
      setup_.spool_path)
    reopen_files();
  else
    reset();
  count_drops(); // A reset may have cleared the log's counts.
}

} // namespace etfast::stand_in
