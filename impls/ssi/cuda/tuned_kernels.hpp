#pragma once

#include "harness/runtime/cuda.hpp"
#include "impls/ssi/core/pieces.hpp"
#include "impls/ssi/cuda/model.hpp"
#include "impls/ssi/data.hpp"

/// A batch is drawn, embedded, scored and applied. Each of its documents has a place: a row among the semantic vectors,
/// and one among the gradients.
namespace breakeven::ssi::tuned {

/// A view of documents in GPU memory. Row i has the entries from offsets[i] to ends[i].
struct SparseRows {
  std::uint32_t rows;
  std::uint64_t* offsets;
  std::uint64_t* ends;
  std::uint32_t* indices;
  float* weights;
};

/// Some entries of a sparse row, and the dense row that belongs to it.
struct alignas(16) Piece {
  std::uint64_t first;
  std::uint32_t size;
  std::uint32_t dense_row;
};

/// A list of pieces, with room for `most`, and the entries that they are cut from. Only the GPU knows the `count`.
struct Pieces {
  Piece* pieces;
  std::uint32_t* count;
  std::size_t most;
  std::uint32_t* indices;
  float* weights;
};

/// The counts of Progress that the kernels keep.
struct Tally {
  std::uint64_t updates;
  std::uint64_t rows;
};

struct Batch {
  std::uint32_t triples;
  /// Marks what is this batch's in `claims` and `moved`, so that neither is ever cleared.
  std::uint32_t stamp;
  /// If true, a document's place is its own number. Otherwise it is the number of the draw that claimed the document.
  bool places_are_documents;
  std::uint64_t* claims;  ///< for each document: a stamp, and its place
  std::uint32_t* places;  ///< three a triple
  std::uint32_t* moved;   ///< for each place: the stamp, if it has a gradient
  float* semantic;
  float* gradients;  ///< not yet multiplied by the rate
  Tally* tally;
};

/// For each piece, adds factor x (the piece's entries times the dense rows `in`) to the piece's row of `out`.
struct Product {
  const void* in;
  bool in_is_half;
  float* out;
  float factor;
  /// Whether to skip the rows of `in` that have not moved.
  bool only_moved;
};

/// Starts each semantic vector at b and each gradient at zero, and cuts the documents into pieces. `pieces.count` must
/// be zero, and `next_count` becomes so.
void draw(const Batch& batch, TripleSampler sampler, std::uint64_t first, SparseRows documents, DeviceModel model,
          const Pieces& pieces, std::uint32_t* next_count, cudaStream_t stream);

/// Sums the gradients of the triples that fall short of the margin, and updates b.
void score(const Batch& batch, DeviceModel model, float margin, float bias_rate, cudaStream_t stream);

void multiply(const Batch& batch, const Pieces& pieces, Product product, DeviceModel model, cudaStream_t stream);

/// Adds rate x weight x the document's gradient to the row of U of each of the documents' words.
void scatter(const Batch& batch, const Pieces& pieces, DeviceModel model, float rate, cudaStream_t stream);

/// Starts so many semantic vectors at b.
void start_at_bias(float* semantic, std::size_t count, DeviceModel model, cudaStream_t stream);

/// Writes the lead of each of `count` triples, which hold places among the semantic vectors.
void find_leads(const Triple* triples, std::size_t count, const float* semantic, DeviceModel model, float* leads,
                cudaStream_t stream);

/// Converts floats to 16 bits each. `count` must be a multiple of 4.
void narrow(const float* values, std::size_t count, void* halves, cudaStream_t stream);

/// Adds each word's number of documents to `counts`.
void count_documents(SparseRows documents, std::uint64_t* counts, cudaStream_t stream);

/// Lists each word's documents in `pieces`. `cursors` must hold `words` + 1 zeros, and `pieces.count` must be zero.
void transpose(SparseRows documents, std::uint32_t words, std::uint64_t* cursors, const Pieces& pieces,
               cudaStream_t stream);

}  // namespace breakeven::ssi::tuned
