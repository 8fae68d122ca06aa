#pragma once

#include <functional>

#include "harness/runtime/pipeline.hpp"
#include "impls/tfidf/core/alphabet.hpp"
#include "impls/tfidf/corpus.hpp"
#include "impls/tfidf/cuda/tuned_state.hpp"

namespace breakeven::tfidf {

/// How a corpus is cut into chunks of about `bytes`. A longer document is a chunk by itself, unless it may be split.
struct Cutting {
  AlphabetView alphabet;
  std::size_t bytes;
  bool splits_documents;
};

/// Gets each chunk in order, and the number of its first document. It must have read the chunk when it returns.
using ChunkVisitor = std::function<void(const Chunk&, std::size_t first_document)>;

/// Cuts a corpus in GPU memory into chunks, where it lies. The alphabet's tables are on the host.
void visit_in_place(Corpus corpus, const Cutting& cutting, EngineState& state, const ChunkVisitor& visit);

/// Sends a corpus in host memory through the pipeline in chunks, and has `stream` wait for each.
/// Profiles number the uploads from `first_batch` on.
void visit_uploaded(Corpus corpus, const Cutting& cutting, StagedPipeline& pipeline, std::size_t first_batch,
                    cudaStream_t stream, const ChunkVisitor& visit);

}  // namespace breakeven::tfidf
