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

/// What the first spill of a term has won: a slot of the table, and a place in the row.
struct Claim {
  std::uint32_t slot;
  std::uint32_t place;
};

/// Adds up spills in global memory. Each document has a hash table of its own, so that spills which follow each other
/// meet in the same lines of L2.
class SpillMerger {
 public:
  explicit SpillMerger(Ledger& ledger) : ledger_(ledger) {}

  void clear() { carried_ = 0; }

  /// The spills that stand for the earlier chunks of an unfinished document.
  std::uint32_t carried() const { return carried_; }

  /// Makes room for so many more spills of a chunk.
  SpillList open(const Chunk& chunk, std::size_t most);

  /// Needs the counters as the blocks left them. False if there was nothing to merge.
  bool merge(const Chunk& chunk, RawRows rows);

 private:
  Ledger& ledger_;
  std::uint32_t carried_ = 0;
  DeviceArray<Spill> spills_;
  DeviceArray<std::uint32_t> sizes_;
  DeviceArray<std::uint32_t> firsts_;
  DeviceArray<std::uint64_t> slots_;
  DeviceArray<Claim> claims_;
};

}  // namespace breakeven::tfidf
