#pragma once

#include <functional>
#include <memory>

#include "harness/runtime/backend.hpp"

namespace breakeven {

class Clock {
 public:
  virtual ~Clock() = default;
  /// Returns the seconds that `work` takes.
  virtual double time(const std::function<void()>& work) = 0;
  /// Leaves the machine idle, in the state in which time() would start the work.
  virtual void settle() = 0;
  /// Returns the stream on which the work must be enqueued, or null for a host clock.
  virtual StreamHandle stream() const { return nullptr; }
};

/// Times a stream's work with events, after flushing L2.
std::unique_ptr<Clock> make_device_clock();

}  // namespace breakeven
