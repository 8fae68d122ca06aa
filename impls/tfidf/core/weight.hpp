#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "harness/runtime/backend.hpp"

namespace breakeven::tfidf {

/// The largest count of one term in one document. It is half the range, so a sum passes it before it can wrap round.
inline constexpr std::uint32_t largest_count = std::uint32_t{1} << 31;

/// A term's place in the matrix, and the factor of its weights.
struct alignas(8) ColumnOfTerm {
  std::uint32_t column;
  /// Zero if the term's entries are not stored.
  float idf;
};

/// Computes the paper's weights. With `keeps_counts`, it gives each count's own bits instead, for reweigh() to read.
struct Weigher {
  std::size_t documents;
  bool keeps_counts;

  /// Returns whether a term's weights are all zero, and so are not stored. That is the case if every document has it.
  BREAKEVEN_HOST_DEVICE bool drops(std::uint32_t frequency) const { return !keeps_counts && frequency == documents; }

  /// Returns the inverse document frequency, which is zero for a term that is dropped.
  BREAKEVEN_HOST_DEVICE float idf(std::uint32_t frequency) const {
    return keeps_counts ? 1 : static_cast<float>(log(static_cast<double>(documents) / frequency));
  }

  BREAKEVEN_HOST_DEVICE static float scale(std::uint64_t kept_tokens) { return 1 / static_cast<float>(kept_tokens); }

  BREAKEVEN_HOST_DEVICE float weight(std::uint32_t count, float row_scale, float term_idf) const {
    float value = static_cast<float>(count) * row_scale * term_idf;
    if (keeps_counts) memcpy(&value, &count, sizeof(value));
    return value;
  }
};

}  // namespace breakeven::tfidf
