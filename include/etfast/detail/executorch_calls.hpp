// Which instructions' kernels have a span of their own. At ETF_PROFILE_KERNELS, knowing that
// beforehand spares an OPERATOR_CALL its clock readings. Not API.
#pragma once

#include <etfast/control.h>

#include <algorithm>
#include <cstring>

namespace etfast::detail {

#if ETF_HAS_OS
// A wrong guess would lose a prim op, so it knows nothing of a run unless its method is certain.
class KnownCalls { // NOLINT(*-member-init): the arrays are filled as they come into use.
public:
  enum Kind : uint8_t { kUnknown, kAroundKernel, kBare };

  Kind kind_of(int32_t chain, uint32_t instruction) const {
    return ETF_LIKELY(chain == 0 && instruction < known_) ? current_[instruction] : kUnknown;
  }

  void begin_load() {
    loads_++;
    method_count_ = used_ = 0;
    forget_method();
  }

  // With several methods loaded, each must have run under a name of its own: two models' "forward"
  // would otherwise pass for one.
  void begin_run(const etf_recorder &recorder) {
    forget_method();
    if (loads_ > 1 && !recorder.host.run_tag_bytes)
      return;
    const uint32_t hash = loads_ > 1 ? recorder.host.method_hash ^ recorder.host.model_hash : 0;
    const auto index =
        static_cast<uint32_t>(std::find(hashes_, hashes_ + method_count_, hash) - hashes_);
    if (index == kMaxMethods)
      return;
    if (index == method_count_) {
      hashes_[method_count_] = hash;
      starts_[method_count_++] = used_;
    }
    const bool is_last = index + 1 == method_count_;
    current_ = kinds_ + starts_[index];
    filled_ = (is_last ? used_ : starts_[index + 1]) - starts_[index];
    room_ = is_last ? kMaxInstructions - starts_[index] : filled_;
    is_certain_ = method_count_ == std::max<uint64_t>(loads_, 1);
    known_ = is_certain_ ? filled_ : 0;
  }

  // Method::step opens no block, so what follows a run may be any method's.
  void end_run() {
    if (loads_ > 1)
      forget_method();
  }

  // After a wrong guess, the methods' names are not to be trusted.
  void give_up() {
    loads_ += kMaxMethods + 1;
    forget_method();
  }

  void learn(int32_t chain, uint32_t instruction, Kind kind) {
    if (chain != 0 || instruction >= room_)
      return;
    for (; filled_ <= instruction; used_++)
      current_[filled_++] = kUnknown;
    current_[instruction] = kind;
    known_ = is_certain_ ? filled_ : 0;
  }

private:
  static constexpr uint32_t kMaxMethods = 16, kMaxInstructions = 4096;

  void forget_method() { known_ = filled_ = room_ = 0; }

  // The open run's method: its part of `kinds_`, and how much is trusted, filled in, and there.
  Kind *current_ = nullptr;
  uint32_t known_ = 0, filled_ = 0, room_ = 0;
  bool is_certain_ = false;

  uint64_t loads_ = 0;
  uint32_t method_count_ = 0, used_ = 0;
  uint32_t hashes_[kMaxMethods], starts_[kMaxMethods];
  Kind kinds_[kMaxInstructions];
};
#endif

} // namespace etfast::detail
