// The kernel for columns of any width. A warp takes a tile of 32 groups of references. It moves their words through
// shared memory, so that global accesses are coalesced while each lane holds one group in registers.
#include <type_traits>

#include "impls/recode/core/groups.hpp"
#include "impls/recode/core/packing.hpp"
#include "impls/recode/cuda/kernels.cuh"

namespace breakeven::recode {
namespace {

constexpr int warp_lanes = 32;
constexpr int block_warps = 4;
constexpr int packed_block_threads = block_warps * warp_lanes;
constexpr int tile_size = warp_lanes * group_size;

/// Calls `body` with the width as a compile-time constant. Loading and storing each call it, which makes 64 small
/// bodies where one for each pair of widths would make 1,024.
template <int low = 1, int high = 32, class Body>
__device__ __forceinline__ void with_width(int bits, const Body& body) {
  constexpr int middle = (low + high) / 2;
  if constexpr (low == high) {
    body(std::integral_constant<int, low>{});
  } else if (bits <= middle) {
    with_width<low, middle>(bits, body);
  } else {
    with_width<middle + 1, high>(bits, body);
  }
}

template <int bits>
__device__ __forceinline__ void load_tile(const std::uint32_t* words, unsigned references, std::uint32_t* buffer,
                                          unsigned lane, Group& group) {
  const auto count = static_cast<unsigned>(packed_words(references, bits));
#pragma unroll
  for (int k = 0; k < bits; ++k) group[k] = k * warp_lanes + lane < count ? __ldcs(words + k * warp_lanes + lane) : 0;
#pragma unroll
  for (int k = 0; k < bits; ++k) buffer[padded_place<bits>(k * warp_lanes + lane)] = group[k];
  __syncwarp();
  BitReader reader(buffer + lane * group_stride(bits), bits);
#pragma unroll
  for (std::uint32_t& reference : group) reference = reader.next();
  __syncwarp();
}

template <int bits>
__device__ __forceinline__ void store_tile(std::uint32_t* words, unsigned references, std::uint32_t* buffer,
                                           unsigned lane, const Group& group) {
  BitWriter writer(buffer + lane * group_stride(bits), bits);
#pragma unroll
  for (const std::uint32_t value : group) writer.put(value);
  __syncwarp();
  const auto count = static_cast<unsigned>(packed_words(references, bits));
#pragma unroll
  for (int k = 0; k < bits; ++k) {
    const unsigned word = k * warp_lanes + lane;
    if (word < count) __stcs(words + word, buffer[padded_place<bits>(word)]);
  }
  __syncwarp();
}

__global__ void __launch_bounds__(packed_block_threads) recode_packed(Task task, int buffer_words) {
  extern __shared__ std::uint32_t buffers[];
  std::uint32_t* buffer = buffers + threadIdx.x / warp_lanes * buffer_words;

  for (std::size_t tile = thread_index() / warp_lanes; tile * tile_size < task.source.size;
       tile += thread_count() / warp_lanes) {
    // The empty asm hides that `lane` never changes. Otherwise the compiler hoists the offsets of all 64 bodies out of
    // this loop, and they take every register.
    unsigned lane = threadIdx.x % warp_lanes;
    asm volatile("" : "+r"(lane));
    const auto references = static_cast<unsigned>(min(task.source.size - tile * tile_size, std::size_t{tile_size}));
    const int used = static_cast<int>(references) - static_cast<int>(lane) * group_size;
    const std::uint64_t position = task.first_position + tile * tile_size + lane * group_size;
    const std::uint32_t* input = task.source.words + tile * warp_lanes * task.source.bits;
    std::uint32_t* output = task.destination.words + tile * warp_lanes * task.destination.bits;

    Group group;
    with_width(task.source.bits, [&](auto bits) { load_tile<bits.value>(input, references, buffer, lane, group); });
    if (const int bad = clear_invalid(group, used, task.last_entry); bad < group_size) {
      report(task, outside_map(position + bad));
    }
#pragma unroll
    for (std::uint32_t& reference : group) reference = __ldg(task.map + reference);
    if (const int bad = clear_invalid(group, used, largest_value(task.destination.bits)); bad < group_size) {
      report(task, too_wide(position + bad));
    }
    with_width(task.destination.bits,
               [&](auto bits) { store_tile<bits.value>(output, references, buffer, lane, group); });
  }
}

}  // namespace

void launch_packed(const Task& task, std::size_t most_blocks, cudaStream_t stream) {
  const int buffer_words = warp_lanes * group_stride(std::max(task.source.bits, task.destination.bits));
  const unsigned grid = grid_for(task.source.size, block_warps * tile_size, most_blocks);
  const std::size_t shared_bytes = block_warps * buffer_words * sizeof(std::uint32_t);
  recode_packed<<<grid, packed_block_threads, shared_bytes, stream>>>(task, buffer_words);
  check_launch("recode_packed");
}

}  // namespace breakeven::recode
