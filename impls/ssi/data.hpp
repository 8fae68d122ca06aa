#pragma once

#include <span>
#include <vector>

#include "harness/runtime/random.hpp"
#include "impls/tfidf/tfidf.hpp"

namespace breakeven::ssi {

/// TF-IDF vectors of unit length, one a row.
using Documents = tfidf::Matrix;

/// The paper's weights for the commonest terms, stop words included.
tfidf::Options vector_options(std::size_t words, int threads = 0);
Documents with_unit_rows(tfidf::Matrix matrix);

struct SparseVector {
  const std::uint32_t* words;
  const float* weights;
  std::size_t size;
};

inline SparseVector vector_of(const Documents& documents, std::size_t row) {
  const std::uint64_t first = documents.row_offsets[row];
  return {documents.columns.data() + first, documents.values.data() + first, documents.row_offsets[row + 1] - first};
}

std::size_t longest_row(const Documents& documents);

double dot(SparseVector a, SparseVector b);

struct Link {
  std::uint32_t source;
  std::uint32_t target;

  bool operator==(const Link&) const = default;
  bool operator<(const Link& other) const {
    return source != other.source ? source < other.source : target < other.target;
  }
};

struct LinkSplit {
  std::vector<Link> kept;
  std::vector<Link> held_out;
};

/// Holds out about `share` of the unordered pairs, so that no link is tested whose reverse was learnt. Repeated links
/// and those of a document to itself go. Both parts are sorted.
LinkSplit split_links(std::vector<Link> links, double share, CounterRandom random);

struct Triple {
  std::uint32_t query;
  std::uint32_t relevant;
  std::uint32_t other;
};

/// A link, and any third document. It needs a link and three documents.
struct TripleSampler {
  const Link* links;
  std::size_t link_count;
  std::size_t documents;
  CounterRandom random;

  BREAKEVEN_HOST_DEVICE Triple operator()(std::uint64_t position) const {
    const Link link = links[random.below(link_count, 2 * position)];
    auto other = static_cast<std::uint32_t>(random.below(documents - 2, 2 * position + 1));
    other += other >= (link.source < link.target ? link.source : link.target) ? 1 : 0;
    other += other >= (link.source < link.target ? link.target : link.source) ? 1 : 0;
    return {link.source, link.target, other};
  }
};

/// Throws an InputError unless triples can be drawn from these.
TripleSampler make_sampler(std::span<const Link> links, std::size_t documents, CounterRandom random);

/// The rows without about `share` of all entries: those whose weight is below `threshold`.
struct Thinned {
  Documents documents;
  float threshold;
};
Thinned drop_lowest(const Documents& documents, double share);

}  // namespace breakeven::ssi
