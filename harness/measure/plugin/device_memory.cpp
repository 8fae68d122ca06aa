#include "harness/measure/plugin/device_memory.hpp"

#include "harness/runtime/cuda.hpp"

namespace breakeven {

void* DeviceMemory::allocate_bytes(std::size_t bytes) {
  const auto buffer = std::make_shared<DeviceBuffer>(bytes);
  buffers_.push_back(buffer);
  return buffer->data();
}

void DeviceMemory::copy_bytes(void* to, const void* from, std::size_t bytes) const {
  copy_async(to, from, bytes, stream_);
  synchronize(stream_);
}

void DeviceMemory::poison_bytes(void* array, std::size_t bytes) const {
  check_cuda(cudaMemsetAsync(array, 0xff, bytes, stream_), "poisoning the output");
  synchronize(stream_);
}

}  // namespace breakeven
