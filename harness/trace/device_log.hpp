#pragma once

#include <memory>

#include "harness/trace/timeline.hpp"

namespace breakeven {

/// Records this process's calls into CUDA, and the GPU's work. It is made before the warm-up, which then bears its
/// start-up, and only one may live at a time.
class DeviceLog {
 public:
  virtual ~DeviceLog() = default;

  /// What came before is left out.
  virtual void start() = 0;

  /// Expects the GPU to be idle.
  virtual void finish(ProcessTrace& trace) = 0;
};

/// Which calls into CUDA are recorded. Our own code calls only the runtime, and CuPy launches through the driver.
enum class Calls { runtime, runtime_and_driver };

/// Throws a std::runtime_error that says why CUPTI cannot be used.
std::unique_ptr<DeviceLog> make_device_log(Calls calls);

}  // namespace breakeven
