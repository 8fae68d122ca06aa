#pragma once

#include <functional>

#include "impls/ssi/model.hpp"

namespace breakeven::ssi {

/// Multiplies many documents with U. It goes through U a band of rows at a time, so that a row comes from memory once
/// and from L2 after that. The results do not depend on the number of threads.
class Bands {
 public:
  explicit Bands(int threads) : threads_(threads) {}

  /// Returns a document's semantic vector under the present model if that is known, and else null.
  using KnownVector = std::function<const float*(std::uint32_t document)>;

  /// Writes the chosen documents' semantic vectors one after another, each as long as the model's stride.
  void embed(const Model& model, const Documents& documents, std::span<const std::uint32_t> chosen, float* semantic,
             const KnownVector& known = {});

  /// Adds weight x gradient to the rows of the words of some documents, given by their places in the last embed().
  void update(Model& model, std::span<const std::uint32_t> places, const float* gradients) const;

 private:
  /// Returns the entries of one document whose words lie in one band.
  SparseVector part(std::size_t place, std::size_t band) const;
  /// Returns the places at which the threads' shares start, and then the end.
  std::vector<std::size_t> share_out(std::size_t entries, std::size_t stride) const;
  /// Returns the bands by falling work, as a sample shows it, so that the threads finish together.
  std::vector<std::size_t> fullest_first(std::span<const std::uint32_t> places) const;

  int threads_;
  std::size_t bands_ = 1;
  std::vector<SparseVector> vectors_;
  std::vector<std::uint8_t> is_known_;
  std::vector<std::uint32_t> cuts_;  ///< for each document, where each band starts and the last ends
};

/// Returns the chosen documents' semantic vectors, laid out as Bands::embed() writes them.
std::vector<float> embed_all(const Model& model, const Documents& documents, std::span<const std::uint32_t> chosen,
                             int threads);

}  // namespace breakeven::ssi
