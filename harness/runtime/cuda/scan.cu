#include <cub/device/device_scan.cuh>

#include "harness/runtime/cuda/scan.hpp"

namespace breakeven {

void exclusive_sum(std::uint64_t* values, std::size_t count, DeviceArray<std::byte>& scratch, cudaStream_t stream) {
  const auto items = static_cast<std::uint32_t>(count);
  // Without scratch memory, CUB only says how much it needs.
  std::size_t bytes = 0;
  check_cuda(cub::DeviceScan::ExclusiveSum(nullptr, bytes, values, values, items, stream), "sizing a prefix sum");
  scratch.reserve(std::max<std::size_t>(bytes, 1));
  check_cuda(cub::DeviceScan::ExclusiveSum(scratch.data(), bytes, values, values, items, stream), "a prefix sum");
}

}  // namespace breakeven
