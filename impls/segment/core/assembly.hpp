#pragma once

#include <span>

#include "impls/segment/boundaries.hpp"

namespace breakeven::segment {

/// Joins the boundaries of a text's pieces, which threads deliver in any order.
class Assembly {
 public:
  /// Begins a text. `cuts` are the borders of its pieces, and rise from zero to its size.
  void start(std::span<const std::size_t> cuts);

  /// Takes one piece's bitmap, whose bit 0 stands for the piece's first byte. No bit may be set past its last.
  void put_bits(std::size_t piece, std::span<const std::uint64_t> bits);

  /// Returns the piece's list, which starts empty. The caller fills it with places in the whole text.
  std::vector<Match>& matches(std::size_t piece) { return matches_[piece]; }

  Boundaries& finish(int threads);

 private:
  std::vector<std::size_t> cuts_;
  std::vector<std::vector<Match>> matches_;
  Boundaries result_;
};

}  // namespace breakeven::segment
