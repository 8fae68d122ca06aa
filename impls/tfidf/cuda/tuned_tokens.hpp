#pragma once

#include "impls/tfidf/core/alphabet.hpp"
#include "impls/tfidf/cuda/tuned_state.hpp"

namespace breakeven::tfidf {

/// A token of up to 16 bytes, with ASCII folded to lower case and padded with zeros. A half that is all ones is free.
struct alignas(16) Spelling {
  std::uint64_t low;
  std::uint64_t high;
};

/// A longer one is not interned: each occurrence is a spelling of its own.
struct LongToken {
  std::uint32_t start;
  std::uint32_t length;
  std::uint32_t term_offset;  ///< where its term may be written
};

/// A chunk's tokens.
struct Tokens {
  static constexpr std::uint32_t tile_bytes = 1024;

  std::uint32_t* marks;        ///< a bit for each byte that belongs to a token
  std::uint64_t* tile_starts;  ///< how many tokens start before each tile
  /// For each token in order, its slot in `table`, or the table's size plus its place in `long_tokens`.
  std::uint32_t* spellings;
  Spelling* table;
  int table_bits;
  std::uint32_t* new_slots;  ///< those that this chunk filled
  std::uint32_t room;        ///< how many it may fill
  LongToken* long_tokens;

  BREAKEVEN_HOST_DEVICE std::uint32_t table_size() const { return 1U << table_bits; }

  /// The bytes among 32 at which a token starts.
  BREAKEVEN_HOST_DEVICE static std::uint32_t starts(std::uint32_t marks, std::uint32_t marks_before) {
    return marks & ~(marks << 1 | marks_before >> 31);
  }
};

/// Stage one: finds the tokens by bytes, whatever the documents, and interns their spellings.
class Tokenizer {
 public:
  Tokenizer(Ledger& ledger, Alphabet alphabet, unsigned block_threads);

  /// Forgets all spellings.
  void clear();

  /// Sets `spellings_full` if the table is too small, and the tokens are then of no use.
  Tokens tokenize(const Chunk& chunk);

  /// The table is only a cache of the vocabulary, so it starts again empty.
  void enlarge();

  void note_new_spellings(std::uint32_t count) { used_ += count; }

 private:
  Ledger& ledger_;
  Alphabet alphabet_;
  unsigned block_threads_;
  int table_bits_ = 0;
  bool table_is_stale_ = true;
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
