#include "impls/ssi/fit.hpp"

#include <fmt/format.h>

#include <cmath>

#include "impls/ssi/evaluate.hpp"

namespace breakeven::ssi {
namespace {

constexpr double validation_share = 0.1;
// The rate is halved after so many epochs without a gain, and training ends where it would be halved once too often.
constexpr std::size_t patience = 8;
constexpr int most_halvings = 2;
// With many topics, the learnt score starts on a plateau. Its gains there are smaller than the noise, and at a lower
// rate it would never leave. It has left once it errs less than the cosine, and less than half as often as chance.
constexpr std::size_t plateau_patience = 64;
constexpr double plateau_error = 0.25;

}  // namespace

LinkSplit hold_out(std::vector<Link> links, double share, std::uint64_t seed) {
  return split_links(std::move(links), share, CounterRandom(seed).fork(3));
}

std::pair<double, double> held_out_errors(const Index& index, std::span<const Link> held_out, std::uint64_t seed,
                                          int threads) {
  const HeldOutTriples triples(index.documents, held_out, seed, threads);
  const std::vector<float> cosine = triples.cosine_leads();
  return {error_of(blend(cosine, triples.learnt_leads(index.model), index.learnt_weight)), error_of(cosine)};
}

Fit fit(Index& index, std::span<const Link> all_links, const Options& options, std::size_t most_epochs,
        const std::function<bool(const Epoch&)>& goes_on) {
  const LinkSplit links =
      split_links({all_links.begin(), all_links.end()}, validation_share, CounterRandom(options.seed).fork(4));
  if (links.kept.empty() || links.held_out.empty()) {
    throw InputError(
        fmt::format("too few links to both train and validate on: {}; it takes some dozens", all_links.size()));
  }
  const auto trainer = make_trainer(index.documents, links.kept, options);
  const HeldOutTriples validation(index.documents, links.held_out, options.seed, options.threads);
  const std::vector<float> cosine = validation.cosine_leads();
  index.model = Model(index.documents.terms(), options.dimensions);

  Fit result{};
  const double cosine_error = error_of(cosine);
  double best_error = cosine_error;
  double best_learnt_error = 1;
  const auto is_on_plateau = [&] { return best_learnt_error >= std::min(cosine_error, plateau_error); };
  std::size_t last_gain = 0;
  float rate = options.rate;
  int halvings = 0;
  while (result.epochs < most_epochs && halvings <= most_halvings) {
    trainer->train();
    const std::vector<float> learnt = trainer->leads(validation);
    const Blend blended = choose_blend(cosine, learnt, validation.links());
    Epoch epoch{++result.epochs, blended.error, error_of(learnt), cosine_error, 0};
    if (!std::isfinite(loss_of(learnt, options.margin))) {
      epoch.restart_rate = rate /= 4;
      trainer->reset();
      trainer->set_rate(rate);
      halvings = 0;
      best_learnt_error = 1;
      last_gain = result.epochs;
    } else if (is_on_plateau() && epoch.learnt_error < best_learnt_error) {
      best_learnt_error = epoch.learnt_error;
      last_gain = result.epochs;
    }
    if (blended.error < best_error) {
      best_error = blended.error;
      index.model.copy_from(trainer->model(), options.threads);
      index.learnt_weight = blended.weight;
      last_gain = result.best_epoch = result.epochs;
    }
    if (result.epochs >= last_gain + (halvings == 0 && is_on_plateau() ? plateau_patience : patience)) {
      trainer->set_rate(std::ldexp(rate, -++halvings));
      last_gain = result.epochs;
    }
    if (!goes_on(epoch)) break;
  }
  return result;
}

}  // namespace breakeven::ssi
