#pragma once

#include <optional>
#include <string>

namespace breakeven {

/// Asks the driver's management library about the current GPU. It only reads, and answers nothing where the library
/// is missing or refuses.
class GpuMonitor {
 public:
  GpuMonitor();
  GpuMonitor(const GpuMonitor&) = delete;
  GpuMonitor& operator=(const GpuMonitor&) = delete;
  ~GpuMonitor();

  /// Whether power or heat is holding the clocks down.
  std::optional<bool> throttled() const;
  /// The compute processes besides this one.
  std::optional<unsigned> other_processes() const;
  /// The share of the last moments in which any process ran a kernel.
  std::optional<unsigned> busy_percent() const;
  /// The energy that the GPU has taken since the driver was loaded.
  std::optional<double> joules() const;
  std::optional<double> watts() const;
  std::optional<std::string> driver_version() const;

 private:
  template <class... Arguments>
  int call(const char* function, Arguments... arguments) const;

  void* library_;
  void* device_ = nullptr;
};

}  // namespace breakeven
