// The one place where the libraries take GPU memory and give it back.
#include <fmt/format.h>

#include "harness/runtime/allocator.hpp"
#include "harness/runtime/cuda.hpp"
#include "harness/runtime/cuda/scopes.hpp"

namespace breakeven {
namespace {

/// A texture must start at a multiple of this. cudaMalloc sees to that, but a pool may align to less.
constexpr std::size_t buffer_alignment = 512;

}  // namespace

std::size_t available_device_bytes() {
  if (const std::shared_ptr<DeviceAllocator> allocator = device_allocator()) {
    if (const std::optional<std::size_t> bytes = allocator->available_bytes()) return *bytes;
  }
  std::size_t free = 0;
  std::size_t total = 0;
  check_cuda(cudaMemGetInfo(&free, &total), "reading the GPU's free memory");
  return free;
}

DeviceBuffer::DeviceBuffer(std::size_t bytes) { reserve(bytes); }

void DeviceBuffer::reserve(std::size_t bytes) {
  if (bytes <= size_) return;
  *this = DeviceBuffer();
  const std::string doing = fmt::format("allocating {} bytes of GPU memory", bytes);
  const std::shared_ptr<DeviceAllocator> allocator = device_allocator();
  if (allocator == nullptr) {
    void* memory = nullptr;
    check_cuda(cudaMalloc(&memory, bytes), doing.c_str());
    memory_.reset(static_cast<std::byte*>(memory));
  } else {
    const int device = current_device();
    std::size_t room = bytes + buffer_alignment - 1;
    const bool overflows = room < bytes;
    void* memory = overflows ? nullptr : allocator->allocate(room);
    if (memory == nullptr) check_cuda(cudaErrorMemoryAllocation, doing.c_str());
    const Release release{allocator, memory, room, device};
    std::align(buffer_alignment, bytes, memory, room);
    std::unique_ptr<std::byte, Release> owner(static_cast<std::byte*>(memory), release);
    // A pool may hand out memory that work on one of the caller's streams still uses.
    check_cuda(cudaDeviceSynchronize(), doing.c_str());
    memory_ = std::move(owner);
  }
  size_ = bytes;
}

void DeviceBuffer::Release::operator()(std::byte* memory) const noexcept {
  if (allocator == nullptr) return check_cuda_quietly(cudaFree(memory), "freeing GPU memory");
  const DeviceScope scope(device);
  // cudaFree waits for the kernels that may still use the memory. A pool would hand it out again at once.
  check_cuda_quietly(cudaDeviceSynchronize(), "freeing GPU memory");
  allocator->deallocate(allocation, allocated_bytes);
}

}  // namespace breakeven
