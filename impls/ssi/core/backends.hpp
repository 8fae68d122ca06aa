#pragma once

#include "impls/ssi/ssi.hpp"

/// Each backend's factory. In their options, `threads` and `relaxation` are never zero.
namespace breakeven::ssi {

/// Returns the sampler of the triples that every trainer with this seed meets.
inline TripleSampler training_sampler(const Documents& documents, std::span<const Link> links, std::uint64_t seed) {
  return make_sampler(links, documents.documents(), CounterRandom(seed).fork(0));
}

using TrainerMaker = std::unique_ptr<Trainer>(const Documents&, std::span<const Link>, const Options&);

TrainerMaker make_cpu_paper;
TrainerMaker make_cpu_tuned;
TrainerMaker make_cuda_paper;
TrainerMaker make_cuda_tuned;

}  // namespace breakeven::ssi
