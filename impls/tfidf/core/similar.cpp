#include <algorithm>
#include <atomic>
#include <numeric>
#include <optional>
#include <utility>

#include "harness/runtime/error.hpp"
#include "harness/runtime/host_buffer.hpp"
#include "harness/runtime/parallel.hpp"
#include "impls/tfidf/core/backends.hpp"
#include "impls/tfidf/core/phases.hpp"
#include "impls/tfidf/core/scaled_postings.hpp"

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

}  // namespace

Postings::Postings(Rows rows, int threads, const std::vector<bool>& is_taken) : offsets(rows.width + 1) {
  // Each part of the rows counts every column, so there are no more parts than an average column has entries.
  const std::size_t parts = std::clamp<std::size_t>(rows.entries() / (rows.width + 1), 1, threads);
  const std::size_t part_rows = std::max<std::size_t>(1, divide_up(rows.size(), parts));
  const HostBuffer memory(parts * rows.width * sizeof(std::uint32_t), threads);
  const std::span places = memory.as<std::uint32_t>();
  const auto for_each_entry = [&](const auto& visit) {
    const auto visit_part = [&](std::size_t first, std::size_t count) {
      std::uint32_t* const own = places.data() + first / part_rows * rows.width;
      for (std::size_t row = first; row < first + count; ++row) {
        if (!is_taken.empty() && !is_taken[row]) continue;
        for (std::size_t entry = rows.offsets[row]; entry < rows.offsets[row + 1]; ++entry)
          visit(row, entry, own[rows.columns[entry]]++);
      }
    };
    parallel_for(rows.size(), part_rows, visit_part, threads);
  };
  for_each_entry([](std::size_t, std::size_t, std::uint32_t) {});
  const auto place_parts = [&](std::size_t first, std::size_t count) {
    for (std::size_t column = first; column < first + count; ++column) {
      std::uint32_t sum = 0;
      for (std::size_t part = 0; part < parts; ++part) sum += std::exchange(places[part * rows.width + column], sum);
      offsets[column + 1] = sum;
    }
  };
  constexpr std::size_t columns_a_task = 4096;
  parallel_for(rows.width, columns_a_task, place_parts, threads);
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  all.resize(offsets.back());
  for_each_entry([&](std::size_t row, std::size_t entry, std::uint32_t place) {
    all[offsets[rows.columns[entry]] + place] = {static_cast<std::uint32_t>(row), rows.values[entry]};
  });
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
  Scoring scoring{queries, corpus, squares(queries), {}, search.least_score, search.skips_own};
  scoring.squares = scoring.is_among_queries() ? scoring.query_squares : squares(corpus);
  std::optional<ScaledPostings> scaled;
  bool is_decided = search.is_plain;
  const TunedIndex tuned_index = [&] {
    if (!std::exchange(is_decided, true) && can_estimate(scoring, threads))
      scaled.emplace(scoring, result.most, threads);
    return scaled ? &*scaled : nullptr;
  };
  std::vector<std::uint32_t> left;
  if (search.backend == Backend::cuda) {
    left = find_similar_on_gpu(scoring, tuned_index, threads, result);
    result.left_to_host = left.size();
  } else {
    left.resize(documents);
    std::iota(left.begin(), left.end(), 0);
  }
  if (left.empty()) return result;

  const ScaledPostings* const postings = tuned_index();
  const MakeRanker make_ranker =
      postings != nullptr ? tuned_rankers(scoring, *postings, result.most) : plain_rankers(scoring, threads);
  std::atomic<std::size_t> next{0};
  const auto work = [&](std::size_t, std::size_t) {
    const std::unique_ptr<Ranker> ranker = make_ranker();
    try {
      constexpr std::size_t queries_a_turn = 8;
      for (std::size_t first = 0; (first = next.fetch_add(queries_a_turn)) < left.size();) {
        if (search.checkpoint) search.checkpoint();
        for (const std::size_t d : std::span(left).subspan(first, std::min(queries_a_turn, left.size() - first)))
          result.counts[d] = static_cast<std::uint32_t>(ranker->rank(d, {&result.all[d * result.most], result.most}));
      }
    } catch (...) {
      next = left.size();
      throw;
    }
  };
  parallel_for(threads, 1, work, threads);
  return result;
}

}  // namespace breakeven::tfidf
