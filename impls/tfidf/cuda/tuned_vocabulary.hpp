#pragma once

#include "impls/tfidf/core/term_rules.hpp"
#include "impls/tfidf/cuda/tuned_tokens.hpp"

namespace breakeven::tfidf {

/// A view of a Vocabulary's terms, which are numbered as they first appear.
struct VocabularyView {
  char* text;
  std::uint64_t* starts;
  std::uint32_t* lengths;
  std::uint32_t* frequencies;
};

/// Stage two: makes a term of each new spelling, and gives each distinct term a number. Its tables grow as needed.
class Vocabulary {
 public:
  Vocabulary(EngineState& state, const TermRulesView& rules) : state_(state), rules_(rules) {}

  void clear();

  /// Needs the counters as the tokenizer left them. Returns each spelling's term, or `absent` if it gives none.
  /// On the way it requests the counters, which then have all but the new terms.
  const std::uint32_t* add(const Chunk& chunk, const TokenizerView& tokens);

  /// Follows add(), for a chunk of whole documents whose tokens end at `token_ends`. It numbers their n-grams, and
  /// gives `tokens` a spelling for each place at which one may start. Returns those spellings' terms, as add() does.
  const std::uint32_t* add_ngrams(Ngrams ngrams, const std::uint32_t* token_ends, std::uint32_t documents,
                                  TokenizerView& tokens);

  /// Needs the counters that add() requested. Returns true if some term lacked room, so that add() took its spelling
  /// for a stop word. The chunk must then be tokenized afresh, and will find more room.
  bool grow_if_lacking();

  /// Stage four: each stored entry from `first_entry` on adds one to its term's frequency. There are at most `most`.
  void count_documents(const std::uint32_t* stored, std::size_t first_entry, std::size_t most);

  VocabularyView terms() const { return {text_.data(), starts_.data(), lengths_.data(), frequencies_.data()}; }

 private:
  void make_room(std::size_t terms, std::size_t bytes);

  EngineState& state_;
  TermRulesView rules_;
  /// A slot has a term's hash in its high half, and its number in the low.
  DeviceArray<std::uint64_t> slots_;
  int slot_bits_ = 10;
  DeviceArray<char> text_;
  DeviceArray<std::uint64_t> starts_;
  DeviceArray<std::uint32_t> lengths_;
  DeviceArray<std::uint32_t> frequencies_;
  DeviceArray<std::uint32_t> term_of_spelling_;
  std::size_t spellings_known_ = 0;
  DeviceArray<char> draft_text_;
  DeviceArray<char> spare_text_;
  /// Its first size does for the odd word that outgrows its usual room, so that most corpora take no chunk twice.
  std::size_t spare_bytes_ = 4096;
  DeviceArray<std::uint32_t> draft_words_;
  DeviceArray<std::uint64_t> ngram_starts_;
  DeviceArray<LongToken> ngram_rooms_;
  DeviceArray<std::uint32_t> ngram_spellings_;
  DeviceArray<std::byte> scratch_;
};

}  // namespace breakeven::tfidf
