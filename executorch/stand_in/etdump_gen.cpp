// ExecuTorch's own ETDumpGen, as its header declares it, implemented on etfast. The class keeps its
// layout: the pointer that was flatcc's builder holds our session.
#include "stand_in/session.hpp"

#include <atomic>

namespace etfast::stand_in {

using ::executorch::etdump::ETDumpGen;

flatcc_builder *builder_of(const ETDumpGen &tracer);
size_t mark_of(const ETDumpGen &tracer);

// An explicit instantiation may name private members.
template <auto Builder, auto BlockCount> struct MemberReader {
  friend flatcc_builder *builder_of(const ETDumpGen &tracer) { return tracer.*Builder; }
  friend size_t mark_of(const ETDumpGen &tracer) { return tracer.*BlockCount; }
};

template struct MemberReader<&ETDumpGen::builder_, &ETDumpGen::num_blocks_>;

namespace {

// It stands where ExecuTorch's own class counts its blocks.
constexpr size_t kOwnMark = SIZE_MAX;

// A program's tracer may have been compiled without RTTI, so classes are told apart by this.
std::atomic<const void *> own_vtable;

const void *vtable_of(const void *object) {
  return detail::word_at<const void *>(object, 0);
}

} // namespace

bool owns_tracer(const void *tracer) {
  return mark_of(*static_cast<const ETDumpGen *>(tracer)) == kOwnMark;
}

Session *session_of(::executorch::runtime::EventTracer *tracer) {
  if (!tracer || vtable_of(tracer) != own_vtable)
    return nullptr;
  return reinterpret_cast<Session *>(builder_of(*reinterpret_cast<ETDumpGen *>(tracer)));
}

} // namespace etfast::stand_in

namespace executorch::etdump {

using etfast::stand_in::Session;
using runtime::EventTracerEntry;

namespace {
Session &session(flatcc_builder *builder) {
  return *reinterpret_cast<Session *>(builder);
}
} // namespace

ETDumpGen::ETDumpGen(runtime::Span<uint8_t> buffer)
    : builder_(reinterpret_cast<flatcc_builder *>(Session::open(buffer))),
      num_blocks_(etfast::stand_in::kOwnMark), data_sink_(nullptr) {
  etfast::stand_in::own_vtable = etfast::stand_in::vtable_of(this);
}

ETDumpGen::~ETDumpGen() {
  Session::close(&session(builder_));
}

void ETDumpGen::reset() {
  session(builder_).save_and_reset();
}

void ETDumpGen::clear_builder() {
  reset();
}

void ETDumpGen::create_event_block(const char *name) {
  session(builder_).begin_block(*this, name);
}

ETF_STARTS_A_LINE
EventTracerEntry ETDumpGen::start_profiling(const char *name, runtime::ChainID chain_id,
                                            runtime::DebugHandle debug_handle) {
  return session(builder_).start(*this, name, chain_id, debug_handle);
}

ETF_STARTS_A_LINE
void ETDumpGen::end_profiling(EventTracerEntry entry) {
  session(builder_).end_span(entry);
}

EventTracerEntry ETDumpGen::start_profiling_delegate(const char *name, DelegateDebugIntId id) {
  return session(builder_).start_delegate(*this, name, id);
}

void ETDumpGen::end_profiling_delegate(EventTracerEntry entry, const void *metadata,
                                       size_t metadata_len) {
  session(builder_).end_delegate(*this, entry, metadata, metadata_len);
}

void ETDumpGen::log_profiling_delegate(const char *name, DelegateDebugIntId id,
                                       et_timestamp_t start_time, et_timestamp_t end_time,
                                       const void *metadata, size_t metadata_len) {
  session(builder_).log_delegate(*this, name, id, start_time, end_time, metadata, metadata_len);
}

runtime::AllocatorID ETDumpGen::track_allocator(const char *name) {
  return etf_allocator_add(&session(builder_).recorder, name);
}

void ETDumpGen::track_allocation(runtime::AllocatorID id, size_t size) {
  etf_allocation_log(&session(builder_).recorder, id, size);
}

Result<bool> ETDumpGen::log_evalue(const runtime::EValue &evalue,
                                   runtime::LoggedEValueType evalue_type) {
  return session(builder_).log_value(*this, evalue, evalue_type);
}

Result<bool> ETDumpGen::log_intermediate_output_delegate(const char *name, DelegateDebugIntId id,
                                                         const aten::Tensor &output) {
  return session(builder_).log_delegate_value(*this, name, id, output);
}

Result<bool>
ETDumpGen::log_intermediate_output_delegate(const char *name, DelegateDebugIntId id,
                                            const runtime::ArrayRef<aten::Tensor> output) {
  return session(builder_).log_delegate_value(*this, name, id, output);
}

Result<bool> ETDumpGen::log_intermediate_output_delegate(const char *name, DelegateDebugIntId id,
                                                         const int &output) {
  return session(builder_).log_delegate_value(*this, name, id, int64_t{output});
}

Result<bool> ETDumpGen::log_intermediate_output_delegate(const char *name, DelegateDebugIntId id,
                                                         const bool &output) {
  return session(builder_).log_delegate_value(*this, name, id, output);
}

Result<bool> ETDumpGen::log_intermediate_output_delegate(const char *name, DelegateDebugIntId id,
                                                         const double &output) {
  return session(builder_).log_delegate_value(*this, name, id, output);
}

void ETDumpGen::set_delegation_intermediate_output_filter(
    EventTracerFilterBase *event_tracer_filter) {
  session(builder_).set_filter(event_tracer_filter);
}

Result<bool> ETDumpGen::set_debug_buffer(runtime::Span<uint8_t> buffer) {
  return session(builder_).set_debug_buffer(buffer);
}

void ETDumpGen::set_data_sink(DataSinkBase *data_sink) {
  session(builder_).set_data_sink(data_sink);
}

DataSinkBase *ETDumpGen::get_data_sink() {
  return session(builder_).data_sink();
}

ETDumpResult ETDumpGen::get_etdump_data() {
  return session(builder_).save_and_dump();
}

size_t ETDumpGen::get_num_blocks() {
  return etf_recorder_block_count(&session(builder_).recorder);
}

bool ETDumpGen::is_static_etdump() {
  return session(builder_).is_static();
}

} // namespace executorch::etdump
