// Pruning and scikit-learn's weighting, on the host for every backend.
#include <algorithm>
#include <bit>

#include "impls/tfidf/core/backends.hpp"
#include "impls/tfidf/core/phases.hpp"
#include "impls/tfidf/core/weight.hpp"

namespace breakeven::tfidf {
namespace {

constexpr std::uint32_t pruned = UINT32_MAX;

std::uint32_t count_at(const Matrix& matrix, std::size_t entry) {
  return std::bit_cast<std::uint32_t>(matrix.values[entry]);
}

/// Returns the columns that the pruning keeps, in rising order.
std::vector<std::uint32_t> surviving_columns(const Matrix& matrix, const Pruning& pruning) {
  std::vector<std::uint32_t> columns;
  for (std::uint32_t column = 0; column < matrix.terms(); ++column) {
    const std::uint32_t frequency = matrix.frequencies[column];
    // A quotient rounds as the user's decimal does, where 0.29 x 100 would fall short of 29.
    const double share = frequency / static_cast<double>(matrix.documents());
    if (frequency >= pruning.min_df && share <= pruning.max_df) columns.push_back(column);
  }
  if (pruning.max_features == 0 || columns.size() <= pruning.max_features) return columns;

  std::vector<std::uint64_t> totals(matrix.terms());
  for (std::size_t entry = 0; entry < matrix.entries(); ++entry)
    totals[matrix.columns[entry]] += count_at(matrix, entry);
  std::ranges::stable_sort(columns, std::greater(), [&](std::uint32_t column) { return totals[column]; });
  columns.resize(pruning.max_features);
  std::ranges::sort(columns);
  return columns;
}

/// Removes all other terms from the matrix's vocabulary. Returns each old column's new one, or `pruned`.
std::vector<std::uint32_t> keep_terms(Matrix& matrix, const std::vector<std::uint32_t>& survivors) {
  std::vector<std::uint32_t> renumbered(matrix.terms(), pruned);
  std::uint64_t text_size = 0;
  for (std::uint32_t column = 0; column < survivors.size(); ++column) {
    const std::string_view term = matrix.term(survivors[column]);
    std::memmove(&matrix.term_text[text_size], term.data(), term.size());
    matrix.term_offsets[column] = text_size;
    matrix.frequencies[column] = matrix.frequencies[survivors[column]];
    renumbered[survivors[column]] = column;
    text_size += term.size();
  }
  matrix.term_offsets[survivors.size()] = text_size;
  matrix.term_offsets.resize(survivors.size() + 1);
  matrix.frequencies.resize(survivors.size());
  matrix.term_text.resize(text_size);
  return renumbered;
}

}  // namespace

void make_unit_length(std::span<float> row) {
  double squares = 0;
  for (const double value : row) squares += value * value;
  const double scale = 1 / std::sqrt(squares);
  for (float& value : row) value = static_cast<float>(value * scale);
}

void reweigh(Matrix& matrix, const Options& options) {
  const Phase phase(phases::weigh);
  const std::vector<std::uint32_t> renumbered = keep_terms(matrix, surviving_columns(matrix, options.pruning));
  const bool as_sklearn = options.weighting == Weighting::sklearn;
  const Weigher weigher{matrix.documents(), false};
  std::vector<float> idfs;
  for (const std::uint32_t frequency : matrix.frequencies) {
    const double smoothed = std::log((static_cast<double>(matrix.documents()) + 1) / (frequency + 1.0)) + 1;
    idfs.push_back(as_sklearn ? static_cast<float>(smoothed) : weigher.idf(frequency));
  }

  std::uint64_t size = 0;
  for (std::uint64_t row = 0, begin = 0; row < matrix.documents(); ++row) {
    const std::uint64_t end = matrix.row_offsets[row + 1];
    std::uint64_t kept_tokens = 0;
    for (std::uint64_t entry = begin; entry < end; ++entry) kept_tokens += count_at(matrix, entry);
    const float scale = as_sklearn ? 1 : Weigher::scale(kept_tokens);
    for (; begin < end; ++begin) {
      const std::uint32_t column = renumbered[matrix.columns[begin]];
      if (column == pruned || idfs[column] == 0) continue;
      matrix.columns[size] = column;
      matrix.values[size++] = weigher.weight(count_at(matrix, begin), scale, idfs[column]);
    }
    matrix.row_offsets[row + 1] = size;
    if (as_sklearn) make_unit_length({matrix.values.data() + matrix.row_offsets[row], matrix.values.data() + size});
  }
  matrix.columns.resize(size);
  matrix.values.resize(size);
}

}  // namespace breakeven::tfidf
