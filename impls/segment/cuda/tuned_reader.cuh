#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "harness/runtime/cuda/block.cuh"
#include "impls/segment/core/warp_masks.hpp"
#include "impls/segment/cuda/tuned_kernels.hpp"

/// A warp decodes a tile into a queue in shared memory, and takes 32 characters from it at a time: a round. Each lane
/// walks the dictionary from its own character, and the warp then works out together which of those words count.
namespace breakeven::segment {

/// A queued character is its code point, above the low 11 bits of its place in the stretch. Those are enough to tell
/// the place, as the queue never spans more than 2^11 bytes.
inline constexpr int place_bits = 11;
inline constexpr std::uint32_t place_mask = (1U << place_bits) - 1;

/// Only other warps hide the dictionary's latency, so a kernel must leave registers for as many as can be resident.
/// These GPUs hold two blocks of 1,024 threads on a multiprocessor.
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
#define SEGMENT_WARP_KERNEL __global__ void __launch_bounds__(1024, 2)
#else
#define SEGMENT_WARP_KERNEL __global__ void __launch_bounds__(1024)
#endif

/// A warp's shared memory: a tile of text and the word after it, a ring of marks with a bit for each byte, and the
/// queue.
struct WarpMemory {
  static constexpr std::uint32_t tile_words = tile_bytes / 4;
  /// A tile with more characters is taken a half at a time. What shared memory does not take is left to the L1 cache.
  static constexpr std::uint32_t half_tile = tile_bytes / 2;
  static constexpr std::uint32_t mark_words = (1U << place_bits) / 32;

  /// Returns the size of all that, rounded up to 16 bytes.
  __host__ __device__ static std::uint32_t words(const TrieView& trie) {
    return (tile_words + 4 + mark_words + half_tile + warp_threads + trie.characters_ahead() + 3) & ~3U;
  }

  std::uint32_t* tile;
  __device__ std::uint32_t* marks() const { return tile + tile_words + 4; }
  __device__ std::uint32_t* queue() const { return marks() + mark_words; }
};

/// Steps through the queue, as a Cursor does through UTF-8.
struct Queued {
  const std::uint32_t* at;

  __device__ std::uint32_t next() { return *at++ >> place_bits; }
};

/// What a lane knows in one round. Only the first `count` lanes have a character of the stretch.
struct Round {
  std::uint32_t count;
  std::uint32_t queued;
  /// The characters after the lane's own.
  Queued rest;
  std::uint32_t first;  ///< the entry of its character in the trie's first table
  Found found;

  __device__ std::uint32_t character() const { return queued >> place_bits; }
  __device__ bool is_own() const { return lane_index() < count; }
  __device__ bool is_alphanumeric() const { return (first & first_entry::is_alphanumeric) != 0; }
  __device__ bool starts_run() const { return is_alphanumeric() && found.length == 0; }
};

/// Returns a mask of the lowest `count` bits, or of all 32 if `count` is more.
__device__ inline std::uint32_t low_bits(std::uint32_t count) { return __funnelshift_lc(whole_warp, 0, count); }

/// Returns the place of the highest set bit. It takes one instruction, where 31 - __clz takes three.
__device__ inline std::uint32_t top_bit(std::uint32_t bits) {
  std::uint32_t place = 0;
  asm("bfind.u32 %0, %1;" : "=r"(place) : "r"(bits));
  return place;
}

__device__ inline std::uint32_t trailing_ones(std::uint32_t bits) { return __clz(__brev(~bits)); }

/// Follows the chain of words from the lane `entry`, and returns a bit for each lane at which one starts. A word that
/// starts at a lane ends before that lane's `next`. `state` becomes the `exit` of the last word's lane, or `passed` if
/// the entry lies beyond the round.
__device__ inline std::uint32_t follow(std::uint32_t count, std::uint32_t next, std::uint32_t exit, std::uint32_t entry,
                                       std::uint32_t passed, std::uint32_t& state) {
  // A lane's highest start is where its chain has got to, so taking over that lane's starts doubles the words that it
  // knows. If all words have two characters, lane 0 goes from 101 to 10101 to 101010101, with lane 0 on the left.
  std::uint32_t starts = (1U << lane_index() | __funnelshift_lc(0, 1, next)) & low_bits(count);
#pragma unroll
  for (int doubling = 0; doubling < 5; ++doubling) starts |= __shfl_sync(whole_warp, starts, top_bit(starts));
  starts = __shfl_sync(whole_warp, starts, entry);
  exit = __shfl_sync(whole_warp, exit, top_bit(starts));
  state = entry < count ? exit : passed;
  return entry < count ? starts : 0;
}

/// Returns whether the round has a run. Most rounds of Chinese text have none, and skip the work for them.
__device__ inline bool meets_runs(const Round& round, std::uint32_t state) {
  return __any_sync(whole_warp, round.is_alphanumeric() || state == in_run);
}

/// Returns a bit for each lane, its link, which says whether a run that holds its character also takes the next one.
template <bool is_full>
__device__ std::uint32_t find_links(TrieView trie, const Round& round) {
  // As a constant, this keeps the walks that only `full` needs out of the other kernels.
  trie.is_full = is_full;
  return __ballot_sync(whole_warp,
                       run_kind_of(round.first) != RunKind::none && trie.run_takes_next(round.first, round.rest));
}

/// Returns where words start, if each starts at the end of the one before. `state` may differ from lane to lane.
__device__ inline std::uint32_t follow_words(const TrieView& trie, const Round& round, std::uint32_t& state) {
  const std::uint32_t lane = lane_index();
  std::uint32_t next = lane + max(round.found.length, 1U);
  std::uint32_t exit = next - round.count;
  std::uint32_t entry = state;
  std::uint32_t passed = state - round.count;
  if (meets_runs(round, state)) {
    const std::uint32_t links = find_links<false>(trie, round);
    // A run ends after its first character without a link: from lane 0, the links 0b0111 give four characters.
    const auto run_end = [&](std::uint32_t from) { return from + trailing_ones(links >> from) + 1; };
    const auto state_after = [&](std::uint32_t end) { return end > round.count ? in_run : 0; };
    if (round.starts_run()) {
      next = run_end(lane);
      exit = state_after(next);
    }
    if (state == in_run) {
      entry = run_end(0);
      passed = state_after(entry);
    }
  }
  return follow(round.count, next, exit, entry, passed, state);
}

/// Does the same for `full`, where the starts are the places that no word and no run reaches over.
__device__ inline std::uint32_t mark_uncovered(const TrieView& trie, const Round& round, std::uint32_t& state) {
  namespace cg = cooperative_groups;
  const auto warp = cg::tiled_partition<warp_threads>(cg::this_thread_block());
  const std::uint32_t lane = lane_index();
  const std::uint32_t end = round.is_own() ? lane + round.found.length : 0;
  const std::uint32_t before = state == in_run ? 0 : state;
  // A word of three characters at lane 1 covers the lanes after its first: 0011, with lane 0 on the left.
  const std::uint32_t covered =
      cg::reduce(warp, low_bits(end) & ~low_bits(lane + 1), cg::bit_or<std::uint32_t>()) | low_bits(before);
  const std::uint32_t reach = max(cg::reduce(warp, end, cg::greater<std::uint32_t>()), before);
  // The characters that a run takes after its first, and whether it takes the one after the round.
  std::uint32_t taken = 0;
  bool stays_in_run = false;
  if (meets_runs(round, state)) {
    const std::uint32_t links = find_links<true>(trie, round);
    const std::uint32_t alphanumerics = __ballot_sync(whole_warp, round.starts_run()) & ~covered;
    const std::uint32_t carried = state == in_run ? 1 : 0;
    const std::uint32_t used_links = links_in_runs(alphanumerics, links, carried);
    taken = used_links << 1 | carried;
    stays_in_run = (used_links >> (round.count - 1) & 1) != 0;
  }
  state = reach > round.count ? reach - round.count : stays_in_run ? in_run : 0;
  return ~covered & ~taken & low_bits(round.count);
}

template <bool is_full>
__device__ std::uint32_t starts_of(const TrieView& trie, const Round& round, std::uint32_t& state) {
  return is_full ? mark_uncovered(trie, round, state) : follow_words(trie, round, state);
}

/// A warp's part of the text. Places count from its start, and `size` is a multiple of a tile.
struct Stretch {
  __device__ Stretch(const Chunk& chunk, std::size_t first, std::size_t end, WarpMemory own)
      : text(chunk.text + first),
        begin(first),
        size(static_cast<std::uint32_t>(end - first)),
        readable(static_cast<std::uint32_t>(min(chunk.readable - first, std::size_t{1} << 31))),
        memory(own) {}

  const char* text;
  std::size_t begin;
  std::uint32_t size;
  std::uint32_t readable;
  WarpMemory memory;
};

/// Stores the tile at `at`, and the four bytes after it. Returns which of the lane's bytes start a character.
__device__ inline std::uint32_t load_tile(const Stretch& stretch, std::uint32_t at) {
  const unsigned lane = lane_index();
  std::uint32_t* const tile = stretch.memory.tile;
  uint4 own;
  if (at + tile_bytes + 4 <= stretch.readable && reinterpret_cast<std::uintptr_t>(stretch.text) % sizeof(own) == 0) {
    own = __ldcs(reinterpret_cast<const uint4*>(stretch.text + at) + lane);
    if (lane == 0)
      tile[WarpMemory::tile_words] = __ldcg(reinterpret_cast<const unsigned*>(stretch.text + at + tile_bytes));
    reinterpret_cast<uint4*>(tile)[lane] = own;
  } else {
#pragma unroll 1
    for (unsigned i = lane; i < tile_bytes + 4; i += warp_threads) {
      reinterpret_cast<char*>(tile)[i] = at + i < stretch.readable ? stretch.text[at + i] : ' ';
    }
    __syncwarp();
    own = reinterpret_cast<const uint4*>(tile)[lane];
  }
  // Each step shifts in the flags of four more bytes from below, so the last bytes go first.
  const auto push = [](std::uint32_t leads, std::uint32_t word) {
    return __funnelshift_l(flag_character_starts(word), leads, 4);
  };
  return push(push(push(push(0, own.w), own.z), own.y), own.x);
}

/// Queues the characters of the tile at `read`, or of its first half, and moves `read` on. Returns their number.
__device__ inline std::uint32_t queue_tile(const Stretch& stretch, std::uint32_t& read, std::uint32_t held) {
  const std::uint32_t at = read;
  std::uint32_t leads = load_tile(stretch, at);
  const std::uint32_t through_own = warp_inclusive_sum<std::uint32_t>(__popc(leads));
  std::uint32_t count = __shfl_sync(whole_warp, through_own, warp_threads - 1);
  read += tile_bytes;
  if (count > WarpMemory::half_tile || at + WarpMemory::half_tile == stretch.size) {
    count = __shfl_sync(whole_warp, through_own, warp_threads / 2 - 1);
    if (lane_index() >= warp_threads / 2) leads = 0;
    read -= WarpMemory::half_tile;
  }
  std::uint32_t* const added = stretch.memory.queue() + held;
  for (std::uint32_t* out = added + through_own; leads != 0;) {
    const std::uint32_t byte = top_bit(leads);
    *--out = lane_index() * sizeof(uint4) + byte;
    leads ^= 1U << byte;
  }
  __syncwarp();
#pragma unroll 1
  for (std::uint32_t* own = added + lane_index(); own < added + count; own += warp_threads) {
    const std::uint32_t byte = *own;
    const std::uint32_t* const words = stretch.memory.tile + byte / 4;
    *own = decode(__funnelshift_r(words[0], words[1], 8 * byte)) << place_bits | ((at + byte) & place_mask);
  }
  __syncwarp();
  return count;
}

/// Returns a queued character's place. It is the last place up to `read` that has the character's low bits.
__device__ inline std::uint32_t place_of(std::uint32_t queued, std::uint32_t read) {
  return read - ((read - queued) & place_mask);
}

/// Calls `visit(round, read)` for the characters that start in a stretch, where `read` is how far decoding has got.
/// Calls `passed(place)` whenever all characters before that place are done.
template <class Visit, class Passed>
__device__ void read_rounds(const TrieView& trie, const Stretch& stretch, Visit visit, Passed passed) {
  std::uint32_t* const queue = stretch.memory.queue();
  const int wanted = warp_threads + trie.characters_ahead();
  int held = 0;   // the characters in the queue
  int owned = 0;  // those of them that belong to the stretch
  for (std::uint32_t read = 0;;) {
    held += queue_tile(stretch, read, held);
    if (read <= stretch.size) owned = held;
    int done = 0;
    for (const int stop = min(owned, held - wanted + 1); done < stop; done += warp_threads) {
      const std::uint32_t* own = queue + done + lane_index();
      Round round{.count = static_cast<std::uint32_t>(min(owned - done, static_cast<int>(warp_threads))),
                  .queued = *own,
                  .rest = {own + 1}};
      round.first = trie.first(round.character());
      round.found = trie.walk(round.first, round.rest);
      visit(round, read);
    }
    held -= done;
    owned -= done;
    __syncwarp();
    if (read >= stretch.size && owned <= 0) return passed(stretch.size);
    for (int first = 0; done > 0 && first < held; first += warp_threads) {
      const int i = first + lane_index();
      const std::uint32_t moved = i < held ? queue[done + i] : 0;
      __syncwarp();
      if (i < held) queue[i] = moved;
    }
    __syncwarp();
    passed(min(held > 0 ? place_of(queue[0], read) : read, stretch.size));
  }
}

/// Calls `body(index, stretch)` for the calling warp's share of the stretches.
template <class Body>
__device__ void for_each_stretch(const Plan& plan, std::uint32_t* shared, Body body) {
  const std::uint32_t warp = __shfl_sync(whole_warp, threadIdx.x / warp_threads, 0);
  const WarpMemory memory{shared + warp * WarpMemory::words(plan.trie)};
  const std::size_t chunk_end = (plan.chunk.size + tile_bytes - 1) / tile_bytes * tile_bytes;
  const std::uint32_t warps = gridDim.x * (blockDim.x / warp_threads);
  for (std::uint32_t index = warp * gridDim.x + blockIdx.x; index < plan.stretches; index += warps) {
    const std::size_t begin = std::size_t{index} * plan.stretch_bytes;
    body(index, Stretch(plan.chunk, begin, min(begin + plan.stretch_bytes, chunk_end), memory));
  }
}

/// Launches a kernel that reads stretches. It asks for no more shared memory than the blocks need, since the rest
/// becomes L1 cache, which holds the dictionary.
template <class... Parameters, class... Arguments>
void launch_warps(const char* name, void (*kernel)(Plan, Parameters...), const Plan& plan, std::size_t extra_bytes,
                  cudaStream_t stream, Arguments... arguments) {
  const std::size_t bytes = extra_bytes + plan.threads / warp_threads * shared_bytes_a_warp(plan.trie);
  const std::size_t together = divide_up(plan.blocks, device_attribute(cudaDevAttrMultiProcessorCount));
  const std::size_t percent =
      100 * together * (bytes + reserved_shared_bytes) / device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor);
  prefer_shared_percent(name, kernel, static_cast<int>(std::min<std::size_t>(percent + 1, 100)));
  launch(name, kernel, {plan.blocks, plan.threads, bytes}, stream, plan, arguments...);
}

}  // namespace breakeven::segment
