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
  PhaseLabel(const char* domain, const char* name);

  const char* name() const { return name_; }
  void push(std::uint64_t payload) const;
  void pop() const;

 private:
  const char* name_;
  nvtx::Name registered_;
};

std::vector<std::string> names_of(std::initializer_list<const PhaseLabel*> labels);

/// The summed time of a phase's calls. `clock` is "host" or "device".
struct PhaseTime {
  std::string phase;
  std::string clock;
  double seconds = 0;
  std::uint64_t calls = 0;
};

/// Collects the phases of all threads for as long as it lives. Without one, a phase is a range and no more.
class PhaseRecorder {
 public:
  PhaseRecorder();
  PhaseRecorder(const PhaseRecorder&) = delete;
  PhaseRecorder& operator=(const PhaseRecorder&) = delete;
  ~PhaseRecorder();

  static PhaseRecorder* active();

  void add_host_time(const PhaseLabel& label, double seconds);

  /// `seconds` waits for the device, so it is called as late as possible.
  void add_device_time(const PhaseLabel& label, std::function<double()> seconds);

  /// The totals, in order of first appearance.
  std::vector<PhaseTime> totals();

 private:
  PhaseTime& total_of(const PhaseLabel& label, const char* clock);
  void resolve_down_to(std::size_t pending);

  std::mutex mutex_;
  std::deque<PhaseTime> totals_;
  std::deque<std::pair<PhaseTime*, std::function<double()>>> pending_;
};

/// Marks its own lifetime as a phase of host work. `batch` becomes the NVTX payload.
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
