#include "impls/ssi/ssi.hpp"

#include <fmt/format.h>

#include <cmath>

#include "harness/runtime/parallel.hpp"
#include "impls/ssi/core/backends.hpp"

namespace breakeven::ssi {
namespace {

void restart(Model& model, const Options& options) {
  model.randomise(options.deviation, CounterRandom(options.seed).fork(1),
                  options.threads > 0 ? options.threads : usable_threads());
}

void check_options(const Options& options) {
  if (options.backend == Backend::mpi || (options.method == Method::paper_relaxed && options.backend != Backend::omp)) {
    throw InputError(fmt::format("ssi has no variant {} on {}",
                                 method_names.at(static_cast<std::size_t>(options.method)), name_of(options.backend)));
  }
  if (options.dimensions == 0 || !(options.rate > 0) || !(options.drop >= 0 && options.drop < 1)) {
    throw InputError("a model needs a dimension and a rate above 0, and drop is a share from 0 to below 1");
  }
  const std::size_t most = options.method == Method::tuned || options.backend == Backend::seq ? epoch_triples
                           : options.backend == Backend::cuda                                 ? most_paper_relaxation
                                                                                              : 1;
  if (options.relaxation > most) throw InputError(fmt::format("this variant takes a relaxation of up to {}", most));
}

}  // namespace

Trainer::Trainer(const Documents& documents, std::span<const Link> links, const Options& options)
    : options_(options),
      sampler_(training_sampler(documents, links, options.seed)),
      model_(documents.terms(), options.dimensions),
      documents_(documents) {
  if (options.drop > 0) thinned_ = drop_lowest(documents, options.drop);
  reset();
}

void Trainer::reset() {
  restart(model_, options_);
  rate_ = options_.rate;
  progress_ = {};
  uploaded_ = false;
  downloaded_ = true;
}

void Trainer::continue_from(Trainer& other) {
  if (options_.method == Method::tuned) throw InputError("only the paper's methods can continue from another trainer");
  model_.copy_from(other.model(), options_.threads);
  progress_ = other.progress();
  uploaded_ = false;
  downloaded_ = true;
}

void Trainer::upload() {
  if (!uploaded_) copy_to_device();
  uploaded_ = true;
}

void Trainer::download() {
  if (!downloaded_) copy_to_host();
  downloaded_ = true;
}

void Trainer::train(std::size_t triples) {
  upload();
  downloaded_ = false;
  while (triples > 0) {
    const bool is_early = options_.drop > 0 && progress_.triples < options_.undropped_triples;
    const std::size_t count = is_early ? std::min(triples, options_.undropped_triples - progress_.triples) : triples;
    run(options_.drop > 0 && !is_early ? thinned_.documents : documents_, progress_.triples, count);
    progress_.triples += count;
    triples -= count;
  }
}

const Model& Trainer::model() {
  download();
  return model_;
}

Progress Trainer::progress() {
  download();
  return progress_;
}

std::size_t relaxation_of(const Documents& documents, const Options& options) {
  if (options.relaxation > 0 || options.method != Method::tuned) return std::max<std::size_t>(1, options.relaxation);
  // A batch's steps add up, and overshoot if there are too many for the rate or for the corpus.
  constexpr double most_summed_rate = 200;
  constexpr double most_triples_a_document = 2.5;
  // b and U drive each other, so with b it is the square of the rate that counts.
  constexpr double most_summed_square = 4;
  const double for_rate =
      std::min(most_summed_rate, options.bias ? most_summed_square / options.rate : INFINITY) / options.rate;
  const double most = std::min(for_rate, most_triples_a_document * static_cast<double>(documents.documents()));
  const auto whole = static_cast<std::size_t>(std::lround(std::clamp<double>(most, 1, epoch_triples)));
  return divide_up(epoch_triples, divide_up(epoch_triples, whole));
}

Model starting_model(std::size_t words, const Options& options) {
  Model model(words, options.dimensions);
  restart(model, options);
  return model;
}

std::unique_ptr<Trainer> make_trainer(const Documents& documents, std::span<const Link> links, const Options& options) {
  check_options(options);
  const bool is_tuned = options.method == Method::tuned;
  Options resolved = options;
  resolved.threads = options.backend == Backend::seq ? 1 : options.threads > 0 ? options.threads : usable_threads();
  resolved.relaxation = relaxation_of(documents, options);
  if (options.backend == Backend::cuda)
    return (is_tuned ? make_cuda_tuned : make_cuda_paper)(documents, links, resolved);
  return (is_tuned ? make_cpu_tuned : make_cpu_paper)(documents, links, resolved);
}

}  // namespace breakeven::ssi
