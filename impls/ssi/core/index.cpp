#include "impls/ssi/index.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "harness/runtime/parallel.hpp"
#include "impls/ssi/core/bands.hpp"
#include "impls/ssi/core/simd.hpp"
#include "impls/tfidf/similar.hpp"

namespace breakeven::ssi {
namespace {

std::span<const Link> links_from(std::span<const Link> links, std::uint32_t source) {
  return {std::lower_bound(links.begin(), links.end(), Link{source, 0}),
          std::upper_bound(links.begin(), links.end(), Link{source, UINT32_MAX})};
}

/// Returns how high the query's held-out targets rank by these scores.
Ranking judge(std::vector<float> scores, std::uint32_t query, const LinkSplit& links) {
  std::vector<float> wanted;
  for (const Link link : links_from(links.held_out, query))
    wanted.push_back(std::exchange(scores[link.target], -INFINITY));
  for (const Link link : links_from(links.kept, query)) scores[link.target] = -INFINITY;
  scores[query] = -INFINITY;
  std::ranges::sort(wanted, std::greater());
  Ranking ranking;
  for (double found = 1; const float score : wanted) {
    const double rank =
        found + static_cast<double>(std::ranges::count_if(scores, [&](float other) { return other >= score; }));
    ranking.mean_average_precision += found++ / rank / static_cast<double>(wanted.size());
    ranking.recall_at_10 += rank <= 10 ? 1 / static_cast<double>(wanted.size()) : 0;
  }
  return ranking;
}

}  // namespace

Rankings rank_held_out(const Index& index, const LinkSplit& links, std::size_t most_queries, int threads) {
  const Documents& documents = index.documents;
  const std::size_t stride = index.model.stride();
  std::vector<std::uint32_t> all(documents.documents());
  std::iota(all.begin(), all.end(), 0);
  const std::vector<float> semantic = embed_all(index.model, documents, all, threads);
  const tfidf::Postings postings(documents);

  std::vector<std::uint32_t> sources;
  for (const Link link : links.held_out) {
    if (sources.empty() || sources.back() != link.source) sources.push_back(link.source);
  }
  std::vector<std::array<Ranking, 2>> found(std::min(most_queries, sources.size()));
  const auto rank = [&](std::size_t place, std::size_t) {
    const std::uint32_t query = sources[place * sources.size() / found.size()];
    const SparseVector vector = vector_of(documents, query);
    std::vector<float> scores(documents.documents());
    for (std::size_t i = 0; i < vector.size; ++i) {
      for (std::uint64_t k = postings.offsets[vector.words[i]]; k < postings.offsets[vector.words[i] + 1]; ++k) {
        scores[postings.all[k].document] += vector.weights[i] * postings.all[k].value;
      }
    }
    found[place][1] = judge(scores, query, links);
    for (std::size_t d = 0; d < scores.size(); ++d)
      scores[d] += index.learnt_weight * dot(&semantic[query * stride], &semantic[d * stride], stride);
    found[place][0] = judge(scores, query, links);
  };
  parallel_for(found.size(), 1, rank, threads);

  const auto mean = [&](std::size_t kind) {
    Ranking sum;
    for (const auto& each : found) {
      sum.mean_average_precision += each.at(kind).mean_average_precision / static_cast<double>(found.size());
      sum.recall_at_10 += each.at(kind).recall_at_10 / static_cast<double>(found.size());
    }
    return sum;
  };
  return {mean(0), mean(1), found.size()};
}

}  // namespace breakeven::ssi
