#pragma once

#include "impls/tfidf/cuda/tuned_spills.hpp"
#include "impls/tfidf/cuda/tuned_tokens.hpp"

namespace breakeven::tfidf {

/// The tokens of one document that one block or warp counts. `is_whole` is 1 if the document has no others.
struct Piece {
  std::uint32_t document;
  std::uint32_t first;
  std::uint32_t end;
  std::uint32_t is_whole;
};

/// How the documents of one class are counted.
struct CountingShape {
  unsigned threads;      ///< of a block
  unsigned slots;        ///< of a document's hash table; a power of two
  unsigned most_tokens;  ///< of a document in this class
};

/// Stage three: counts each document's terms in shared memory. If a document overflows its table, or is split over
/// blocks or chunks, the partial counts are spilled to global memory and merged there.
class RowCounter {
 public:
  /// `threads` and `slots` shape the blocks for long documents. Zero picks the default. With n-grams, count() gets
  /// several places for each of the tokens that plan() got.
  RowCounter(EngineState& state, unsigned threads, unsigned slots, unsigned places_a_token);

  void clear() { merger_.clear(); }

  /// Sorts the documents into their classes, checks their bounds, and zeroes their rows' lengths.
  void plan(const Chunk& chunk, const TokenizerView& tokens, RowStoreView rows);

  /// Returns where each document's tokens end, as plan() found it.
  const std::uint32_t* token_ends() const { return token_ends_.data(); }

  /// Returns the most entries that count() and merge() will store. Like count(), it needs the counters from plan().
  std::size_t most_entries() const { return std::size_t{state_->chunk.tokens} + merger_.carried(); }

  void count(const Chunk& chunk, const TokenizerView& tokens, const std::uint32_t* term_of_spelling, RowStoreView rows);

  /// Needs the counters as count() left them. Returns how many partial counts it merges, which may be 0.
  std::size_t merge(const Chunk& chunk, RowStoreView rows) { return merger_.merge(chunk, rows); }

 private:
  EngineState& state_;
  std::array<CountingShape, document_classes> shapes_;
  std::array<DeviceArray<Piece>, document_classes> pieces_;
  unsigned places_a_token_;
  DeviceArray<std::uint32_t> token_ends_;
  SpillMerger merger_;
};

}  // namespace breakeven::tfidf
