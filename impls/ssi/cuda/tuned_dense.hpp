#pragma once

#include "harness/runtime/device_array.hpp"
#include "impls/ssi/cuda/tuned_kernels.hpp"

namespace breakeven::ssi::tuned {

/// The corpus's columns for its common words, as a dense matrix of halves that the tensor cores multiply. The entries
/// of the other words stay sparse.
class DenseBlock {
 public:
  /// Takes each word that at least `least_documents` documents have, as far as memory allows. Returns the documents
  /// without those words, which last until the next call. It waits for the stream.
  SparseRows take_common_words(SparseRows documents, std::size_t entries, std::uint32_t words,
                               std::uint32_t least_documents, cudaStream_t stream);

  /// Adds the common words' part to the semantic vector of every document. Places must be documents.
  void embed(const Batch& batch, DeviceModel model, cudaStream_t stream);

  /// Adds rate x weight x gradient to the common words' rows of U, for each document that has moved.
  void update(const Batch& batch, DeviceModel model, float rate, cudaStream_t stream);

 private:
  std::uint32_t documents_ = 0;
  std::uint32_t common_count_ = 0;
  DeviceArray<std::uint64_t> document_counts_;
  /// The word of each column of the block, and each word's column.
  DeviceArray<std::uint32_t> common_words_;
  DeviceArray<std::uint32_t> columns_;
  /// The block, its transpose, and the other factor of a product, in the order in which the warps load them.
  DeviceArray<uint4> by_document_;
  DeviceArray<uint4> by_word_;
  DeviceArray<uint4> factor_;
  DeviceArray<std::uint64_t> rare_ends_;
  DeviceArray<std::uint32_t> rare_words_;
  DeviceArray<float> rare_weights_;
};

}  // namespace breakeven::ssi::tuned
