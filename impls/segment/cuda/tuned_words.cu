// Boundaries, matches and counts, for stretches whose entries are known.
#include "harness/runtime/cuda/block_counters.cuh"
#include "impls/segment/cuda/tuned_reader.cuh"

namespace breakeven::segment {
namespace {

/// Collects a bitmap of bytes in a ring in shared memory, and writes out what the reader has passed.
class Marks {
 public:
  __device__ Marks(const Stretch& stretch, std::uint64_t* bits)
      : ring_(stretch.memory.marks()), words_(reinterpret_cast<std::uint32_t*>(bits) + stretch.begin / 32) {
    for (std::uint32_t i = lane_index(); i < WarpMemory::mark_words; i += warp_threads) ring_[i] = 0;
  }

  __device__ void set(const Round& round) const {
    atomicOr(&ring_[(round.queued & place_mask) / 32], 1U << round.queued % 32);
  }

  __device__ void write_before(std::uint32_t place) {
#pragma unroll 1
    for (std::uint32_t word = written_ + lane_index(); word < place / 32; word += warp_threads) {
      words_[word] = ring_[word % WarpMemory::mark_words];
      ring_[word % WarpMemory::mark_words] = 0;
    }
    written_ = max(place / 32, written_);
  }

 private:
  std::uint32_t* ring_;
  std::uint32_t* words_;
  std::uint32_t written_ = 0;
};

__device__ inline Prefixes longest_word(const Plan& plan, const Round& round) {
  return round.is_own() && round.found.length > 0 ? plan.trie.prefixes[round.found.slot] : Prefixes{};
}

template <bool is_full>
SEGMENT_WARP_KERNEL segment_mark_starts(Plan plan, const std::uint8_t* entries, std::uint64_t* bits,
                                        std::uint64_t* match_counts) {
  extern __shared__ __align__(16) std::uint32_t shared[];
  for_each_stretch(plan, shared, [&](std::uint32_t index, const Stretch& stretch) {
    Marks marks(stretch, bits);
    std::uint32_t state = entries[index];
    std::uint32_t matches = 0;
    const auto visit = [&](const Round& round, std::uint32_t) {
      if ((starts_of<is_full>(plan.trie, round, state) >> lane_index() & 1) != 0) marks.set(round);
      if (is_full) matches += longest_word(plan, round).count;
    };
    read_rounds(plan.trie, stretch, visit, [&](std::uint32_t place) { marks.write_before(place); });
    // The spaces that fill the last tile are no part of the text.
    __syncwarp();
    if (const std::size_t size = plan.chunk.size; index + 1 == plan.stretches && size % 64 != 0 && lane_index() == 0)
      bits[size / 64] &= (std::uint64_t{1} << size % 64) - 1;
    if (!is_full) return;
    matches = warp_inclusive_sum(matches);
    if (lane_index() != warp_threads - 1) return;
    match_counts[index] = matches;
    if (index + 1 == plan.stretches) match_counts[index + 1] = 0;
  });
}

SEGMENT_WARP_KERNEL
segment_list_matches(Plan plan, const std::uint64_t* first_matches, Match* matches) {
  extern __shared__ __align__(16) std::uint32_t shared[];
  for_each_stretch(plan, shared, [&](std::uint32_t index, const Stretch& stretch) {
    Match* out = matches + first_matches[index];
    const auto visit = [&](const Round& round, std::uint32_t read) {
      Prefixes word = longest_word(plan, round);
      const std::uint32_t through_own = warp_inclusive_sum<std::uint32_t>(word.count);
      const std::uint64_t start = plan.chunk.origin + stretch.begin + place_of(round.queued, read);
      for (Match* own = out + through_own; word.count > 0;) {
        *--own = {start, word.bytes};
        word = word.count > 1 ? plan.trie.prefixes[word.next_slot] : Prefixes{};
      }
      out += __shfl_sync(whole_warp, through_own, warp_threads - 1);
    };
    read_rounds(plan.trie, stretch, visit, [](std::uint32_t) {});
  });
}

template <bool is_full>
SEGMENT_WARP_KERNEL segment_count_words(Plan plan, const std::uint8_t* entries, std::uint64_t* totals,
                                        std::uint64_t* stray_bits) {
  extern __shared__ __align__(16) std::uint32_t shared[];
  const BlockCounters counters(shared, plan.counter_slots, totals);
  std::uint32_t* const for_warps = shared + 2 * plan.counter_slots;
  for_each_stretch(plan, for_warps, [&](std::uint32_t index, const Stretch& stretch) {
    Marks marks(stretch, stray_bits);
    std::uint32_t state = entries[index];
    const auto visit = [&](const Round& round, std::uint32_t) {
      const bool is_start = (starts_of<is_full>(plan.trie, round, state) >> lane_index() & 1) != 0;
      if (!is_start && !(is_full && round.is_own() && round.found.length > 0)) return;
      const std::uint32_t counter = counter_of(round.character(), round.first, round.found);
      counter == stray_counter ? marks.set(round) : counters.add(counter);
    };
    read_rounds(plan.trie, stretch, visit, [&](std::uint32_t place) { marks.write_before(place); });
  });
  counters.flush();
}

/// Under `full`, only the longest word at each place was counted. Its prefixes get its count here.
__global__ void segment_count_prefixes(TrieView trie, const std::uint64_t* counters, const std::uint32_t* slots,
                                       std::size_t words, std::uint64_t* handed_down) {
  if (thread_index() >= words) return;
  std::uint32_t slot = slots[thread_index()];
  const std::uint64_t count = counters[plane_size + slot];
  while (count > 0 && (slot = trie.prefixes[slot].next_slot) != 0) atomic_add(&handed_down[slot], count);
}

__global__ void segment_gather_counts(const std::uint64_t* counters, const std::uint64_t* handed_down,
                                      const std::uint32_t* slots, std::size_t words, std::uint64_t* counts) {
  const std::size_t i = thread_index();
  if (i < plane_size) {
    counts[i] = is_counted(static_cast<std::uint32_t>(i)) ? counters[i] : 0;
  } else if (i < plane_size + words) {
    const std::uint32_t slot = slots[i - plane_size];
    counts[i] = counters[plane_size + slot] + (handed_down != nullptr ? handed_down[slot] : 0);
  }
}

}  // namespace

void mark_starts(const Plan& plan, const std::uint8_t* entries, std::uint64_t* bits, std::uint64_t* match_counts,
                 cudaStream_t stream) {
  launch_warps("marking starts", plan.trie.is_full ? segment_mark_starts<true> : segment_mark_starts<false>, plan, 0,
               stream, entries, bits, match_counts);
}

void list_matches(const Plan& plan, const std::uint64_t* first_matches, Match* matches, cudaStream_t stream) {
  launch_warps("listing matches", segment_list_matches, plan, 0, stream, first_matches, matches);
}

void count_words(const Plan& plan, const std::uint8_t* entries, std::uint64_t* counters, std::uint64_t* stray_bits,
                 cudaStream_t stream) {
  launch_warps("counting words", plan.trie.is_full ? segment_count_words<true> : segment_count_words<false>, plan,
               2 * plan.counter_slots * sizeof(std::uint32_t), stream, entries, counters, stray_bits);
}

void gather_counts(TrieView trie, std::uint64_t* counters, const std::uint32_t* slots, std::size_t words,
                   std::uint64_t* counts, cudaStream_t stream) {
  std::uint64_t* const handed_down = trie.is_full ? counters + plane_size + trie.last_slot + 1 : nullptr;
  if (trie.is_full) {
    launch("counting prefixes", segment_count_prefixes, threads_for(words), stream, trie, counters, slots, words,
           handed_down);
  }
  launch("gathering counts", segment_gather_counts, threads_for(plane_size + words), stream, counters, handed_down,
         slots, words, counts);
}

}  // namespace breakeven::segment
