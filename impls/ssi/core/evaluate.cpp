#include "impls/ssi/evaluate.hpp"

#include <algorithm>
#include <cmath>

#include "harness/runtime/parallel.hpp"
#include "impls/ssi/core/bands.hpp"
#include "impls/ssi/core/simd.hpp"

namespace breakeven::ssi {
namespace {

double miss(float lead) { return lead > 0 ? 0 : lead == 0 ? 0.5 : 1; }

}  // namespace

HeldOutTriples::HeldOutTriples(const Documents& documents, std::span<const Link> links, std::uint64_t seed, int threads)
    : documents_(documents), links_(links.size()), threads_(threads) {
  const TripleSampler sampler = make_sampler(links, documents.documents(), CounterRandom(seed).fork(2));
  std::vector<std::uint32_t> places(documents.documents(), UINT32_MAX);
  const auto place_of = [&](std::uint32_t document) {
    if (places[document] == UINT32_MAX) {
      places[document] = static_cast<std::uint32_t>(involved_.size());
      involved_.push_back(document);
    }
    return places[document];
  };
  for (std::size_t i = 0; i < size; ++i) {
    const Triple triple = sampler(i);
    triples_.push_back({place_of(triple.query), place_of(triple.relevant), place_of(triple.other)});
  }
}

std::vector<float> HeldOutTriples::learnt_leads(const Model& model) const {
  const std::size_t stride = model.stride();
  const std::vector<float> semantic = embed_all(model, documents_, involved_, threads_);
  const auto score = [&](std::size_t a, std::size_t b) {
    return dot(&semantic[a * stride], &semantic[b * stride], stride);
  };
  std::vector<float> leads(size);
  std::ranges::transform(triples_, leads.begin(),
                         [&](Triple t) { return score(t.query, t.relevant) - score(t.query, t.other); });
  return leads;
}

std::vector<float> HeldOutTriples::cosine_leads() const {
  const auto score = [&](std::size_t a, std::size_t b) {
    return dot(vector_of(documents_, involved_[a]), vector_of(documents_, involved_[b]));
  };
  std::vector<float> leads(size);
  const auto compare = [&](std::size_t first, std::size_t count) {
    for (std::size_t i = first; i < first + count; ++i) {
      leads[i] = static_cast<float>(score(triples_[i].query, triples_[i].relevant) -
                                    score(triples_[i].query, triples_[i].other));
    }
  };
  constexpr std::size_t triples_a_task = 256;
  parallel_for(size, triples_a_task, compare, threads_);
  return leads;
}

std::vector<Triple> HeldOutTriples::triples() const {
  std::vector<Triple> triples(size);
  std::ranges::transform(triples_, triples.begin(), [this](Triple t) {
    return Triple{involved_[t.query], involved_[t.relevant], involved_[t.other]};
  });
  return triples;
}

double error_of(std::span<const float> leads) {
  double misses = 0;
  for (const float lead : leads) misses += miss(lead);
  return misses / static_cast<double>(leads.size());
}

double loss_of(std::span<const float> leads, float margin) {
  double sum = 0;
  for (const float lead : leads) sum += lead >= margin ? 0 : margin - lead;
  return sum / static_cast<double>(leads.size());
}

std::vector<float> blend(std::span<const float> cosine, std::span<const float> learnt, float weight) {
  std::vector<float> blended(cosine.begin(), cosine.end());
  for (std::size_t i = 0; weight != 0 && i < blended.size(); ++i) blended[i] += weight * learnt[i];
  return blended;
}

Blend choose_blend(std::span<const float> cosine, std::span<const float> learnt, std::size_t links) {
  const auto triples = static_cast<double>(cosine.size());
  Blend best{0, error_of(cosine)};
  for (int half_powers = -28; half_powers <= 8; ++half_powers) {
    const auto weight = static_cast<float>(std::exp2(half_powers / 2.0));
    const std::vector<float> blended = blend(cosine, learnt, weight);
    double gain = 0;
    double squares = 0;
    for (std::size_t i = 0; i < cosine.size(); ++i) {
      const double change = miss(cosine[i]) - miss(blended[i]);
      gain += change / triples;
      squares += change * change / triples;
    }
    // Triples that share a link are not independent, so the links count as the sample.
    const double standard_error = std::sqrt(squares / std::min(triples, static_cast<double>(links)));
    if (const double error = error_of(blended); error < best.error && gain > 2 * standard_error) best = {weight, error};
  }
  return best;
}

}  // namespace breakeven::ssi
