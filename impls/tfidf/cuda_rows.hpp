#pragma once

#include "impls/tfidf/cuda_tokens.hpp"

namespace breakeven::tfidf {

/// A stretch of one document's tokens that one block counts.
struct Piece {
  std::uint32_t document;
  std::uint32_t first;
  std::uint32_t end;
  std::uint32_t is_whole;
};

/// Part of a count, for a document that is not counted in one go.
struct Spill {
  std::uint32_t document;
  std::uint32_t term;
  std::uint32_t count;
};

struct CountingShape {
  unsigned threads;
  unsigned slots;  ///< a power of two
  unsigned most_tokens;
};

/// Stages three and four: counts each document's terms in shared memory, and adds to their frequencies. What overflows
/// a block's table, or was split over blocks or chunks, is spilled and merged in a table in global memory.
class RowCounter {
 public:
  /// Zero picks the default for long documents.
  RowCounter(Ledger& ledger, unsigned threads, unsigned slots);

  void clear() { carried_ = 0; }

  /// Deals the documents to blocks, checks their bounds, and zeroes their rows' lengths.
  void plan(const Chunk& chunk, const Tokens& tokens, RawRows rows);

  /// The most entries that count() and merge() will store. Like count(), it needs the counters as plan() left them.
  std::size_t most_entries() const { return std::size_t{ledger_->chunk.tokens} + carried_; }

  void count(const Tokens& tokens, const std::uint32_t* term_of_spelling, RawRows rows, Frequencies frequencies);

  /// Needs the counters as count() left them. False if there was nothing to merge.
  bool merge(const Chunk& chunk, RawRows rows, Frequencies frequencies);

 private:
  Ledger& ledger_;
  std::array<CountingShape, size_classes> shapes_;
  std::array<DeviceArray<Piece>, size_classes> pieces_;
  DeviceArray<Spill> spills_;
  /// The spills that stand for the earlier chunks of an unfinished document.
  std::uint32_t carried_ = 0;
  DeviceArray<std::uint64_t> merge_keys_;
  DeviceArray<std::uint32_t> merge_counts_;
  DeviceArray<std::uint32_t> merge_places_;
};

}  // namespace breakeven::tfidf
