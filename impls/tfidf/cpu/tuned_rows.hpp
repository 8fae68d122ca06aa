#pragma once

#include <span>
#include <vector>

#include "impls/tfidf/core/weight.hpp"
#include "impls/tfidf/matrix.hpp"

namespace breakeven::tfidf {

/// Rows that one Counter stored one after another.
struct StoredRows {
  const std::uint32_t* words;
  std::size_t first_row;
  std::size_t rows;
  /// How many entries of each row get a weight of zero, which the matrix does not store.
  std::size_t zeros;
};

/// Weighs the rows and sorts each into its place in the matrix.
void write_rows(StoredRows stored, std::span<const ColumnOfTerm> terms, Weigher weigher, Matrix& matrix);

}  // namespace breakeven::tfidf
