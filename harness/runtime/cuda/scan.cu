#include <cub/block/block_scan.cuh>
#include <cub/device/device_scan.cuh>

#include "harness/runtime/cuda/scan.hpp"
#include "harness/runtime/cuda/scratch.hpp"
#include "harness/runtime/kernel.cuh"

namespace breakeven {
namespace {

// CUB's device-wide scan takes two launches. Up to this many values, one block does the sum in one, which saves 3 of
// the 70 microseconds that segmentation takes for all matches in 64 KiB.
constexpr unsigned scan_block_threads = 256;

__global__ void __launch_bounds__(scan_block_threads) sum_in_one_block(std::uint64_t* values, std::uint32_t count) {
  using Scan = cub::BlockScan<std::uint64_t, scan_block_threads>;
  __shared__ Scan::TempStorage storage;
  std::uint64_t value = threadIdx.x < count ? values[threadIdx.x] : 0;
  Scan(storage).ExclusiveSum(value, value);
  if (threadIdx.x < count) values[threadIdx.x] = value;
}

}  // namespace

void exclusive_sum(std::uint64_t* values, std::size_t count, DeviceArray<std::byte>& scratch, cudaStream_t stream) {
  const auto items = static_cast<std::uint32_t>(count);
  if (items <= scan_block_threads)
    return launch("sum_in_one_block", sum_in_one_block, Grid{1, scan_block_threads}, stream, values, items);
  with_scratch(scratch, "a prefix sum", [&](void* memory, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(memory, bytes, values, values, items, stream);
  });
}

}  // namespace breakeven
