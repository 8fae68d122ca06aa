#pragma once

#include <cstddef>
#include <memory>
#include <optional>

namespace breakeven {

/// A source of GPU memory in place of cudaMalloc, such as the pool of RMM, PyTorch or CuPy:
///
///     struct FromCudaPool : breakeven::DeviceAllocator {
///       void* allocate(std::size_t bytes) override {
///         void* memory = nullptr;
///         return cudaMallocAsync(&memory, bytes, nullptr) == cudaSuccess ? memory : nullptr;
///       }
///       void deallocate(void* memory, std::size_t) noexcept override { cudaFreeAsync(memory, nullptr); }
///     };
///     breakeven::set_device_allocator(std::make_shared<FromCudaPool>());
///
/// Its functions may be called on several threads at once, each time with the GPU in question selected. The libraries
/// wait for that GPU after each allocation and before each deallocation, so a pool may order its memory on any stream.
/// Engines keep their buffers from call to call, which makes both rare.
class DeviceAllocator {
 public:
  virtual ~DeviceAllocator() = default;

  /// Returns `bytes` of GPU memory, with any alignment and any contents. If there is none, it may throw, and the
  /// exception reaches the engine's caller. It may also return null, which becomes a CudaError.
  virtual void* allocate(std::size_t bytes) = 0;

  /// Takes back what allocate(bytes) returned.
  virtual void deallocate(void* memory, std::size_t bytes) noexcept = 0;

  /// Returns how much more it could hand out, for engines that plan their memory. If it returns nothing, they plan for
  /// the GPU's free memory, which leaves out what a pool holds in reserve.
  virtual std::optional<std::size_t> available_bytes() { return std::nullopt; }
};

/// Makes all threads take GPU memory from `allocator` from now on, or from cudaMalloc if it is null. Returns the
/// allocator that it replaces. Memory goes back to the allocator that gave it, and keeps that one alive until then.
std::shared_ptr<DeviceAllocator> set_device_allocator(std::shared_ptr<DeviceAllocator> allocator);

/// Returns the allocator that is set, or null if there is none.
std::shared_ptr<DeviceAllocator> device_allocator();

}  // namespace breakeven
