#pragma once

#include <functional>

#include "impls/ssi/index.hpp"
#include "impls/ssi/ssi.hpp"

namespace breakeven::ssi {

/// What one epoch of fit() has reached. The errors are shares of the validation triples.
struct Epoch {
  std::size_t number;  ///< counted from 1
  double error;
  double learnt_error;  ///< of the learnt score alone
  double cosine_error;
  /// If training has diverged, the rate at which it starts again. Otherwise 0.
  float restart_rate;
};

struct Fit {
  std::size_t epochs;
  std::size_t best_epoch;  ///< 0 if nothing learnt beat the cosine
};

/// Trains on most of the links, judges each epoch on the rest, and leaves the best model and its weight in the index,
/// which must have its documents. It ends when lower rates no longer help, after `most_epochs`, or when `goes_on`
/// returns false. Throws an InputError if there are too few links.
Fit fit(Index& index, std::span<const Link> links, const Options& options, std::size_t most_epochs,
        const std::function<bool(const Epoch&)>& goes_on);

}  // namespace breakeven::ssi
