#pragma once

#include "impls/ssi/model.hpp"

namespace breakeven::ssi {

/// Triples that a seed fixes, from links that training does not see.
class HeldOutTriples {
 public:
  static constexpr std::size_t size = 20'000;

  HeldOutTriples(const Documents& documents, std::span<const Link> links, std::uint64_t seed,
                 int threads = usable_threads());

  /// For each triple, the linked document's score less the random one's.
  std::vector<float> learnt_leads(const Model& model) const;
  std::vector<float> cosine_leads() const;

  std::vector<Triple> triples() const;

  /// How many links they were drawn from.
  std::size_t links() const { return links_; }

 private:
  const Documents& documents_;
  std::size_t links_;
  int threads_;
  std::vector<std::uint32_t> involved_;
  std::vector<Triple> triples_;  ///< of places in involved_
};

/// The share of triples in which the random document outranks the linked one. A tie counts half, and NaN in full.
double error_of(std::span<const float> leads);

/// The mean of max(0, margin - lead).
double loss_of(std::span<const float> leads, float margin);

/// A score is the cosine plus `weight` times the learnt one.
std::vector<float> blend(std::span<const float> cosine, std::span<const float> learnt, float weight);

struct Blend {
  float weight;
  double error;
};

/// The weight with the least error. It is zero unless the gain over the cosine is too large for chance among `links`
/// links.
Blend choose_blend(std::span<const float> cosine, std::span<const float> learnt, std::size_t links);

}  // namespace breakeven::ssi
