#include "impls/ssi/bench/check.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "harness/runtime/system.hpp"
#include "impls/ssi/core/backends.hpp"
#include "impls/ssi/core/simd.hpp"

namespace breakeven::ssi {
namespace {

// How far a run may end from the reference's model, as a share of that model's change.
constexpr double exact_tolerance = 1e-3;
constexpr double loose_tolerance = 0.5;
// Failing that, a loose run must lower the loss by this share of the reference's gain, if the gain is more
// than noise.
constexpr double least_share_of_gain = 0.5;
constexpr double least_gain = 0.02;
// Where the gain is noise, as early on a hard corpus, its model must still have moved this share of the reference's
// way.
constexpr double least_share_of_way = 0.25;
// How far a loose run's number of updates may fall short of the reference's, as a share of the triples. It may be far
// higher, since a run that loses updates to races has more left to learn.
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
  options_.relaxation = relaxation_of(problem.corpus.documents, options);
  constexpr std::size_t least_shared_batch = 500;
  options_.threads = options_.relaxation >= least_shared_batch ? usable_threads() : 1;
  const Model start = starting_model(problem.corpus.documents.terms(), options_);
  const Model& model = outcomes_.emplace_back(train(options_)).model;
  start_norm_ = distance(start, Model(start.words(), start.dimensions()));
  moved_ = distance(start, model);
  first_loss_ = held_out_loss(start);
  last_loss_ = held_out_loss(model);
  first_training_loss_ = training_loss(start);
}

Reference::Outcome Reference::train(const Options& options) const {
  const auto trainer = make_cpu_paper(problem_.corpus.documents, problem_.corpus.links.kept, options);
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

double Reference::training_loss(const Model& model) const {
  constexpr std::size_t most_triples = 500;
  const Documents& documents = problem_.corpus.documents;
  const TripleSampler sampler = training_sampler(documents, problem_.corpus.links.kept, options_.seed);
  std::vector<float> query(model.stride());
  std::vector<float> answer(model.stride());
  const auto score = [&](std::uint32_t document) {
    model.embed(vector_of(documents, document), answer.data());
    return dot(query.data(), answer.data(), model.stride());
  };
  std::vector<float> leads(std::min(most_triples, triples_));
  for (std::size_t i = 0; i < leads.size(); ++i) {
    const Triple triple = sampler(i * triples_ / leads.size());
    model.embed(vector_of(documents, triple.query), query.data());
    leads[i] = score(triple.relevant) - score(triple.other);
  }
  return loss_of(leads, options_.margin);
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
  if (has_diverged() || static_cast<double>(updates) + most_off >= static_cast<double>(expected)) return Check::done();
  if (is_diverging(trained) || is_diverging(outcomes_.front().model)) return Check::done();
  return Check::wrong(
      fmt::format("it made {} updates in {} triples, and the reference {}", updates, triples_, expected));
}

Check Reference::judge_loosely(const Model& trained, std::optional<std::uint64_t> updates) const {
  if (has_diverged()) return Check::gave_up("the reference diverged");
  if (Check counted = updates ? judge_updates(trained, *updates) : Check::done(); counted.state == Check::State::wrong)
    return counted;
  const Model& expected = outcomes_.front().model;
  if (share_off(trained, expected) <= loose_tolerance) return Check::done();

  // A peer draws its own triples, so only the held-out ones can judge it.
  const bool has_our_triples = updates.has_value();
  const double first = has_our_triples ? first_training_loss_ : first_loss_;
  const double last = has_our_triples ? training_loss(expected) : last_loss_;
  const double loss = has_our_triples ? training_loss(trained) : held_out_loss(trained);
  if (last < first && first - loss >= least_share_of_gain * (first - last)) return Check::done();
  if (first - last >= least_gain) {
    return Check::wrong(fmt::format("the {} loss went from {:.5f} to {:.5f}, and the reference's to {:.5f}",
                                    has_our_triples ? "training" : "held-out", first, loss, last));
  }
  const double way = distance(starting_model(trained.words(), options_), trained) / moved_;
  if (way < least_share_of_way && !is_diverging(expected))
    return Check::wrong(fmt::format("its model moved only {:.3g} times as far as the reference's", way));
  return Check::gave_up("at this rate and length the reference learns too little to check against");
}

}  // namespace breakeven::ssi
