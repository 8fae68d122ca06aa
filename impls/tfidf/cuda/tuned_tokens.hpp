#pragma once

#include "impls/tfidf/core/token_marks.hpp"
#include "impls/tfidf/cuda/tuned_state.hpp"

namespace breakeven::tfidf {

/// A token of up to 16 bytes as it is written, but with ASCII in lower case, and padded with zeros. It is also a slot
/// of the table of spellings, where a half that is all ones is free.
struct alignas(16) Spelling {
  std::uint64_t low;
  std::uint64_t high;
};

/// A token of more than 16 bytes. It is not looked up in the table: each occurrence counts as a new spelling.
struct LongToken {
  std::uint32_t start;
  std::uint32_t length;
  std::uint32_t term_offset;  ///< where its term may be written
};

/// A view of what a Tokenizer found in one chunk.
struct TokenizerView {
  static constexpr std::uint32_t tile_bytes = 1024;

  std::uint32_t* marks;        ///< a bit for each byte that belongs to a token
  std::uint64_t* tile_starts;  ///< how many tokens start before each tile
  /// For each token in order, its slot in `table`, or the table's size plus its place in `long_tokens`.
  std::uint32_t* spellings;
  Spelling* table;
  int table_bits;
  std::uint32_t* new_slots;  ///< the slots of `table` that this chunk filled
  std::uint32_t room;        ///< how many slots it may fill
  LongToken* long_tokens;

  BREAKEVEN_HOST_DEVICE std::uint32_t table_size() const { return 1U << table_bits; }
};

/// Stage one: finds a chunk's tokens, without regard to documents, and gives each distinct spelling a number.
class Tokenizer {
 public:
  Tokenizer(EngineState& state, AlphabetView alphabet, unsigned block_threads);

  /// Forgets all spellings.
  void clear();

  /// Returns a view that is valid until the next call. If the table is too small, the kernels set `spellings_full` in
  /// the counters, and the view is of no use.
  TokenizerView tokenize(const Chunk& chunk);

  /// Makes the table larger and empties it. Nothing is lost, as it is only a cache in front of the vocabulary.
  void enlarge();

  void note_new_spellings(std::uint32_t count) { used_ += count; }

 private:
  EngineState& state_;
  AlphabetView alphabet_;
  unsigned block_threads_;
  int table_bits_ = 0;
  bool is_fresh_ = true;  ///< no chunk has used the table since it was cleared
  std::uint32_t used_ = 0;
  DeviceArray<std::uint32_t> marks_;
  DeviceArray<std::uint64_t> tile_starts_;
  DeviceArray<std::uint32_t> spellings_;
  DeviceArray<Spelling> table_;
  DeviceArray<std::uint32_t> new_slots_;
  DeviceArray<LongToken> long_tokens_;
  DeviceArray<std::byte> scratch_;
};

}  // namespace breakeven::tfidf
