// A seam is the border between two stretches. These kernels find the algorithm's state at each, which is one stretch's
// exit and the next one's entry. A warp runs the algorithm from every possible state at once, one in each lane. In real
// text the lanes agree after a few words, so the end of a stretch alone tells its exit. Where words overlap without
// end, the warp reads the whole stretch, and a second kernel follows the exits from one stretch to the next.
#include "impls/segment/cuda/tuned_reader.cuh"

namespace breakeven::segment {
namespace {

/// The first try reads the longest word's bytes and this many more, in which the lanes can come to agree.
constexpr std::size_t settling_bytes = 128;

/// Writes the stretch's exit for each entry to `row`. Returns the exit if all are the same, or else Seams::unsettled.
template <bool is_full>
__device__ std::uint16_t find_exits(const Plan& plan, const Stretch& stretch, std::uint8_t* row) {
  const std::uint32_t states = plan.trie.longest + 1;
  std::uint32_t common = 0;
  bool is_settled = true;
  for (std::uint32_t first = 0; first < states; first += warp_threads) {
    const std::uint32_t entry = first + lane_index();
    std::uint32_t state = entry + 1 < states ? entry : in_run;
    read_rounds(
        plan.trie, stretch, [&](const Round& round, std::uint32_t) { starts_of<is_full>(plan.trie, round, state); },
        [](std::uint32_t) {});
    if (entry < states) row[entry] = static_cast<std::uint8_t>(state);
    if (first == 0) common = __shfl_sync(whole_warp, state, 0);
    is_settled = __all_sync(whole_warp, state == common) && is_settled;
  }
  return is_settled ? common : Seams::unsettled;
}

template <bool is_full>
SEGMENT_WARP_KERNEL segment_find_exits(Plan plan, Seams seams) {
  extern __shared__ __align__(16) std::uint32_t shared[];
  const std::size_t tail =
      (plan.trie.longest * most_character_bytes + settling_bytes + tile_bytes - 1) / tile_bytes * tile_bytes;
  for_each_stretch(plan, shared, [&](std::uint32_t index, const Stretch& whole) {
    std::uint8_t* const row = seams.exits + std::size_t{index} * seams.row_size;
    const std::size_t end = whole.begin + whole.size;
    for (std::size_t from = end - min(tail, std::size_t{whole.size});; from = whole.begin) {
      const std::uint16_t exit = find_exits<is_full>(plan, Stretch(plan.chunk, from, end, whole.memory), row);
      if (exit == Seams::unsettled && from != whole.begin) continue;
      if (lane_index() == 0) seams.settled[index] = exit;
      return;
    }
  });
}

/// A thread starts at each seam whose state is known, and goes on through the stretches that are unsettled.
__global__ void segment_chain_exits(Seams seams, std::uint32_t stretches, const std::uint8_t* before,
                                    std::uint8_t* after) {
  std::size_t stretch = thread_index();
  if (stretch > stretches) return;
  std::uint32_t state = stretch == 0 ? *before : seams.settled[stretch - 1];
  if (state == Seams::unsettled) return;
  for (; stretch < stretches; ++stretch) {
    seams.entries[stretch] = static_cast<std::uint8_t>(state);
    if (__ldg(&seams.settled[stretch]) != Seams::unsettled) return;
    state = __ldg(&seams.exits[stretch * seams.row_size + min(state, seams.row_size - 1)]);
  }
  *after = static_cast<std::uint8_t>(state);
}

}  // namespace

std::size_t shared_bytes_a_warp(const TrieView& trie) { return WarpMemory::words(trie) * sizeof(std::uint32_t); }

void find_entries(const Plan& plan, Seams seams, const std::uint8_t* before, std::uint8_t* after, cudaStream_t stream) {
  launch_warps("finding exits", plan.trie.is_full ? segment_find_exits<true> : segment_find_exits<false>, plan, 0,
               stream, seams);
  launch("chaining exits", segment_chain_exits, threads_for(plan.stretches + 1), stream, seams, plan.stretches, before,
         after);
}

}  // namespace breakeven::segment
