#pragma once

#include "impls/ssi/model.hpp"

namespace breakeven::ssi {

/// Multiplies many documents with U a band of its rows at a time, so that a row comes from afar once and then from L2.
/// The results do not depend on the number of threads.
class Bands {
 public:
  explicit Bands(int threads) : threads_(threads) {}

  /// Writes each chosen document's semantic vector, the model's stride apart.
  void embed(const Model& model, const Documents& documents, std::span<const std::uint32_t> chosen, float* semantic);

  /// U += document x gradient, for these places among the documents that were last embedded.
  void update(Model& model, std::span<const std::uint32_t> places, const float* gradients) const;

 private:
  SparseVector part(std::size_t place, std::size_t band) const;
  /// The places at which the threads' shares start, and then the end.
  std::vector<std::size_t> share_out(std::size_t entries, std::size_t stride) const;
  /// The order in which threads take the bands, so that they finish together.
  std::vector<std::size_t> fullest_first(std::span<const std::uint32_t> places) const;

  int threads_;
  std::size_t bands_ = 1;
  std::vector<SparseVector> vectors_;
  std::vector<std::uint32_t> cuts_;  ///< for each document, where each band starts and the last ends
};

std::vector<float> embed_all(const Model& model, const Documents& documents, std::span<const std::uint32_t> chosen,
                             int threads);

}  // namespace breakeven::ssi
