#pragma once

#include <cstdint>

#include "harness/runtime/backend.hpp"
#include "impls/tfidf/tokens.hpp"

namespace breakeven::tfidf {

/// Returns how many n-grams start at a token, at most.
BREAKEVEN_HOST_DEVICE inline unsigned places_a_token(Ngrams ngrams) {
  return static_cast<unsigned>(ngrams.most - ngrams.least + 1);
}

/// How the tuned kernels find n-grams. Each token has a place for each length of n-gram, and a thread takes each place.
/// With 1 to 2 words, "a the b" has the places a, "a b", none, none, b and none.
struct NgramPlaces {
  Ngrams ngrams;
  const std::uint32_t* spellings;         ///< of each token
  const std::uint32_t* term_of_spelling;  ///< all ones for a stop word
  const std::uint32_t* token_ends;        ///< of each document
  std::uint32_t documents;

  /// Writes the terms of the place's words, and returns their number. That is 0 if no n-gram starts there.
  BREAKEVEN_HOST_DEVICE unsigned words_at(std::uint32_t place, std::uint32_t* words) const {
    std::uint32_t token = place / places_a_token(ngrams);
    const auto wanted = static_cast<unsigned>(ngrams.least + place % places_a_token(ngrams));
    if (term_of_spelling[spellings[token]] == UINT32_MAX) return 0;
    unsigned found = 0;
    for (const std::uint32_t end = end_of_document(token); token < end && found < wanted; ++token) {
      if (const std::uint32_t term = term_of_spelling[spellings[token]]; term != UINT32_MAX) words[found++] = term;
    }
    return found == wanted ? found : 0;
  }

  BREAKEVEN_HOST_DEVICE std::uint32_t end_of_document(std::uint32_t token) const {
    std::uint32_t low = 0;
    for (std::uint32_t high = documents - 1; low < high;) {
      const std::uint32_t middle = low + (high - low) / 2;
      if (token_ends[middle] > token) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return token_ends[low];
  }
};

}  // namespace breakeven::tfidf
