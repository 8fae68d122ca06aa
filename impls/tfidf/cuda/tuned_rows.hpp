#pragma once

#include "impls/tfidf/cuda/tuned_spills.hpp"
#include "impls/tfidf/cuda/tuned_tokens.hpp"

namespace breakeven::tfidf {

/// A stretch of one document's tokens that one block counts.
struct Piece {
  std::uint32_t document;
  std::uint32_t first;
  std::uint32_t end;
  std::uint32_t is_whole;
};

struct CountingShape {
  unsigned threads;
  unsigned slots;  ///< a power of two
  unsigned most_tokens;
};

/// Stage three: counts each document's terms in shared memory. What overflows
/// a block's table, or was split over blocks or chunks, is spilled and merged.
class RowCounter {
 public:
  /// Zero picks the default for long documents.
  RowCounter(Ledger& ledger, unsigned threads, unsigned slots);

  void clear() { merger_.clear(); }

  /// Deals the documents to blocks, checks their bounds, and zeroes their rows' lengths.
  void plan(const Chunk& chunk, const Tokens& tokens, RawRows rows);

  /// The most entries that count() and merge() will store. Like count(), it needs the counters as plan() left them.
  std::size_t most_entries() const { return std::size_t{ledger_->chunk.tokens} + merger_.carried(); }

  void count(const Chunk& chunk, const Tokens& tokens, const std::uint32_t* term_of_spelling, RawRows rows);

  /// Needs the counters as count() left them. False if there was nothing to merge.
  bool merge(const Chunk& chunk, RawRows rows) { return merger_.merge(chunk, rows); }

 private:
  Ledger& ledger_;
  std::array<CountingShape, document_classes> shapes_;
  std::array<DeviceArray<Piece>, document_classes> pieces_;
  SpillMerger merger_;
};

}  // namespace breakeven::tfidf
