#include <algorithm>
#include <atomic>
#include <numeric>

#include "harness/runtime/error.hpp"
#include "harness/runtime/host/groups.hpp"
#include "harness/runtime/parallel.hpp"
#include "impls/tfidf/core/backends.hpp"
#include "impls/tfidf/core/phases.hpp"
#include "impls/tfidf/core/scoring.hpp"

namespace breakeven::tfidf {
namespace {

/// Returns each row's dot product with itself, summed in the same order as its products with other rows.
std::vector<double> squares_of(const Matrix& matrix, int threads) {
  constexpr std::size_t rows_at_a_time = 1024;
  std::vector<double> squares(matrix.documents());
  const auto sum = [&](std::size_t first, std::size_t count) {
    for (std::size_t row = first; row < first + count; ++row) {
      const float* values = matrix.values.data();
      for (const double value : std::span(values + matrix.row_offsets[row], values + matrix.row_offsets[row + 1]))
        squares[row] += value * value;
    }
  };
  parallel_for(squares.size(), rows_at_a_time, sum, threads);
  return squares;
}

/// One thread's row of sums, which is all zeros between documents.
class Scorer {
 public:
  Scorer(const Matrix& matrix, const Postings& postings, std::span<const double> squares)
      : matrix_(matrix), postings_(postings), squares_(squares), sums_(matrix.documents()) {}

  /// Writes the document's best neighbours, and returns their number.
  std::size_t rank(std::size_t document, std::span<Neighbour> best) {
    if (squares_.empty()) return rank_by(document, best, [](double dot, std::uint32_t, double) { return dot; });
    return rank_by(document, best, [&, square = squares_[document]](double dot, std::uint32_t other, double least) {
      // Comparing squares spares most candidates the root and the division. The margin is far wider than any rounding.
      constexpr double margin = 1 - 1e-9;
      const bool is_hopeless = dot * dot <= margin * least * least * square * squares_[other];
      return is_hopeless ? 0 : cosine(dot, square, squares_[other]);
    });
  }

 private:
  /// `score_of(dot, other, least)` gives the score of the document `other`. It may give 0 for one below `least`.
  template <class ScoreOf>
  std::size_t rank_by(std::size_t document, std::span<Neighbour> best, const ScoreOf& score_of) {
    std::size_t visits = 0;
    for_each_list(document, [&](double value, std::span<const Posting> list) {
      visits += list.size();
      in_groups(
          list.size(), [&](std::size_t i) { return list[i].document; },
          [&, sums = sums_.data()](std::size_t i, std::uint32_t other) { sums[other] += value * list[i].value; });
    });
    sums_[document] = 0;

    // `best` is a heap, with the worst neighbour so far on top.
    std::size_t size = 0;
    double least = 0;
    const auto offer = [&](std::uint32_t other) {
      const Neighbour candidate{other, score_of(std::exchange(sums_[other], 0), other, least)};
      if (candidate.score < least || candidate.score == 0) return;
      if (size == best.size()) {
        if (!ranks_before(candidate, best.front())) return;
        std::pop_heap(best.begin(), best.begin() + size--, ranks_before);
      }
      best[size++] = candidate;
      std::push_heap(best.begin(), best.begin() + size, ranks_before);
      if (size == best.size()) least = best.front().score;
    };
    if (visits >= sums_.size() / 2) {
      for (std::uint32_t other = 0; other < sums_.size(); ++other) offer(other);
    } else {
      for_each_list(document, [&](double, std::span<const Posting> list) {
        for (const Posting posting : list) offer(posting.document);
      });
    }
    std::sort_heap(best.begin(), best.begin() + size, ranks_before);
    return size;
  }

  template <class Visit>
  void for_each_list(std::size_t document, const Visit& visit) const {
    for (std::size_t entry = matrix_.row_offsets[document]; entry < matrix_.row_offsets[document + 1]; ++entry) {
      const std::uint64_t* offsets = &postings_.offsets[matrix_.columns[entry]];
      visit(matrix_.values[entry], {postings_.all.data() + offsets[0], postings_.all.data() + offsets[1]});
    }
  }

  const Matrix& matrix_;
  const Postings& postings_;
  std::span<const double> squares_;  ///< empty for Score::dot
  std::vector<double> sums_;
};

}  // namespace

Postings::Postings(const Matrix& matrix) : offsets(matrix.terms() + 1) {
  for (const std::uint32_t column : matrix.columns) ++offsets[column];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  all.resize(matrix.entries());
  for (std::size_t document = matrix.documents(); document-- > 0;) {
    for (std::size_t entry = matrix.row_offsets[document]; entry < matrix.row_offsets[document + 1]; ++entry) {
      all[--offsets[matrix.columns[entry]]] = {static_cast<std::uint32_t>(document), matrix.values[entry]};
    }
  }
}

Neighbours find_similar(const Matrix& matrix, std::size_t most, Backend backend, int threads, Score score) {
  if (backend == Backend::mpi) throw InputError("find_similar has no mpi backend");
  const Phase phase(phases::similarity);
  const std::size_t documents = matrix.documents();
  Neighbours result{.most = documents == 0 ? 0 : std::min(most, documents - 1)};
  result.all.resize(documents * result.most);
  result.counts.resize(documents);
  if (result.most == 0) return result;
  threads = threads_of({.backend = backend, .threads = threads});
  const Postings postings(matrix);
  const std::vector<double> squares = score == Score::cosine ? squares_of(matrix, threads) : std::vector<double>();
  if (backend == Backend::cuda) {
    find_similar_on_gpu(matrix, postings, squares, result);
    return result;
  }

  std::atomic<std::size_t> next{0};
  const auto work = [&](std::size_t, std::size_t) {
    Scorer scorer(matrix, postings, squares);
    for (std::size_t d = next++; d < documents; d = next++) {
      result.counts[d] = static_cast<std::uint32_t>(scorer.rank(d, {&result.all[d * result.most], result.most}));
    }
  };
  parallel_for(threads, 1, work, threads);
  return result;
}

}  // namespace breakeven::tfidf
