#pragma once

#include <algorithm>
#include <cmath>
#include <memory>

#include "impls/tfidf/similar.hpp"

namespace breakeven::tfidf {

/// The order of neighbours: by falling score, and then by document.
BREAKEVEN_HOST_DEVICE inline bool ranks_before(const Neighbour& a, const Neighbour& b) {
  return a.score != b.score ? a.score > b.score : a.document < b.document;
}

/// The cosine of two rows, from their dot product and each one's dot product with itself. For equal rows the three are
/// the same number, and the root of a rounded square is exact, so the result is exactly 1.
BREAKEVEN_HOST_DEVICE inline double cosine(double dot, double square, double other_square) {
  const double quotient = dot / sqrt(square * other_square);
  return quotient < 1 ? quotient : 1;
}

/// Returns the dot product of two rows whose columns rise.
inline double dot_of(const Rows& queries, std::size_t query, const Rows& corpus, std::size_t document) {
  const std::uint64_t* own = &queries.offsets[query];
  const std::uint64_t* other = &corpus.offsets[document];
  return sparse_dot({queries.columns + own[0], queries.columns + own[1]}, queries.values + own[0],
                    {corpus.columns + other[0], corpus.columns + other[1]}, corpus.values + other[0]);
}

/// A search, with what the host has prepared for it.
struct Scoring {
  Rows queries;
  Rows corpus;
  /// Each row's dot product with itself. Both are empty for Score::dot.
  std::vector<double> query_squares;
  std::vector<double> squares;
  double least_score;
  bool skips_own;

  /// Whether the corpus is the very same rows as the queries.
  bool is_among_queries() const {
    return queries.offsets.data() == corpus.offsets.data() && queries.size() == corpus.size() &&
           queries.columns == corpus.columns && queries.values == corpus.values;
  }
};

/// Keeps the best of the neighbours that it is offered, in room that the caller owns.
class BestNeighbours {
 public:
  BestNeighbours(std::span<Neighbour> room, double least_score) : room_(room), least_(least_score) {}

  /// No neighbour with a lower score will be kept.
  double least() const { return least_; }

  void offer(Neighbour candidate) {
    if (candidate.score < least_ || !(candidate.score > 0)) return;
    // The room holds a heap, with the worst neighbour so far on top.
    if (size_ == room_.size()) {
      if (!ranks_before(candidate, room_.front())) return;
      std::pop_heap(room_.begin(), room_.begin() + size_--, ranks_before);
    }
    room_[size_++] = candidate;
    std::push_heap(room_.begin(), room_.begin() + size_, ranks_before);
    if (size_ == room_.size()) least_ = room_.front().score;
  }

  /// Sorts the neighbours, best first, and returns their number.
  std::size_t finish() {
    std::sort_heap(room_.begin(), room_.begin() + size_, ranks_before);
    return size_;
  }

 private:
  std::span<Neighbour> room_;
  std::size_t size_ = 0;
  double least_;
};

/// One thread's search on the CPU.
class Ranker {
 public:
  virtual ~Ranker() = default;

  /// Writes a query's best neighbours, and returns their number.
  virtual std::size_t rank(std::size_t query, std::span<Neighbour> room) = 0;
};

/// Makes rankers that share one index. The Scoring must outlive them.
using MakeRanker = std::function<std::unique_ptr<Ranker>()>;

MakeRanker plain_rankers(const Scoring& scoring, int threads);
struct ScaledPostings;

/// For up to `most` neighbours. The postings must outlive them too.
MakeRanker tuned_rankers(const Scoring& scoring, const ScaledPostings& postings, std::size_t most);

/// Returns the tuned searches' index, which it makes at the first call. It is null where only the plain search will do.
using TunedIndex = std::function<const ScaledPostings*()>;

/// Fills `result`, whose arrays have their sizes already. Returns the queries that it leaves to the CPU's tuned search.
std::vector<std::uint32_t> find_similar_on_gpu(const Scoring& scoring, const TunedIndex& tuned_index, int threads,
                                               Neighbours& result);

}  // namespace breakeven::tfidf
