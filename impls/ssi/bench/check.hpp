#pragma once

#include <deque>

#include "impls/ssi/bench/data.hpp"
#include "impls/ssi/ssi.hpp"

namespace breakeven::ssi {

/// Holds the model that `seq` paper learns from a number of triples, in batches of the variant's size.
/// How close a variant must come follows from the reference alone.
class Reference {
 public:
  Reference(const Problem& problem, const Options& options, std::size_t triples);

  std::size_t triples() const { return triples_; }

  /// Judges up to an epoch of a variant that neither races nor uses halves. It must have the same model, and have made
  /// the same number of updates.
  Check judge_exactly(const Model& trained, std::uint64_t updates);

  /// Judges any other run, which must have learnt about as much. A peer does not report its number of updates.
  Check judge_loosely(const Model& trained, std::optional<std::uint64_t> updates) const;

  /// Applies only the loose bound on the number of updates. A model that is diverging is not held to it.
  Check judge_updates(const Model& trained, std::uint64_t updates) const;

 private:
  struct Outcome {
    Model model;
    std::uint64_t updates = 0;
  };

  Outcome train(const Options& options) const;
  /// The distance of two models, as a share of the reference's change, beyond what rounding explains.
  double share_off(const Model& a, const Model& b) const;
  double held_out_loss(const Model& model) const;
  /// The loss on a sample of the run's own triples.
  double training_loss(const Model& model) const;
  /// On a hard corpus the held-out loss rises at first, so only the training loss tells that a model is diverging.
  bool is_diverging(const Model& model) const { return !(training_loss(model) <= first_training_loss_); }
  bool has_diverged() const;

  const Problem& problem_;
  Options options_;
  std::size_t triples_;
  /// The first is the reference itself. Its runs with the margin moved by a rounding error follow once they are needed.
  std::deque<Outcome> outcomes_;
  double start_norm_ = 0;
  double moved_ = 0;
  double first_loss_ = 0;
  double last_loss_ = 0;
  double first_training_loss_ = 0;
};

}  // namespace breakeven::ssi
