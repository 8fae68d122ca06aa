#pragma once

#include "impls/tfidf/cuda/tuned_state.hpp"

namespace breakeven::tfidf {

/// Part of a count, for a document that is not counted in one go.
struct Spill {
  std::uint32_t document;
  std::uint32_t term;
  std::uint32_t count;
};

/// Where blocks leave their spills. Each adds their number to its document's, and to the chunk's counter.
struct SpillList {
  Spill* spills;
  std::uint32_t* by_document;
};

/// What the first spill of each term gets: a slot of the document's table, and a place in its row.
struct Claim {
  std::uint32_t slot;
  std::uint32_t place;
};

/// Adds up spills in global memory. Each document has a hash table of its own, so that spills which follow each other
/// meet in the same lines of L2.
class SpillMerger {
 public:
  explicit SpillMerger(EngineState& state) : state_(state) {}

  void clear() { carried_ = 0; }

  /// Returns the number of spills that hold the counts from the earlier chunks of an unfinished document.
  std::uint32_t carried() const { return carried_; }

  /// Makes room for up to `most` spills from this chunk.
  SpillList open(const Chunk& chunk, std::size_t most);

  /// Needs the counters as the blocks left them. Returns how many spills it merges, which may be 0.
  std::size_t merge(const Chunk& chunk, RowStoreView rows);

 private:
  EngineState& state_;
  std::uint32_t carried_ = 0;
  DeviceArray<Spill> spills_;
  DeviceArray<std::uint32_t> sizes_;
  DeviceArray<std::uint32_t> firsts_;
  DeviceArray<std::uint64_t> slots_;
  DeviceArray<Claim> claims_;
};

}  // namespace breakeven::tfidf
