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

  std::size_t documents() const { return row_offsets.size() == 0 ? 0 : row_offsets.size() - 1; }
  std::size_t terms() const { return frequencies.size(); }
  std::size_t entries() const { return columns.size(); }

  /// Returns a column's term, as a view of `term_text`.
  std::string_view term(std::size_t column) const {
    return {term_text.data() + term_offsets[column], term_offsets[column + 1] - term_offsets[column]};
  }

  /// Returns the size of all six arrays.
  std::size_t bytes() const {
    return row_offsets.bytes() + columns.bytes() + values.bytes() + term_offsets.bytes() + term_text.bytes() +
           frequencies.bytes();
  }
};

/// A view of a Matrix's arrays in GPU memory. They belong to the DeviceEngine that returned it.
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
