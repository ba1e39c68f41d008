// What a stand-in ETDumpGen holds: the adapter's core, set up from the environment.
#pragma once

#include "recording.hpp"
#include "stand_in/members.h"
#include "stand_in/models.h"

namespace etfast::stand_in {

class Session : public detail::TracerCore {
public:
  using Buffer = ::executorch::runtime::Span<uint8_t>;

  // Never null: without memory, one that records nothing.
  static Session *open(Buffer buffer);
  static void close(Session *session);

  void begin_block(::executorch::runtime::EventTracer &tracer, const char *name);
  void save_and_reset();
  detail::ETDumpResult save_and_dump();

  __attribute__((always_inline)) void end_span(const detail::EventTracerEntry &entry) {
    if (!is_in_run_ || !try_end(entry))
      end_other_span(entry);
  }

private:
  explicit Session(const Options &options) : TracerCore(options) {}
  Session(const etf_setup &setup, Buffer dump_room) : setup_(setup), dump_room_(dump_room) {}

  static Session *make_in_memory(const etf_recording &recording, Buffer buffer);
  static Session *make_on_files(etf_setup setup, Buffer buffer);
  static void finish_all();
  static void forget_parent();

  void apply(const etf_recording &recording);
  void open_files(bool is_last_try);
  void reopen_files();
  bool is_denied_next_drain_file() const;
  bool is_due_for_next_log() const;
  void enlist();
  void go_on_as_child();
  void follow_label();
  void identify_run(const ::executorch::runtime::EventTracer &tracer);
  void end_other_span(detail::EventTracerEntry entry);
  bool saves_runs() const { return recorder.host.drain || etf_slot_has_log_file(&recorder); }
  void finish_drain();
  void count_drops();
  void count_finished_run();
  void note_failed_file();
  void save();
  void finish();

  Session *next_ = nullptr, *previous_ = nullptr;
  etf_slot *slot_ = nullptr;
  const char *label_ = nullptr; // The program's wish that the recorder has.
  unsigned forks_ = 0;          // How many lay behind the process that this tracer belongs to.
  uint64_t thread_ = 0, runs_in_earlier_logs_ = 0;
  size_t stored_facts_bytes_ = SIZE_MAX;
  etf_setup setup_ = {};
  etf_known_model model_ = {}; // Of the last run.
  bool tries_again_ = false, in_buffer_ = false, is_listed_ = false, has_news_ = false,
       noted_failure_ = false, is_in_run_ = false;
  // The losses that `record` has been told of.
  etf_losses counted_losses_ = {};
  uint32_t stranded_runs_ = 0;
  Buffer dump_room_;
};

// As etf_owns_tracer, in hooks.h.
bool owns_tracer(const void *tracer);

// Null unless the tracer is the stand-in's ETDumpGen itself, and not of a class derived from it.
Session *session_of(::executorch::runtime::EventTracer *tracer);

} // namespace etfast::stand_in
