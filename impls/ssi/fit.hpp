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

/// Holds out about `share` of the links, as `seed` fixes, to judge the finished index by.
LinkSplit hold_out(std::vector<Link> links, double share, std::uint64_t seed);

/// Returns the index's error on triples of these links, and then the plain cosine's.
std::pair<double, double> held_out_errors(const Index& index, std::span<const Link> held_out, std::uint64_t seed,
                                          int threads);

/// Trains on most of the links, judges each epoch on the rest, and leaves the best model and its weight in the index,
/// which must have its documents. It ends when lower rates no longer help, after `most_epochs`, or when `goes_on`
/// returns false. Throws an InputError if there are too few links.
Fit fit(Index& index, std::span<const Link> links, const Options& options, std::size_t most_epochs,
        const std::function<bool(const Epoch&)>& goes_on);

}  // namespace breakeven::ssi
