#include "impls/tfidf/cuda/similar/search.hpp"

#include <ranges>

#include "harness/runtime/device_array.hpp"
#include "impls/tfidf/core/scaled_postings.hpp"

namespace breakeven::tfidf {
namespace {

template <class T, class Container>
T* send_all(DeviceArray<T>& array, const Container& host, cudaStream_t stream) {
  return array.assign(host.data(), host.size(), stream);
}

class SentRows {
 public:
  DeviceRows send(Rows rows, const std::vector<double>& squares, bool with_entries, cudaStream_t stream) {
    DeviceRows sent{.size = static_cast<std::uint32_t>(rows.size()),
                    .squares = squares.empty() ? nullptr : send_all(squares_, squares, stream)};
    if (!with_entries) return sent;
    sent.offsets = send_all(offsets_, rows.offsets, stream);
    sent.columns = columns_.assign(rows.columns, rows.entries(), stream);
    sent.values = values_.assign(rows.values, rows.entries(), stream);
    return sent;
  }

 private:
  DeviceArray<std::uint64_t> offsets_;
  DeviceArray<std::uint32_t> columns_;
  DeviceArray<float> values_;
  DeviceArray<double> squares_;
};

/// The tuned kernel needs an index of its own, so it must be able to take most of the queries.
bool pays_to_estimate(const Scoring& scoring, std::size_t most) {
  const Rows& queries = scoring.queries;
  const auto is_short = [&](std::size_t row) {
    return queries.offsets[row + 1] - queries.offsets[row] <= most_tuned_terms;
  };
  const std::size_t short_queries = std::ranges::count_if(std::views::iota(std::size_t{0}, queries.size()), is_short);
  return 2 * short_queries >= queries.size() && most <= most_tuned_neighbours &&
         std::max(scoring.corpus.size(), scoring.corpus.entries()) < most_tuned_rows_or_entries;
}

/// Gives the host those of the open queries that suit it, if its tuned search can take them.
void leave_to_host(const Scoring& scoring, const Postings& postings, const TunedIndex& tuned_index,
                   std::vector<std::uint32_t>& counts) {
  const Rows& queries = scoring.queries;
  for (std::size_t query = 0; query < counts.size(); ++query) {
    if (counts[query] != open_query) continue;
    Visits visits;
    for (std::size_t entry = queries.offsets[query]; entry < queries.offsets[query + 1]; ++entry) {
      const std::uint64_t* bounds = &postings.offsets[queries.columns[entry]];
      visits.add(bounds[1] - bounds[0], scoring.corpus.size());
    }
    if (visits.suit_the_host() && tuned_index() != nullptr) counts[query] = query_for_the_host;
  }
}

}  // namespace

std::vector<std::uint32_t> find_similar_on_gpu(const Scoring& scoring, const TunedIndex& tuned_index, int threads,
                                               Neighbours& result) {
  const Stream owner;
  cudaStream_t stream = owner.get();
  const bool estimates = pays_to_estimate(scoring, result.most) && tuned_index() != nullptr;
  std::ranges::fill(result.counts, open_query);
  SentRows queries;
  SentRows corpus;
  DeviceArray<Neighbour> neighbours;
  DeviceArray<std::uint32_t> counts;
  DeviceSearch search{.queries = queries.send(scoring.queries, scoring.query_squares, true, stream),
                      .most = static_cast<std::uint32_t>(result.most),
                      .skips_own = scoring.skips_own,
                      .least_score = scoring.least_score,
                      .neighbours = neighbours.fill(result.all.size(), 0, stream),
                      .counts = counts.reserve(result.counts.size())};
  search.corpus =
      scoring.is_among_queries() ? search.queries : corpus.send(scoring.corpus, scoring.squares, estimates, stream);

  DeviceArray<std::uint64_t> posting_offsets;
  DeviceArray<Posting> all_postings;
  const auto search_with = [&](const Postings& postings, const auto& run) {
    search.posting_offsets = send_all(posting_offsets, postings.offsets, stream);
    search.postings = send_all(all_postings, postings.all, stream);
    send_all(counts, result.counts, stream);
    run();
    copy_async(result.counts.data(), search.counts, result.counts.size() * sizeof(std::uint32_t), stream);
    synchronize(stream);
  };
  if (estimates) {
    const ScaledPostings& postings = *tuned_index();
    DeviceArray<float> largest;
    DeviceArray<std::uint32_t> next_query;
    search_with(postings, [&] {
      search_by_estimates(search, send_all(largest, postings.largest, stream), next_query.fill(1, 0, stream), stream);
    });
  }
  const auto has_open_queries = [&] { return std::ranges::count(result.counts, open_query) > 0; };
  if (has_open_queries()) {
    const Postings postings(scoring.corpus, threads);
    leave_to_host(scoring, postings, tuned_index, result.counts);
    if (has_open_queries()) search_with(postings, [&] { search_plainly(search, stream); });
  }
  copy_async(result.all.data(), search.neighbours, result.all.size() * sizeof(Neighbour), stream);
  synchronize(stream);

  std::vector<std::uint32_t> left;
  for (std::uint32_t query = 0; query < result.counts.size(); ++query) {
    if (result.counts[query] == query_for_the_host) left.push_back(query);
  }
  return left;
}

}  // namespace breakeven::tfidf
