#pragma once

#include "impls/tfidf/cpu_vocabulary.hpp"

namespace breakeven::tfidf {

/// The tokens of a stretch of text that is small enough to stay in L1.
struct Window {
  static constexpr std::size_t most_bytes = 2048;
  static constexpr std::size_t most_tokens = most_bytes / 2;

  /// How much text it covers. No token crosses its end.
  std::size_t bytes = 0;
  std::size_t tokens = 0;
  /// Where each token starts and ends. The spare ones let a block be written without counting.
  std::array<std::uint16_t, most_bytes + 64> edges;
  std::array<std::uint32_t, most_tokens> terms;

  std::size_t start(std::size_t token) const { return edges[2 * token]; }
};

/// Fills `window` from the start of `text`, which no token enters or leaves.
void scan_window(std::string_view text, SpellingCache& cache, SpellingCache::Scratch& scratch, Window& window);

}  // namespace breakeven::tfidf
