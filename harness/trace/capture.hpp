#pragma once

#include <filesystem>
#include <functional>

#include "harness/runtime/phase.hpp"
#include "harness/runtime/range_log.hpp"
#include "harness/trace/device_log.hpp"

namespace breakeven {

/// Who records a capture. CUPTI serves only one of the two.
enum class Recorder { built_in, outside_tool };

/// Marks one repetition for a profiler, and records it. It is made before the warm-up.
class Capture {
 public:
  /// Lets several processes wait for each other.
  using Barrier = std::function<void()>;

  Capture(const std::string& workload, bool uses_gpu, Recorder recorder, Calls calls = Calls::runtime);

  /// Expects the GPU to be idle.
  void start(const Barrier& barrier = {});

  /// Waits for the GPU.
  ProcessTrace stop(const Barrier& barrier = {});

 private:
  PhaseLabel repetition_;
  nvtx::Name capture_ = nvtx::register_name(capture_domain, capture_range);
  bool uses_gpu_;
  ProcessTrace trace_;
  std::unique_ptr<DeviceLog> device_;
  std::optional<RangeLog> ranges_;
};

/// How a process hands its trace to another of the same build.
void write_trace(const ProcessTrace& trace, const std::filesystem::path& file);
ProcessTrace read_trace(const std::filesystem::path& file);

}  // namespace breakeven
