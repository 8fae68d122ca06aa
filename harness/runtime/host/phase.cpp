#include "harness/runtime/phase.hpp"

#include <atomic>

#include "harness/runtime/range_log.hpp"
#include "harness/runtime/system.hpp"

namespace breakeven {
namespace {

std::atomic<PhaseRecorder*> active_recorder{nullptr};

// Bounds the live CUDA events, yet is far deeper than any pipeline, so that the oldest are long finished.
constexpr std::size_t most_pending = 4096;

}  // namespace

PhaseLabel::PhaseLabel(const char* domain, const char* name)
    : name_(name), registered_(nvtx::register_name(domain, name)) {}

void PhaseLabel::push(std::uint64_t payload) const {
  nvtx::push(registered_, payload);
  if (RangeLog* log = RangeLog::active()) log->open(*this, payload);
}

void PhaseLabel::pop() const {
  if (RangeLog* log = RangeLog::active()) log->close();
  nvtx::pop(registered_);
}

std::vector<std::string> names_of(std::initializer_list<const PhaseLabel*> labels) {
  std::vector<std::string> names;
  for (const PhaseLabel* label : labels) names.emplace_back(label->name());
  return names;
}

PhaseRecorder::PhaseRecorder() { active_recorder = this; }

PhaseRecorder::~PhaseRecorder() { active_recorder = nullptr; }

PhaseRecorder* PhaseRecorder::active() { return active_recorder.load(std::memory_order_acquire); }

void PhaseRecorder::add_host_time(const PhaseLabel& label, double seconds) {
  const std::lock_guard lock(mutex_);
  PhaseTime& total = total_of(label, "host");
  total.seconds += seconds;
  ++total.calls;
}

void PhaseRecorder::add_device_time(const PhaseLabel& label, std::function<double()> seconds) {
  const std::lock_guard lock(mutex_);
  PhaseTime& total = total_of(label, "device");
  ++total.calls;
  pending_.emplace_back(&total, std::move(seconds));
  resolve_down_to(most_pending);
}

std::vector<PhaseTime> PhaseRecorder::totals() {
  const std::lock_guard lock(mutex_);
  resolve_down_to(0);
  return {totals_.begin(), totals_.end()};
}

PhaseTime& PhaseRecorder::total_of(const PhaseLabel& label, const char* clock) {
  for (PhaseTime& total : totals_) {
    if (total.phase == label.name() && total.clock == clock) return total;
  }
  return totals_.emplace_back(PhaseTime{label.name(), clock});
}

void PhaseRecorder::resolve_down_to(std::size_t pending) {
  for (; pending_.size() > pending; pending_.pop_front()) pending_.front().first->seconds += pending_.front().second();
}

Phase::Phase(const PhaseLabel& label, std::uint64_t batch) : label_(label), recorder_(PhaseRecorder::active()) {
  label_.push(batch);
  if (recorder_ != nullptr) start_ = now_seconds();
}

Phase::~Phase() {
  if (recorder_ != nullptr) recorder_->add_host_time(label_, now_seconds() - start_);
  label_.pop();
}

}  // namespace breakeven
