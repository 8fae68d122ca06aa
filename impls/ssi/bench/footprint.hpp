#pragma once

#include "impls/ssi/data.hpp"

/// How much of the corpus and of U a run's triples touch. It follows from the sampler alone, whatever the variant.
namespace breakeven::ssi {

/// What a range of triples touches, with each document and each word counted once.
struct Footprint {
  std::uint64_t entries = 0;
  std::uint64_t words = 0;
};

Footprint footprint_of(const Documents& documents, const TripleSampler& sampler, std::uint64_t first,
                       std::uint64_t triples);

/// The paper's two reasons why racing does little harm, from a run's first triples.
struct Locality {
  /// The share of U's rows that one triple visits.
  double visited_share;
  /// Of the rows that four triples visit, the share that an earlier one of them has visited too.
  double overlap_share;
};

Locality locality_of(const Documents& documents, const TripleSampler& sampler);

}  // namespace breakeven::ssi
