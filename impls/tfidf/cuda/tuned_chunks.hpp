#pragma once

#include <functional>

#include "impls/tfidf/core/alphabet.hpp"
#include "impls/tfidf/corpus.hpp"
#include "impls/tfidf/cuda/tuned_state.hpp"

namespace breakeven::tfidf {

/// Gets each chunk in order, and the number of its first document. It must have read the chunk when it returns.
using ChunkVisitor = std::function<void(const Chunk&, std::size_t first_document)>;

/// Cuts a corpus in GPU memory into chunks of about `bytes`, where it lies. The alphabet's tables are on the host.
void visit_in_place(Corpus corpus, const Alphabet& alphabet, std::size_t bytes, cudaStream_t stream,
                    const ChunkVisitor& visit);

/// Sends a corpus in host memory chunk by chunk, each while the one before is worked on.
class Uploader {
 public:
  /// Numbers its batches from 0 again.
  void clear() { sent_ = 0; }

  void visit(Corpus corpus, const Alphabet& alphabet, std::size_t bytes, int threads, cudaStream_t stream,
             const ChunkVisitor& visit);

 private:
  struct Lane {
    DeviceArray<char> text;
    DeviceArray<std::uint64_t> offsets;
    HostBuffer staged_text;
    HostBuffer staged_offsets;
    Event arrived{cudaEventDisableTiming};
  };

  Stream stream_{"upload"};
  std::array<Lane, 2> lanes_;
  std::size_t sent_ = 0;
};

}  // namespace breakeven::tfidf
