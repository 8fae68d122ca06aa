#pragma once

#include "harness/runtime/cuda.hpp"
#include "impls/segment/core/paper_batch.hpp"

namespace breakeven::segment {

/// A batch in GPU memory, and how to cut it.
struct PaperJob {
  PaperTrieView trie;
  /// The textures over the trie's bases, checks and states.
  cudaTextureObject_t textures[3];
  Cache cache;
  Rules rules;
  unsigned blocks;
  unsigned threads;

  const std::uint16_t* codes;
  const std::uint32_t* fragments;
  const std::uint32_t* text_fragments;
  std::uint32_t texts;

  /// Each text has a terms buffer, with room for this many terms for each of its codes.
  std::uint32_t terms_a_code;
  Term* buffers;
  std::uint32_t* buffer_counts;
  std::uint32_t* buffer_sizes;
  /// A frequency table for each block. They are zero before and after.
  std::uint32_t* tables;

  /// What goes back to the host. `total` must be zero.
  TermRange* ranges;
  Term* terms;
  std::uint32_t* counts;
  std::uint32_t* total;
};

/// Fills the terms buffers. With `and_count`, it counts the terms in the same pass.
void cut_texts(const PaperJob& job, bool and_count, cudaStream_t stream);

/// Counts the terms in a pass of its own. The first of equal terms gets their count, and the others zero.
void count_terms(const PaperJob& job, cudaStream_t stream);

/// Moves the buffers' terms together for the download. When counting, it leaves out those whose count is zero.
void pack_terms(const PaperJob& job, bool with_counts, cudaStream_t stream);

}  // namespace breakeven::segment
