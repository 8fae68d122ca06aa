#pragma once

#include <hwy/base.h>

#include <span>
#include <string_view>
#include <vector>

#include "impls/tfidf/matrix.hpp"

namespace breakeven::tfidf {

/// Sorts a vocabulary by its bytes, on all threads. It keeps its buffers for the next.
class TermSorter {
 public:
  /// Sorts `terms` into the matrix with their frequencies. An empty term is left out. Returns each one's column, until
  /// the next call.
  std::span<const std::uint32_t> order_terms(std::span<const std::string_view> terms,
                                             std::span<const std::uint32_t> frequencies, Matrix& matrix, int threads);

 private:
  void make_keys(std::span<const std::string_view> terms, int threads);
  void sort_keys(std::span<const std::string_view> terms, int threads);

  HostArray<hwy::uint128_t> unsorted_;
  HostArray<hwy::uint128_t> keys_;
  std::vector<std::uint32_t> places_;
  HostArray<std::uint32_t> columns_;
};

}  // namespace breakeven::tfidf
