#include "impls/ssi/evaluate.hpp"

#include <algorithm>
#include <cmath>

#include "harness/runtime/parallel.hpp"
#include "impls/ssi/core/bands.hpp"
#include "impls/ssi/core/simd.hpp"

namespace breakeven::ssi {
namespace {

constexpr std::size_t triples_a_leads_task = 512;

/// Counts a tie as one and an error as two, without a branch, so that loops over it use SIMD.
int half_misses(float lead) { return 2 - static_cast<int>(lead > 0) - static_cast<int>(lead >= 0); }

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
  return leads_of(embed_all(model, documents_, involved_, threads_).data(), model.stride());
}

std::vector<float> HeldOutTriples::leads_of(const float* semantic, std::size_t stride) const {
  const auto score = [&](std::size_t a, std::size_t b) {
    return dot(semantic + a * stride, semantic + b * stride, stride);
  };
  std::vector<float> leads(size);
  const auto compare = [&](std::size_t first, std::size_t count) {
    for (std::size_t i = first; i < first + count; ++i)
      leads[i] = score(triples_[i].query, triples_[i].relevant) - score(triples_[i].query, triples_[i].other);
  };
  parallel_for(size, triples_a_leads_task, compare, threads_);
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
  parallel_for(size, triples_a_leads_task, compare, threads_);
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
  std::int64_t halves = 0;
  for (const float lead : leads) halves += half_misses(lead);
  return 0.5 * static_cast<double>(halves) / static_cast<double>(leads.size());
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
  const double cosine_error = error_of(cosine);
  Blend best{0, cosine_error};
  for (int half_powers = -28; half_powers <= 8; ++half_powers) {
    const auto weight = static_cast<float>(std::exp2(half_powers / 2.0));
    std::int64_t halves = 0;
    std::int64_t squares = 0;
    // Sums of 32 bits suit SIMD, and cannot overflow in a run of this length.
    constexpr std::size_t run = 1 << 20;
    for (std::size_t first = 0; first < cosine.size(); first += run) {
      int run_halves = 0;
      int run_squares = 0;
      for (std::size_t i = first; i < std::min(first + run, cosine.size()); ++i) {
        const int missed = half_misses(cosine[i] + weight * learnt[i]);
        const auto change = static_cast<std::int16_t>(half_misses(cosine[i]) - missed);
        run_halves += missed;
        run_squares += change * change;
      }
      halves += run_halves;
      squares += run_squares;
    }
    const double error = 0.5 * static_cast<double>(halves) / triples;
    const double variance = 0.25 * static_cast<double>(squares) / triples;
    // Triples that share a link are not independent, so the links count as the sample.
    const double standard_error = std::sqrt(variance / std::min(triples, static_cast<double>(links)));
    if (error < best.error && cosine_error - error > 2 * standard_error) best = {weight, error};
  }
  return best;
}

}  // namespace breakeven::ssi
