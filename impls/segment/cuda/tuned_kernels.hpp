#pragma once

#include "harness/runtime/cuda.hpp"
#include "impls/segment/core/trie_view.hpp"
#include "impls/segment/segment.hpp"

namespace breakeven::segment {

/// What a warp decodes at a time.
inline constexpr std::size_t tile_bytes = 512;

/// The algorithm's state between two characters: how many more the last word covers, or this if a run takes the next
/// character.
inline constexpr std::uint32_t in_run = 255;

/// Text in GPU memory. If more follows, `size` is a multiple of a tile and the trie's `bytes_ahead` are readable after
/// it.
struct Chunk {
  const char* text;
  std::size_t size;
  std::size_t readable;
  /// Of its first byte in the whole text.
  std::uint64_t origin;
};

/// A chunk is cut into stretches of whole tiles. A warp reads one from end to end.
struct Plan {
  Chunk chunk;
  TrieView trie;
  std::uint32_t stretch_bytes;
  std::uint32_t stretches;
  unsigned blocks;
  unsigned threads;
  std::uint32_t counter_slots;
};

/// What the driver keeps of each block's shared memory.
inline constexpr std::size_t reserved_shared_bytes = 1024;
std::size_t shared_bytes_a_warp(const TrieView& trie);

/// The state in which each stretch is left, as a function of that in which it is entered.
struct Seams {
  static constexpr std::uint16_t unsettled = 0xffff;
  /// The state, where it does not depend on the entry.
  std::uint16_t* settled;
  /// Otherwise a row for the stretch, by entry. A run has the last place.
  std::uint8_t* exits;
  std::uint32_t row_size;
  /// The result.
  std::uint8_t* entries;
};

/// The two states lie in GPU memory, and apart.
void find_entries(const Plan& plan, Seams seams, const std::uint8_t* before, std::uint8_t* after, cudaStream_t stream);

/// A bitmap needs room for whole tiles. Under `full`, it also counts each stretch's matches, and puts a zero after
/// them.
void mark_starts(const Plan& plan, const std::uint8_t* entries, std::uint64_t* bits, std::uint64_t* match_counts,
                 cudaStream_t stream);

/// `first_matches` says where in `matches` those of each stretch start.
void list_matches(const Plan& plan, const std::uint64_t* first_matches, Match* matches, cudaStream_t stream);

/// Adds to the counters, and marks where strays start.
void count_words(const Plan& plan, const std::uint8_t* entries, std::uint64_t* counters, std::uint64_t* stray_bits,
                 cudaStream_t stream);

/// Brings the counters into a Tally's order. Under `full`, a zero for each slot must follow them.
void gather_counts(TrieView trie, std::uint64_t* counters, const std::uint32_t* slots, std::size_t words,
                   std::uint64_t* counts, cudaStream_t stream);

struct StraySlot {
  std::uint64_t key;
  std::uint64_t count;
};

struct StrayStatus {
  std::uint64_t distinct;
  std::uint64_t listed;
  /// One more than the start of a run that goes on into the next chunk, or zero.
  std::uint64_t open_run;
};

/// `slots`, a power of two, and the status must be zero. It is incomplete if over half of the slots get taken.
struct StrayTable {
  StraySlot* slots;
  std::size_t size;
  StrayStatus* status;
};

/// `list` has room for half of the table.
void count_strays(const Plan& plan, const std::uint64_t* stray_bits, StrayTable table, StrayCount* list,
                  cudaStream_t stream);

}  // namespace breakeven::segment
