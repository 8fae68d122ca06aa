#pragma once

#include <span>

#include "impls/segment/boundaries.hpp"

namespace breakeven::segment {

/// Joins the boundaries of a text's pieces, which threads deliver in any order.
class Assembly {
 public:
  /// `cuts` rise from zero to the text's size.
  void start(std::span<const std::size_t> cuts);

  /// Bit zero is the piece's first byte, and no bit lies past its last.
  void put_bits(std::size_t piece, std::span<const std::uint64_t> bits);

  /// Empty, to be filled with places in the whole text.
  std::vector<Match>& matches(std::size_t piece) { return matches_[piece]; }

  Boundaries& finish(int threads);

 private:
  std::vector<std::size_t> cuts_;
  std::vector<std::vector<Match>> matches_;
  Boundaries result_;
};

}  // namespace breakeven::segment
