#pragma once

#include <functional>
#include <span>
#include <vector>

#include "harness/runtime/backend.hpp"
#include "impls/tfidf/matrix.hpp"

namespace breakeven::tfidf {

/// One entry of a matrix, as its column lists it.
struct alignas(8) Posting {
  std::uint32_t document;
  float value;
};

/// An inverted index, which is a copy of a matrix by columns. Column c is the elements of `all` from offsets[c] to
/// offsets[c + 1], in the order of the documents.
struct Postings {
  /// Takes the rows that `is_taken` marks, or all if that is empty.
  explicit Postings(Rows rows, int threads = 1, const std::vector<bool>& is_taken = {});

  std::vector<std::uint64_t> offsets;
  HostArray<Posting> all;
};

/// Another document, by its row, and how alike the two are.
struct Neighbour {
  std::uint32_t document;
  double score;
};

/// How alike two rows are. `dot` is the paper's score: their dot product, which favours rows with a few large weights.
/// `cosine` divides that by both rows' lengths, so equal rows score exactly 1, and no others score more.
enum class Score { cosine, dot };

/// For each document, the others that score highest with it. The best comes first, a tie goes to the earlier document,
/// and each has a score above zero.
struct Neighbours {
  std::size_t most = 0;  ///< the room that each document has in `all`
  std::vector<Neighbour> all;
  std::vector<std::uint32_t> counts;  ///< how much of its room each document uses
  std::size_t left_to_host = 0;       ///< on cuda, the documents whose neighbours the CPU has found

  /// Returns a document's neighbours, as a view of `all`.
  std::span<const Neighbour> of(std::size_t document) const { return {all.data() + document * most, counts[document]}; }
};

/// Returns up to `most` neighbours for each row of a matrix, in memory of their own. Zero threads means all. On cuda it
/// uses the current GPU, and throws an InputError in a build without CUDA.
///
/// It walks an inverted index, so the dense product never exists. A score is summed in double precision and in the
/// order of the terms, so every backend gives the same bits.
Neighbours find_similar(const Matrix& matrix, std::size_t most, Backend backend, int threads = 0,
                        Score score = Score::cosine);

/// What find_similar() looks for, and where it runs.
struct Search {
  std::size_t most = 1;
  Backend backend = Backend::seq;
  int threads = 0;
  Score score = Score::cosine;
  double least_score = 0;
  /// Leaves out the row with the query's own number, for queries that are the corpus itself.
  bool skips_own = false;
  /// If set, it is called again and again, on any of the threads. An exception from it ends the search.
  std::function<void()> checkpoint;
  /// Computes every score, where the tuned search leaves out those that cannot count. The result is the same.
  bool is_plain = false;
};

/// The same for the rows of `queries`, among those of `corpus`. Throws an InputError unless the two are equally wide.
Neighbours find_similar(Rows queries, Rows corpus, const Search& search);

}  // namespace breakeven::tfidf
