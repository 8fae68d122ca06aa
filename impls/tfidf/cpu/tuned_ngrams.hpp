#pragma once

#include "harness/runtime/host/interner.hpp"
#include "impls/tfidf/tokens.hpp"

namespace breakeven::tfidf {

/// Numbers the n-grams of one thread's documents, in the table that numbers the words. Until spell_out_ngrams(), an
/// n-gram's text there is a key: the byte 0xff, which UTF-8 never has, and then the numbers of its words.
class NgramMaker {
 public:
  NgramMaker(Ngrams range, Interner& terms, Interner::Writer& writer) : range_(range), terms_(terms), writer_(writer) {}

  /// Takes a document's next words, without the stop words. Returns the n-grams that end with them, in a
  /// view that lasts until the next call.
  std::span<const std::uint32_t> add(std::span<const std::uint32_t> words);

  void end_document() { words_.clear(); }

 private:
  Ngrams range_;
  Interner& terms_;
  Interner::Writer& writer_;
  /// The document's last words, as many as the next n-gram can reach back to.
  std::vector<std::uint32_t> words_;
  std::vector<char> key_text_;
  std::vector<std::string_view> keys_;
  std::vector<std::uint32_t> numbers_;
};

/// Replaces each key among the terms with its words, joined by spaces. The result owns that text.
std::vector<std::string> spell_out_ngrams(std::vector<std::string_view>& terms, int threads);

}  // namespace breakeven::tfidf
