#include "impls/ssi/bench/footprint.hpp"

#include <utility>

namespace breakeven::ssi {

Footprint footprint_of(const Documents& documents, const TripleSampler& sampler, std::uint64_t first,
                       std::uint64_t triples) {
  std::vector<bool> seen_documents(documents.documents());
  std::vector<char> seen_words(documents.terms());
  Footprint footprint;
  for (std::uint64_t position = first; position < first + triples; ++position) {
    const Triple triple = sampler(position);
    for (const std::uint32_t document : {triple.query, triple.relevant, triple.other}) {
      if (seen_documents[document]) continue;
      seen_documents[document] = true;
      const SparseVector vector = vector_of(documents, document);
      footprint.entries += vector.size;
      for (std::size_t i = 0; i < vector.size && footprint.words < seen_words.size(); ++i)
        footprint.words += std::exchange(seen_words[vector.words[i]], 1) == 0 ? 1 : 0;
    }
  }
  return footprint;
}

Locality locality_of(const Documents& documents, const TripleSampler& sampler) {
  constexpr std::uint64_t sample = 200;
  constexpr std::uint64_t together = 4;
  double visits = 0;
  double first_visits = 0;
  for (std::uint64_t position = 0; position < sample; ++position) {
    visits += static_cast<double>(footprint_of(documents, sampler, position, 1).words);
    if (position % together == 0)
      first_visits += static_cast<double>(footprint_of(documents, sampler, position, together).words);
  }
  return {visits / static_cast<double>(documents.terms() * sample), visits > 0 ? 1 - first_visits / visits : 0};
}

}  // namespace breakeven::ssi
