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
std::vector<double> squares_of(Rows rows, int threads) {
  constexpr std::size_t rows_at_a_time = 1024;
  std::vector<double> squares(rows.size());
  const auto sum = [&](std::size_t first, std::size_t count) {
    for (std::size_t row = first; row < first + count; ++row) {
      for (const double value : std::span(rows.values + rows.offsets[row], rows.values + rows.offsets[row + 1]))
        squares[row] += value * value;
    }
  };
  parallel_for(squares.size(), rows_at_a_time, sum, threads);
  return squares;
}

/// One thread's row of sums, which is all zeros between documents.
class Scorer {
 public:
  explicit Scorer(const Scoring& scoring) : scoring_(scoring), squares_(scoring.squares), sums_(scoring.documents) {}

  /// Writes the document's best neighbours, and returns their number.
  std::size_t rank(std::size_t document, std::span<Neighbour> best) {
    if (squares_.empty()) return rank_by(document, best, [](double dot, std::uint32_t, double) { return dot; });
    return rank_by(
        document, best, [&, square = scoring_.query_squares[document]](double dot, std::uint32_t other, double least) {
          // Comparing squares spares most candidates the root and the division. The margin is far wider than any
          // rounding.
          constexpr double margin = 1 - 1e-9;
          const bool is_hopeless = dot <= 0 || dot * dot <= margin * least * least * square * squares_[other];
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
    if (scoring_.skips_own && document < sums_.size()) sums_[document] = 0;

    // `best` is a heap, with the worst neighbour so far on top.
    std::size_t size = 0;
    double least = scoring_.least_score;
    const auto offer = [&](std::uint32_t other) {
      const Neighbour candidate{other, score_of(std::exchange(sums_[other], 0), other, least)};
      if (candidate.score < least || !(candidate.score > 0)) return;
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
    const Rows& queries = scoring_.queries;
    const Posting* all = scoring_.postings.all.data();
    for (std::size_t entry = queries.offsets[document]; entry < queries.offsets[document + 1]; ++entry) {
      const std::uint64_t* offsets = &scoring_.postings.offsets[queries.columns[entry]];
      visit(queries.values[entry], {all + offsets[0], all + offsets[1]});
    }
  }

  const Scoring& scoring_;
  std::span<const double> squares_;  ///< empty for Score::dot
  std::vector<double> sums_;
};

}  // namespace

Postings::Postings(Rows rows) : offsets(rows.width + 1) {
  for (const std::uint32_t column : std::span(rows.columns, rows.entries())) ++offsets[column];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  all.resize(rows.entries());
  for (std::size_t document = rows.size(); document-- > 0;) {
    for (std::size_t entry = rows.offsets[document]; entry < rows.offsets[document + 1]; ++entry)
      all[--offsets[rows.columns[entry]]] = {static_cast<std::uint32_t>(document), rows.values[entry]};
  }
}

Neighbours find_similar(const Matrix& matrix, std::size_t most, Backend backend, int threads, Score score) {
  return find_similar(matrix, matrix, {most, backend, threads, score, 0, true});
}

Neighbours find_similar(Rows queries, Rows corpus, const Search& search) {
  if (search.backend == Backend::mpi) throw InputError("find_similar has no mpi backend");
  if (queries.width != corpus.width) throw InputError("the queries and the corpus have different numbers of columns");
  if (std::max(queries.size(), corpus.size()) >= UINT32_MAX)
    throw InputError("a corpus holds fewer than 2^32 documents");
  const Phase phase(phases::similarity);
  const std::size_t documents = queries.size();
  const bool skips_one_in_all = search.skips_own && queries.size() <= corpus.size() && corpus.size() > 0;
  Neighbours result{.most = std::min(search.most, corpus.size() - (skips_one_in_all ? 1 : 0))};
  result.all.resize(documents * result.most);
  result.counts.resize(documents);
  if (result.all.empty()) return result;
  const int threads = threads_of({.backend = search.backend, .threads = search.threads});
  const auto squares = [&](Rows rows) {
    return search.score == Score::cosine ? squares_of(rows, threads) : std::vector<double>();
  };
  const Scoring scoring{queries,         Postings(corpus),   corpus.size(),   squares(queries),
                        squares(corpus), search.least_score, search.skips_own};
  if (search.backend == Backend::cuda) {
    find_similar_on_gpu(scoring, result);
    return result;
  }

  std::atomic<std::size_t> next{0};
  const auto work = [&](std::size_t, std::size_t) {
    Scorer scorer(scoring);
    try {
      for (std::size_t d = next++; d < documents; d = next++) {
        if (search.checkpoint) search.checkpoint();
        result.counts[d] = static_cast<std::uint32_t>(scorer.rank(d, {&result.all[d * result.most], result.most}));
      }
    } catch (...) {
      next = documents;
      throw;
    }
  };
  parallel_for(threads, 1, work, threads);
  return result;
}

}  // namespace breakeven::tfidf
