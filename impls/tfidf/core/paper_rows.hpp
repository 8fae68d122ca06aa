#pragma once

#include "impls/tfidf/core/backends.hpp"
#include "impls/tfidf/core/weight.hpp"

namespace breakeven::tfidf {

/// The document tables that the paper's variants keep on the host, and their fifth stage.
class PaperRows {
 public:
  struct Entry {
    std::uint32_t term;  ///< its place in the occurrence table
    std::uint32_t count;
  };

  void clear();

  /// Adds a document with `size` entries, and returns its number.
  std::size_t add(std::size_t size);
  std::span<Entry> operator[](std::size_t row) {
    return {entries_.data() + offsets_[row], entries_.data() + offsets_[row + 1]};
  }

  /// Weighs every entry by the occurrence table, and then sorts terms and rows into the matrix.
  void complete(std::span<const std::string_view> terms, std::span<const std::uint32_t> frequencies, Weigher weigher,
                Matrix& matrix, int threads);

 private:
  HostArray<Entry> entries_;
  std::vector<std::uint64_t> offsets_{0};
};

}  // namespace breakeven::tfidf
