#include "impls/ssi/data.hpp"

#include <algorithm>
#include <cmath>

#include "harness/runtime/parallel.hpp"

namespace breakeven::ssi {

tfidf::Options vector_options(std::size_t words, int threads) {
  return {.backend = Backend::omp, .threads = threads, .stop_words = Names(), .pruning = {.max_features = words}};
}

Documents with_unit_rows(tfidf::Matrix matrix) {
  constexpr std::size_t rows_a_task = 256;
  parallel_for(matrix.documents(), rows_a_task, [&](std::size_t first, std::size_t count) {
    for (std::size_t row = first; row < first + count; ++row) {
      tfidf::make_unit_length({matrix.values.data() + matrix.row_offsets[row], vector_of(matrix, row).size});
    }
  });
  return matrix;
}

std::size_t longest_row(const Documents& documents) {
  std::size_t longest = 0;
  for (std::size_t row = 0; row < documents.documents(); ++row)
    longest = std::max(longest, vector_of(documents, row).size);
  return longest;
}

double dot(SparseVector a, SparseVector b) {
  return tfidf::sparse_dot({a.words, a.size}, a.weights, {b.words, b.size}, b.weights);
}

LinkSplit split_links(std::vector<Link> links, double share, CounterRandom random) {
  if (!std::is_sorted(links.begin(), links.end())) std::sort(links.begin(), links.end());
  links.erase(std::unique(links.begin(), links.end()), links.end());
  LinkSplit split;
  for (const Link link : links) {
    if (link.source == link.target) continue;
    const auto [low, high] = std::minmax(link.source, link.target);
    // The top 53 bits make a number from 0 to below 1, which is the same for a link and its reverse.
    const double draw = static_cast<double>(random(std::uint64_t{low} << 32 | high) >> 11) * 0x1p-53;
    (draw < share ? split.held_out : split.kept).push_back(link);
  }
  return split;
}

TripleSampler make_sampler(std::span<const Link> links, std::size_t documents, CounterRandom random) {
  if (links.empty() || documents < 3) throw InputError("a triple needs a link and three documents");
  for (const Link link : links) {
    if (std::max(link.source, link.target) >= documents || link.source == link.target) {
      throw InputError("a link must join two different documents of the corpus");
    }
  }
  return {links.data(), links.size(), documents, random};
}

Thinned drop_lowest(const Documents& documents, double share) {
  Thinned thinned{};
  if (documents.entries() > 0) {
    std::vector<float> weights(documents.values.begin(), documents.values.end());
    const auto first_kept = weights.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(weights.size()));
    std::nth_element(weights.begin(), first_kept, weights.end());
    thinned.threshold = *first_kept;
  }
  Documents& kept = thinned.documents;
  kept.row_offsets.resize(documents.documents() + 1);
  kept.columns.resize(documents.entries());
  kept.values.resize(documents.entries());
  std::size_t size = kept.row_offsets[0] = 0;
  for (std::size_t row = 0; row < documents.documents(); ++row) {
    const SparseVector vector = vector_of(documents, row);
    for (std::size_t i = 0; i < vector.size; ++i) {
      if (vector.weights[i] < thinned.threshold) continue;
      kept.columns[size] = vector.words[i];
      kept.values[size++] = vector.weights[i];
    }
    kept.row_offsets[row + 1] = size;
  }
  kept.columns.resize(size);
  kept.values.resize(size);
  return thinned;
}

}  // namespace breakeven::ssi
