#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "harness/runtime/backend.hpp"
#include "impls/tfidf/weighting.hpp"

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

/// Turns a row's counts into the weights of any Weighting. It goes through the row twice: for its length and its norm,
/// and then for the weights.
struct RowFormula {
  Weighting weighting;
  Formula formula;
  double mean_length;

  /// Returns what a row's weights take from its length.
  BREAKEVEN_HOST_DEVICE float row_factor(std::uint64_t length) const {
    if (weighting != Weighting::bm25) return weighting == Weighting::paper ? Weigher::scale(length) : 1;
    return static_cast<float>(formula.k1 * (1 - formula.b + formula.b * static_cast<double>(length) / mean_length));
  }

  BREAKEVEN_HOST_DEVICE float weight(std::uint32_t count, float factor, float idf) const {
    auto tf = static_cast<float>(count);
    if (formula.tf == TermFrequency::binary) tf = 1;
    if (formula.tf == TermFrequency::sublinear && count > 1)
      tf = static_cast<float>(1 + log(static_cast<double>(count)));
    return weighting == Weighting::bm25 ? tf / (tf + factor) * idf : tf * factor * idf;
  }

  BREAKEVEN_HOST_DEVICE bool normalises() const {
    return weighting == Weighting::sklearn && formula.norm != Norm::none;
  }

  /// A row's norm follows from the sum of these.
  BREAKEVEN_HOST_DEVICE double part_of_norm(double value) const {
    return formula.norm == Norm::l2 ? value * value : fabs(value);
  }
  BREAKEVEN_HOST_DEVICE double to_unit_length(double sum) const {
    return 1 / (formula.norm == Norm::l2 ? sqrt(sum) : sum);
  }
};

/// How a matrix of counts becomes one of weights.
struct WeighingPlan {
  /// By the counts' columns.
  std::vector<ColumnOfTerm> terms;
  RowFormula rows;
};

}  // namespace breakeven::tfidf
