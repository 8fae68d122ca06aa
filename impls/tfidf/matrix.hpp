#pragma once

#include <cstdint>
#include <string_view>

#include "harness/runtime/host_array.hpp"

namespace breakeven::tfidf {

/// A row for each document and a column for each term, as compressed sparse rows: row d is the entries of `columns` and
/// `values` from row_offsets[d] to row_offsets[d + 1]. Terms are sorted by their bytes, and each row by column. No zero
/// is stored. A matrix owns its arrays, and can be moved but not copied.
struct Matrix {
  HostArray<std::uint64_t> row_offsets;  ///< one more than there are documents
  HostArray<std::uint32_t> columns;
  HostArray<float> values;
  HostArray<std::uint64_t> term_offsets;  ///< into term_text; one more than there are terms
  HostArray<char> term_text;
  HostArray<std::uint32_t> frequencies;  ///< in how many documents each term occurs
  /// A matrix that was made with a Model has that one's terms: this many. The three arrays before are then empty.
  std::size_t model_terms = 0;

  std::size_t documents() const { return row_offsets.size() == 0 ? 0 : row_offsets.size() - 1; }
  std::size_t terms() const { return frequencies.size() + model_terms; }
  std::size_t entries() const { return columns.size(); }

  /// Returns a column's term, as a view of `term_text`. If a Model made the matrix, ask that.
  std::string_view term(std::size_t column) const {
    return {term_text.data() + term_offsets[column], term_offsets[column + 1] - term_offsets[column]};
  }

  /// Returns the size of all six arrays.
  std::size_t bytes() const {
    return row_offsets.bytes() + columns.bytes() + values.bytes() + term_offsets.bytes() + term_text.bytes() +
           frequencies.bytes();
  }
};

/// A view of compressed sparse rows in host memory. Columns are below `width`, and differ within a row.
struct Rows {
  Rows(std::span<const std::uint64_t> row_offsets, const std::uint32_t* all_columns, const float* all_values,
       std::size_t terms)
      : offsets(row_offsets), columns(all_columns), values(all_values), width(terms) {}
  Rows(const Matrix& matrix)  // NOLINT(google-explicit-constructor)
      : Rows({matrix.row_offsets.data(), matrix.row_offsets.size()}, matrix.columns.data(), matrix.values.data(),
             matrix.terms()) {}

  std::size_t size() const { return offsets.empty() ? 0 : offsets.size() - 1; }
  std::size_t entries() const { return offsets.empty() ? 0 : offsets.back(); }

  std::span<const std::uint64_t> offsets;  ///< from 0, and one more than there are rows
  const std::uint32_t* columns;
  const float* values;
  std::size_t width;
};

/// Returns the dot product of two sparse vectors whose columns rise. It is summed in that order, in double precision.
inline double sparse_dot(std::span<const std::uint32_t> a_columns, const float* a_values,
                         std::span<const std::uint32_t> b_columns, const float* b_values) {
  double sum = 0;
  for (std::size_t i = 0, j = 0; i < a_columns.size() && j < b_columns.size();) {
    const std::uint32_t left = a_columns[i];
    const std::uint32_t right = b_columns[j];
    sum += left == right ? static_cast<double>(a_values[i]) * b_values[j] : 0;
    i += static_cast<std::size_t>(left <= right);
    j += static_cast<std::size_t>(right <= left);
  }
  return sum;
}

/// A view of a Matrix's arrays in GPU memory. They belong to the DeviceEngine that returned it. If a Model made
/// it, the last three are null.
struct DeviceMatrix {
  std::size_t documents = 0;
  std::size_t terms = 0;
  std::size_t entries = 0;
  std::size_t term_bytes = 0;
  std::uint64_t* row_offsets = nullptr;
  std::uint32_t* columns = nullptr;
  float* values = nullptr;
  std::uint64_t* term_offsets = nullptr;
  char* term_text = nullptr;
  std::uint32_t* frequencies = nullptr;
};

}  // namespace breakeven::tfidf
