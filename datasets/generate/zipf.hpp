#pragma once

#include <cstdint>
#include <vector>

#include "harness/runtime/random.hpp"

namespace breakeven::datasets {

/// Draws ranks from [0, size), rank r with a weight of (r + 1) to the power of -exponent. The first thousand ranks
/// have their exact weights; later ones share theirs within bands 0.2% wide, which keeps the table small. It uses
/// only operations that IEEE 754 rounds exactly, so every machine draws the same.
class Zipf {
 public:
  Zipf(std::uint64_t size, double exponent, CounterRandom random);

  std::uint64_t operator()(std::uint64_t position) const {
    const Band& drawn = bands_[pick_band_.below(bands_.size(), position)];
    const Band& band = pick_alias_(position) >> 32 < drawn.keep ? drawn : bands_[drawn.alias];
    return band.first + pick_rank_.below(band.size, position);
  }

 private:
  /// A slot of Walker's alias table: it stands for its own ranks `keep` times in 2^32, and otherwise for its alias's.
  struct Band {
    std::uint64_t first;
    std::uint64_t size;
    std::uint64_t keep;
    std::size_t alias;
  };

  std::vector<Band> bands_;
  CounterRandom pick_band_;
  CounterRandom pick_alias_;
  CounterRandom pick_rank_;
};

}  // namespace breakeven::datasets
