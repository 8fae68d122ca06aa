#include "impls/ssi/bench/check.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

namespace breakeven::ssi {
namespace {

// How far a run may end from the reference's model, as a share of that model's change.
constexpr double exact_tolerance = 1e-3;
constexpr double loose_tolerance = 0.5;
// Failing that, a loose run must lower the held-out loss by this share of the reference's gain, if the gain is more
// than noise.
constexpr double least_share_of_gain = 0.5;
constexpr double least_gain = 0.02;
// How far a loose run's number of updates may be from the reference's, as a share of the triples.
constexpr double most_share_of_updates = 0.1;
// At a very low rate, rounding matters more. This is a share of the model's norm.
constexpr double rounding = 1e-6;

/// A triple whose lead is within a rounding error of the margin updates one variant's model and not another's, and the
/// two then part ways. Moving the margin by these shares makes the reference take the other way too.
constexpr std::array margin_shifts{4e-7F, -4e-7F, 2e-6F, -2e-6F, 1e-5F, -1e-5F};

}  // namespace

Reference::Reference(const Problem& problem, const Options& options, std::size_t triples)
    : problem_(problem), options_(options), triples_(triples) {
  options_.backend = Backend::seq;
  options_.method = Method::paper;
  const Model start = starting_model(problem.corpus.documents.terms(), options_);
  const Model& model = outcomes_.emplace_back(train(options_)).model;
  start_norm_ = distance(start, Model(start.words(), start.dimensions()));
  moved_ = distance(start, model);
  first_loss_ = held_out_loss(start);
  last_loss_ = held_out_loss(model);
}

Reference::Outcome Reference::train(const Options& options) const {
  const auto trainer = make_trainer(problem_.corpus.documents, problem_.corpus.links.kept, options);
  trainer->train(triples_);
  Outcome outcome{.updates = trainer->progress().updates};
  outcome.model.copy_from(trainer->model());
  return outcome;
}

double Reference::share_off(const Model& a, const Model& b) const {
  const double excess = distance(a, b) - rounding * start_norm_;
  return excess <= 0 ? 0 : excess / moved_;
}

double Reference::held_out_loss(const Model& model) const {
  return loss_of(problem_.held_out.learnt_leads(model), options_.margin);
}

bool Reference::has_diverged() const { return !std::isfinite(moved_ + last_loss_); }

Check Reference::judge_exactly(const Model& trained, std::uint64_t updates) {
  if (has_diverged()) return Check::gave_up("the reference diverged");
  for (std::size_t i = 0; i <= margin_shifts.size(); ++i) {
    if (i == outcomes_.size()) {
      Options shifted = options_;
      shifted.margin *= 1 + margin_shifts.at(i - 1);
      outcomes_.push_back(train(shifted));
    }
    if (updates == outcomes_[i].updates && share_off(trained, outcomes_[i].model) <= exact_tolerance)
      return Check::done();
  }
  // At a rate near divergence, rounding errors grow by themselves. Then not even the reference repeats its own model.
  const Outcome& own = outcomes_.front();
  Options nudged = options_;
  nudged.rate = std::nextafter(options_.rate, 2 * options_.rate);
  if (!(share_off(train(nudged).model, own.model) <= exact_tolerance / 10)) return judge_loosely(trained, updates);
  return Check::wrong(
      fmt::format("after {} triples, the model is off by {:.3g} of the reference's change, with {} updates to its {}",
                  triples_, share_off(trained, own.model), updates, own.updates));
}

Check Reference::judge_updates(const Model& trained, std::uint64_t updates) const {
  const std::uint64_t expected = outcomes_.front().updates;
  // In a short run, chance alone moves the count by about the square root of the triples.
  const auto triples = static_cast<double>(triples_);
  const double most_off = most_share_of_updates * triples + std::sqrt(triples);
  if (has_diverged() || std::abs(static_cast<double>(updates) - static_cast<double>(expected)) <= most_off)
    return Check::done();
  if (std::max(held_out_loss(trained), last_loss_) > first_loss_) return Check::done();
  return Check::wrong(
      fmt::format("it made {} updates in {} triples, and the reference {}", updates, triples_, expected));
}

Check Reference::judge_loosely(const Model& trained, std::optional<std::uint64_t> updates) const {
  if (has_diverged()) return Check::gave_up("the reference diverged");
  const double gain = first_loss_ - last_loss_;
  if (!(share_off(trained, outcomes_.front().model) <= loose_tolerance)) {
    const double loss = held_out_loss(trained);
    const bool has_learnt = gain > 0 && first_loss_ - loss >= least_share_of_gain * gain;
    if (!has_learnt && gain < least_gain)
      return Check::gave_up("at this rate and length the reference learns too little to check against");
    if (!has_learnt) {
      return Check::wrong(fmt::format("the held-out loss went from {:.5f} to {:.5f}, and the reference's to {:.5f}",
                                      first_loss_, loss, last_loss_));
    }
  }
  return updates ? judge_updates(trained, *updates) : Check::done();
}

}  // namespace breakeven::ssi
