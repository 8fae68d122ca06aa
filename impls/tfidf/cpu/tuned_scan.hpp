#pragma once

#include <array>

#include "impls/tfidf/cpu/tuned_spellings.hpp"

namespace breakeven::tfidf {

/// Turns text into terms for one thread. It takes a window of text at a time, which is small enough to stay in L1.
struct Scanner {
  static constexpr std::size_t most_bytes = 2048;
  static constexpr std::size_t most_tokens = most_bytes / 2;
  static constexpr int recent_bits = 14;

  explicit Scanner(SpellingCache& shared) : cache(shared), reader(shared.add_reader()) {}

  /// Finds the tokens and terms of a window at the start of `text`. The text must not start or end inside a token.
  void scan(std::string_view text);

  /// How much text the window covers. No token crosses its end.
  std::size_t bytes = 0;
  /// The tokens that are no stop words: their number, where each starts, and its term.
  std::size_t tokens = 0;
  std::array<std::uint32_t, most_tokens> starts{};
  std::array<std::uint32_t, most_tokens> terms{};

  /// Where every token starts and ends. The spare ones let whole vectors be written.
  std::array<std::uint32_t, most_bytes + 64> edges{};

  struct Recent {
    std::uint64_t head;
    std::uint32_t rest;
    std::uint32_t term;
  };
  /// The last short spelling that was seen with each hash. Common spellings lie close together here, unlike in the
  /// shared cache, so this table stays in the core's own caches.
  std::array<Recent, 1 << recent_bits> recent{};
  std::array<Lookup, most_tokens> lookups{};
  SpellingCache& cache;
  SpellingCache::Reader reader;
};

}  // namespace breakeven::tfidf
