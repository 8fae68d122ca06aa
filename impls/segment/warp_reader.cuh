#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "harness/runtime/block.cuh"
#include "impls/segment/kernels_tuned.hpp"

/// A warp decodes a tile into a queue in shared memory, and takes 32 characters from it at a time: a round. Each lane
/// walks the dictionary from its own character, and the warp then works out together which of those words count.
namespace breakeven::segment {

/// A queued character has the low bits of its place below its code point. The queue never spans more than these tell.
inline constexpr int place_bits = 11;
inline constexpr std::uint32_t place_mask = (1U << place_bits) - 1;

struct WarpMemory {
  static constexpr std::uint32_t tile_words = tile_bytes / 4;
  static constexpr std::uint32_t mark_words = (1U << place_bits) / 32;

  __host__ __device__ static std::uint32_t words(const TrieView& trie) {
    return (tile_words + 4 + mark_words + tile_bytes + warp_threads + trie.longest + 3) & ~3U;
  }

  std::uint32_t* tile;
  __device__ std::uint32_t* marks() const { return tile + tile_words + 4; }
  __device__ std::uint32_t* queue() const { return marks() + mark_words; }
};

/// A lane's part of a round. Only the first `count` lanes' characters belong to the stretch.
struct Round {
  std::uint32_t count;
  std::uint32_t queued;
  std::uint32_t first;
  Found found;

  __device__ std::uint32_t character() const { return queued >> place_bits; }
  __device__ bool is_own() const { return lane_index() < count; }
  __device__ bool is_in_runs() const { return (first & first_entry::is_in_runs) != 0; }
};

__device__ inline std::uint32_t low_bits(std::uint32_t count) { return __funnelshift_lc(whole_warp, 0, count); }
__device__ inline std::uint32_t top_bit(std::uint32_t bits) { return 31 - __clz(bits); }
__device__ inline std::uint32_t trailing_ones(std::uint32_t bits) { return __clz(__brev(~bits)); }

/// Where words start, if each starts at the end of the one before. `state` may differ from lane to lane.
__device__ inline std::uint32_t follow_words(const Round& round, std::uint32_t& state) {
  const std::uint32_t lane = lane_index();
  const std::uint32_t run_characters = __ballot_sync(whole_warp, round.is_in_runs());
  std::uint32_t next = lane + max(round.found.length, 1U);
  std::uint32_t exit = next - round.count;
  if (run_characters != 0 && round.found.length == 0 && round.is_in_runs()) {
    next = lane + trailing_ones(run_characters >> lane);
    exit = in_run;
  }
  // A lane's highest start is where it has got to, so each exchange doubles the words that it knows.
  std::uint32_t starts = 1U << lane | (next < round.count ? 1U << next : 0);
#pragma unroll
  for (int doubling = 0; doubling < 5; ++doubling) starts |= __shfl_sync(whole_warp, starts, top_bit(starts));

  const std::uint32_t entry = state == in_run ? trailing_ones(run_characters) : state;
  starts = __shfl_sync(whole_warp, starts, entry);
  exit = __shfl_sync(whole_warp, exit, top_bit(starts));
  if (entry < round.count) return state = exit, starts;
  if (state != in_run) state -= round.count;
  return 0;
}

/// The same for `full`: the places that no word and no run reaches over.
__device__ inline std::uint32_t mark_uncovered(const Round& round, std::uint32_t& state) {
  namespace cg = cooperative_groups;
  const auto warp = cg::tiled_partition<warp_threads>(cg::this_thread_block());
  const std::uint32_t lane = lane_index();
  const std::uint32_t end = round.is_own() ? lane + round.found.length : 0;
  const std::uint32_t before = state == in_run ? 0 : state;
  const std::uint32_t covered =
      cg::reduce(warp, low_bits(end) & ~low_bits(lane + 1), cg::bit_or<std::uint32_t>()) | low_bits(before);
  const std::uint32_t reach = max(cg::reduce(warp, end, cg::greater<std::uint32_t>()), before);
  const std::uint32_t runs = __ballot_sync(whole_warp, round.is_in_runs() && round.found.length == 0) & ~covered;
  const std::uint32_t starts = ~covered & ~(runs & (runs << 1 | (state == in_run ? 1 : 0))) & low_bits(round.count);
  state = reach > round.count ? reach - round.count : (runs >> (round.count - 1) & 1) != 0 ? in_run : 0;
  return starts;
}

template <bool is_full>
__device__ std::uint32_t starts_of(const Round& round, std::uint32_t& state) {
  return is_full ? mark_uncovered(round, state) : follow_words(round, state);
}

/// Stores the tile at `at`, and the four bytes after it. Returns which of the lane's bytes start a character.
__device__ inline std::uint32_t load_tile(const Chunk& chunk, std::size_t at, std::uint32_t* tile) {
  constexpr unsigned lane_words = WarpMemory::tile_words / warp_threads;
  using Vector = std::conditional_t<lane_words == 4, uint4, uint2>;
  const unsigned lane = lane_index();
  union {
    Vector vector;
    std::uint32_t words[lane_words];
  } own;
  if (at + tile_bytes + 4 <= chunk.readable && reinterpret_cast<std::uintptr_t>(chunk.text) % sizeof(Vector) == 0) {
    own.vector = __ldcs(reinterpret_cast<const Vector*>(chunk.text + at) + lane);
    if (lane == 0)
      tile[WarpMemory::tile_words] = __ldcg(reinterpret_cast<const unsigned*>(chunk.text + at + tile_bytes));
    reinterpret_cast<Vector*>(tile)[lane] = own.vector;
  } else {
#pragma unroll 1
    for (unsigned i = lane; i < tile_bytes + 4; i += warp_threads) {
      reinterpret_cast<char*>(tile)[i] = at + i < chunk.readable ? chunk.text[at + i] : ' ';
    }
    __syncwarp();
    own.vector = reinterpret_cast<const Vector*>(tile)[lane];
  }
  std::uint32_t leads = 0;
#pragma unroll
  for (unsigned w = lane_words; w-- > 0;) {
    // The product gathers each byte's top bit into the top four.
    leads = __funnelshift_l(((~own.words[w] | own.words[w] << 1) & 0x80808080) * 0x00204081, leads, 4);
  }
  return leads;
}

/// Queues the characters of the tile at `at`, and returns their number.
__device__ inline std::uint32_t queue_tile(const Chunk& chunk, std::size_t at, WarpMemory memory, std::uint32_t held) {
  std::uint32_t leads = load_tile(chunk, at, memory.tile);
  const std::uint32_t through_own = warp_inclusive_sum<std::uint32_t>(__popc(leads));
  std::uint32_t* const added = memory.queue() + held;
  const std::uint32_t own_start = lane_index() * (tile_bytes / warp_threads);
  for (std::uint32_t* out = added + through_own; leads != 0;) {
    const std::uint32_t byte = top_bit(leads);
    *--out = own_start + byte;
    leads ^= 1U << byte;
  }
  const std::uint32_t count = __shfl_sync(whole_warp, through_own, warp_threads - 1);
  __syncwarp();
#pragma unroll 1
  for (std::uint32_t i = lane_index(); i < count; i += warp_threads) {
    const std::uint32_t byte = added[i];
    const std::uint32_t bytes = __funnelshift_r(memory.tile[byte / 4], memory.tile[byte / 4 + 1], 8 * byte);
    added[i] = decode(bytes) << place_bits | (static_cast<std::uint32_t>(at) & place_mask) | byte;
  }
  __syncwarp();
  return count;
}

/// Calls `visit(round, read)` for the characters that start from `begin` to `end`, which are multiples of a tile, and
/// `passed(place)` whenever all before that place are done. `read` is where decoding has got to.
template <class Visit, class Passed>
__device__ void read_rounds(const Plan& plan, std::size_t begin, std::size_t end, WarpMemory memory, Visit visit,
                            Passed passed) {
  std::uint32_t* const queue = memory.queue();
  const int wanted = warp_threads + plan.trie.longest;
  int held = 0;
  int owned = 0;
  for (std::size_t read = begin;;) {
    held += queue_tile(plan.chunk, read, memory, held);
    read += tile_bytes;
    if (read <= end) owned = held;
    int done = 0;
    for (const int stop = min(owned, held - wanted + 1); done < stop; done += warp_threads) {
      const std::uint32_t* own = queue + done + lane_index();
      Round round{.count = static_cast<std::uint32_t>(min(owned - done, static_cast<int>(warp_threads))),
                  .queued = *own};
      round.first = plan.trie.first(round.character());
      round.found = plan.trie.walk(round.first, [&] { return *++own >> place_bits; });
      visit(round, read);
    }
    held -= done;
    owned -= done;
    __syncwarp();
    if (read >= end && owned <= 0) return passed(end);
    for (int first = 0; done > 0 && first < held; first += warp_threads) {
      const int i = first + lane_index();
      const std::uint32_t moved = i < held ? queue[done + i] : 0;
      __syncwarp();
      if (i < held) queue[i] = moved;
    }
    __syncwarp();
    passed(held > 0 ? read - ((static_cast<std::uint32_t>(read) - queue[0]) & place_mask) : read);
  }
}

/// Calls `body(stretch, begin, end, memory)` for the calling warp's share of the stretches.
template <class Body>
__device__ void for_each_stretch(const Plan& plan, std::uint32_t* shared, Body body) {
  const std::uint32_t warp = __shfl_sync(whole_warp, threadIdx.x / warp_threads, 0);
  const WarpMemory memory{shared + warp * WarpMemory::words(plan.trie)};
  const std::size_t chunk_end = (plan.chunk.size + tile_bytes - 1) / tile_bytes * tile_bytes;
  const std::uint32_t warps = gridDim.x * (blockDim.x / warp_threads);
  for (std::uint32_t stretch = warp * gridDim.x + blockIdx.x; stretch < plan.stretches; stretch += warps) {
    const std::size_t begin = std::size_t{stretch} * plan.stretch_bytes;
    body(stretch, begin, min(begin + plan.stretch_bytes, chunk_end), memory);
  }
}

/// Leaves what the blocks do not need of the shared memory to the L1 cache, which holds the dictionary.
template <class... Parameters, class... Arguments>
void launch_warps(const char* name, void (*kernel)(Plan, Parameters...), const Plan& plan, std::size_t extra_bytes,
                  cudaStream_t stream, Arguments... arguments) {
  constexpr std::size_t reserved_bytes = 1200;
  const std::size_t bytes = extra_bytes + plan.threads / warp_threads * shared_bytes_a_warp(plan.trie);
  const std::size_t together = divide_up(plan.blocks, device_attribute(cudaDevAttrMultiProcessorCount));
  const std::size_t percent =
      100 * together * (bytes + reserved_bytes) / device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor);
  check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout,
                                  static_cast<int>(std::min<std::size_t>(percent + 1, 100))),
             name);
  launch(name, kernel, {plan.blocks, plan.threads, bytes}, stream, plan, arguments...);
}

}  // namespace breakeven::segment
