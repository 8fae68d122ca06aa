#include "impls/ssi/ssi.hpp"

#include <fmt/core.h>

#include "impls/ssi/backends.hpp"

namespace breakeven::ssi {

Trainer::Trainer(const Documents& documents, std::span<const Link> links, const Options& options)
    : options_(options),
      sampler_(make_sampler(links, documents.documents(), CounterRandom(options.seed).fork(0))),
      model_(documents.terms(), options.dimensions),
      documents_(documents) {
  if (options.drop > 0) thinned_ = drop_lowest(documents, options.drop);
  reset();
}

void Trainer::reset() {
  model_.randomise(options_.deviation, CounterRandom(options_.seed).fork(1), options_.threads);
  rate_ = options_.rate;
  progress_ = {};
}

void Trainer::train(std::size_t triples) {
  while (triples > 0) {
    const bool is_early = options_.drop > 0 && progress_.triples < options_.undropped_triples;
    const std::size_t count = is_early ? std::min(triples, options_.undropped_triples - progress_.triples) : triples;
    progress_.updates +=
        run(options_.drop > 0 && !is_early ? thinned_.documents : documents_, progress_.triples, count);
    progress_.triples += count;
    triples -= count;
  }
}

std::unique_ptr<Trainer> make_trainer(const Documents& documents, std::span<const Link> links, const Options& options) {
  const bool exists =
      options.backend == Backend::omp || (options.backend == Backend::seq && options.method != Method::paper_relaxed);
  if (!exists) {
    throw InputError(fmt::format("ssi has no variant {} on {}",
                                 method_names.at(static_cast<std::size_t>(options.method)), name_of(options.backend)));
  }
  if (options.dimensions == 0 || !(options.drop >= 0 && options.drop < 1)) {
    throw InputError("a model needs a dimension, and drop is a share from 0 to below 1");
  }
  Options resolved = options;
  resolved.threads = options.backend == Backend::seq ? 1 : options.threads > 0 ? options.threads : usable_threads();
  return (options.method == Method::tuned ? make_cpu_tuned : make_cpu_paper)(documents, links, resolved);
}

}  // namespace breakeven::ssi
