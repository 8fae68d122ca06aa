#include "harness/runtime/range_log.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <ranges>

#include "harness/runtime/phase.hpp"
#include "harness/runtime/system.hpp"

namespace breakeven {
namespace {

std::atomic<RangeLog*> active_log{nullptr};
std::atomic<std::uint64_t> logs_made{0};

}  // namespace

RangeLog::RangeLog() : serial_(++logs_made) {
  own_thread();
  active_log = this;
}

RangeLog::~RangeLog() { active_log = nullptr; }

RangeLog* RangeLog::active() { return active_log.load(std::memory_order_acquire); }

RangeLog::Thread& RangeLog::own_thread() {
  // A thread outlives many logs, and a later one may have an earlier one's address.
  thread_local std::uint64_t serial = 0;
  thread_local Thread* own = nullptr;
  if (own == nullptr || serial != serial_) {
    const std::lock_guard lock(mutex_);
    own =
        &threads_.emplace_back(Thread{gettid(), threads_.empty() ? "main" : fmt::format("helper {}", threads_.size())});
    serial = serial_;
    nvtx::name_thread(own->id, own->name.c_str());
  }
  return *own;
}

void RangeLog::open(const PhaseLabel& label, std::uint64_t batch) {
  own_thread().open.push_back({&label, batch, now_nanoseconds(), 0});
}

void RangeLog::close() {
  Thread& thread = own_thread();
  if (thread.open.empty()) return;
  Range range = thread.open.back();
  thread.open.pop_back();
  range.end = now_nanoseconds();
  if (!thread.full_since && thread.closed.size() >= most_ranges_a_thread) thread.full_since = range.end;
  // Those that were open by then still count, the outermost above all.
  if (!thread.full_since || range.start < *thread.full_since) thread.closed.push_back(range);
}

SharedRanges::SharedRanges() {
  if (RangeLog* log = RangeLog::active()) {
    owner_ = &log->own_thread();
    ranges_ = owner_->open;
  }
}

SharedRanges::Helper::Helper(const SharedRanges& shared) {
  if (shared.ranges_.empty() || shared.owner_ == &RangeLog::active()->own_thread()) return;
  shared_ = &shared;
  for (const RangeLog::Range& range : shared.ranges_) range.label->push(range.batch);
}

SharedRanges::Helper::~Helper() {
  if (shared_ == nullptr) return;
  for (const RangeLog::Range& range : std::views::reverse(shared_->ranges_)) range.label->pop();
}

}  // namespace breakeven
