#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "harness/runtime/nvtx.hpp"

namespace breakeven {

/// A phase's name, registered with NVTX in its workload's domain. Define each once, as a constant.
class PhaseLabel {
 public:
  /// `name` is not copied, so it must outlive the label, as a literal does.
  PhaseLabel(const char* domain, const char* name);

  const char* name() const { return name_; }

  /// Open and close a range on this thread, without timing it. Phase and device_phase do both for you.
  void push(std::uint64_t payload) const;
  void pop() const;

 private:
  const char* name_;
  nvtx::Name registered_;
};

/// Returns copies of the labels' names, in order.
std::vector<std::string> names_of(std::initializer_list<const PhaseLabel*> labels);

/// The summed time of a phase's calls. `clock` is "host" or "device".
struct PhaseTime {
  std::string phase;
  std::string clock;
  double seconds = 0;
  std::uint64_t calls = 0;
};

/// Collects the phases of all threads for as long as it lives. Without one, a phase is a range and no more.
/// Only one may live at a time, and any thread may call it.
class PhaseRecorder {
 public:
  PhaseRecorder();
  PhaseRecorder(const PhaseRecorder&) = delete;
  PhaseRecorder& operator=(const PhaseRecorder&) = delete;
  ~PhaseRecorder();

  /// Returns the recorder that is alive, or null.
  static PhaseRecorder* active();

  /// Adds one call of a phase that the host has timed.
  void add_host_time(const PhaseLabel& label, double seconds);

  /// Adds one call of a phase on the GPU. `seconds` waits for the GPU, so it is called as late as possible: by
  /// totals(), or here once many are pending. What it throws passes through.
  void add_device_time(const PhaseLabel& label, std::function<double()> seconds);

  /// Waits for the pending phases, and returns a copy of the totals in order of first appearance.
  std::vector<PhaseTime> totals();

 private:
  PhaseTime& total_of(const PhaseLabel& label, const char* clock);
  void resolve_down_to(std::size_t pending);

  std::mutex mutex_;
  std::deque<PhaseTime> totals_;
  std::deque<std::pair<PhaseTime*, std::function<double()>>> pending_;
};

/// Marks its own lifetime as a phase of host work. `batch` numbers the range in profiles. The label must outlive it.
class Phase {
 public:
  explicit Phase(const PhaseLabel& label, std::uint64_t batch = 0);
  Phase(const Phase&) = delete;
  Phase& operator=(const Phase&) = delete;
  ~Phase();

 private:
  const PhaseLabel& label_;
  PhaseRecorder* recorder_;
  double start_ = 0;
};

}  // namespace breakeven
