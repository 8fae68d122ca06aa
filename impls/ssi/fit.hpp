#pragma once

#include "impls/ssi/ssi.hpp"
#include "impls/ssi/tool/model.hpp"

namespace breakeven::ssi {

struct Fit {
  std::size_t epochs;
  std::size_t best_epoch;  ///< 0 if nothing learnt beat the cosine
  int signal;              ///< that stopped it, or 0
};

/// Trains on most of the stored model's known links, judges each epoch on the rest, and leaves the best model in it. It
/// ends when lower rates no longer help, after `most_epochs`, or on Ctrl-C.
Fit fit(StoredModel& stored, const Options& options, std::size_t most_epochs);

}  // namespace breakeven::ssi
