#pragma once

#include <array>
#include <exception>

#include "harness/runtime/cuda.hpp"

namespace breakeven {

/// Makes `device` the calling thread's GPU while the scope lasts. CUDA has a current GPU for each thread, and a new
/// thread starts with GPU 0. So an engine notes current_device() at its creation, and opens a scope in each call.
///
/// It does not throw, so destructors may use it. A GPU that cannot be selected makes the next call to CUDA fail too.
class DeviceScope {
 public:
  explicit DeviceScope(int device) noexcept : device_(device), previous_(device) {
    check_cuda_quietly(cudaGetDevice(&previous_), "finding the current GPU");
    // This is needed even for the same GPU, since a new thread has no context yet.
    check_cuda_quietly(cudaSetDevice(device), "selecting the engine's GPU");
  }
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope() {
    if (previous_ != device_) check_cuda_quietly(cudaSetDevice(previous_), "returning to the caller's GPU");
  }

 private:
  int device_;
  int previous_;
};

/// Waits for some streams if an exception leaves the scope. Whoever catches it may free the memory that they still use.
template <std::size_t count>
class DrainOnException {
 public:
  explicit DrainOnException(const std::array<cudaStream_t, count>& streams) : streams_(streams) {}
  DrainOnException(const DrainOnException&) = delete;
  DrainOnException& operator=(const DrainOnException&) = delete;
  ~DrainOnException() {
    if (std::uncaught_exceptions() == earlier_exceptions_) return;
    for (cudaStream_t stream : streams_) cudaStreamSynchronize(stream);
  }

 private:
  std::array<cudaStream_t, count> streams_;
  int earlier_exceptions_ = std::uncaught_exceptions();
};

}  // namespace breakeven
