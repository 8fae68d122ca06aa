#pragma once

#include "impls/ssi/model.hpp"

/// Judges a model by its leads. A triple's lead is the query's score with the linked document, less its score with the
/// random one, so a positive lead is a right answer.
///
///     const ssi::HeldOutTriples triples(documents, split.held_out, 1);
///     const double error = ssi::error_of(triples.learnt_leads(model));
namespace breakeven::ssi {

/// A fixed sample of triples, from links that training does not see.
class HeldOutTriples {
 public:
  static constexpr std::size_t size = 20'000;

  /// Draws the triples that `seed` fixes. The documents must outlive this object, but the links need not. Throws an
  /// InputError if make_sampler() refuses the links.
  HeldOutTriples(const Documents& documents, std::span<const Link> links, std::uint64_t seed,
                 int threads = usable_threads());

  /// Returns each triple's lead by the learnt score. The model needs a row for each of the documents' words.
  std::vector<float> learnt_leads(const Model& model) const;

  /// Returns the same from the semantic vectors of involved(), each `stride` floats after the one before.
  std::vector<float> leads_of(const float* semantic, std::size_t stride) const;

  /// Returns each triple's lead by the plain cosine.
  std::vector<float> cosine_leads() const;

  /// Returns the triples that those leads belong to.
  std::vector<Triple> triples() const;

  /// Returns the number of links that the triples were drawn from.
  std::size_t links() const { return links_; }

  /// The triples' documents, each once, and the triples with places in that list for row numbers. Both views last as
  /// long as this object.
  std::span<const std::uint32_t> involved() const { return involved_; }
  std::span<const Triple> by_places() const { return triples_; }

 private:
  const Documents& documents_;
  std::size_t links_;
  int threads_;
  std::vector<std::uint32_t> involved_;
  std::vector<Triple> triples_;
};

/// Returns the share of the leads that are negative. A zero counts as half an error, and NaN as a whole one.
double error_of(std::span<const float> leads);

/// Returns the hinge loss, which is the mean of max(0, margin - lead).
double loss_of(std::span<const float> leads, float margin);

/// Returns the leads of a blended score: `cosine` plus `weight` times `learnt`. The two must be of one size.
std::vector<float> blend(std::span<const float> cosine, std::span<const float> learnt, float weight);

/// A weight for blend(), and the error_of() its leads.
struct Blend {
  float weight;
  double error;
};

/// Returns the weight with the least error, among powers of the root of 2 from 2^-14 to 16. The weight is zero unless
/// one beats the cosine by two standard errors, for triples that were drawn from `links` links.
Blend choose_blend(std::span<const float> cosine, std::span<const float> learnt, std::size_t links);

}  // namespace breakeven::ssi
