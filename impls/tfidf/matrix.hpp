#pragma once

#include <cstdint>
#include <string_view>

#include "harness/runtime/host_array.hpp"

namespace breakeven::tfidf {

/// Documents by terms, in compressed sparse rows. Terms are sorted by bytes, and each row by term. No zero is stored.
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

  std::string_view term(std::size_t column) const {
    return {term_text.data() + term_offsets[column], term_offsets[column + 1] - term_offsets[column]};
  }

  std::size_t bytes() const {
    return row_offsets.bytes() + columns.bytes() + values.bytes() + term_offsets.bytes() + term_text.bytes() +
           frequencies.bytes();
  }
};

/// A view of the same arrays in GPU memory.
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
