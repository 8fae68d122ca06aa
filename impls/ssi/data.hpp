#pragma once

#include <span>
#include <vector>

#include "harness/runtime/random.hpp"
#include "impls/tfidf/tfidf.hpp"

namespace breakeven::ssi {

/// A TF-IDF matrix whose rows have unit length. Its terms are called words here.
using Documents = tfidf::Matrix;

/// Returns the options that vectorise a corpus as the paper does, on omp: the `words` commonest terms are kept, stop
/// words among them. Zero keeps all words, and zero threads means all.
tfidf::Options vector_options(std::size_t words, int threads = 0);

/// Scales each row of `matrix` to unit length, and returns it.
Documents with_unit_rows(tfidf::Matrix matrix);

/// A view of `size` words, in rising order, and their weights.
struct SparseVector {
  const std::uint32_t* words;
  const float* weights;
  std::size_t size;
};

/// Returns a view of one row, which is valid as long as the documents are.
inline SparseVector vector_of(const Documents& documents, std::size_t row) {
  const std::uint64_t first = documents.row_offsets[row];
  return {documents.columns.data() + first, documents.values.data() + first, documents.row_offsets[row + 1] - first};
}

/// Returns the most entries that any row has.
std::size_t longest_row(const Documents& documents);

/// Returns the dot product, which for two documents is their cosine.
double dot(SparseVector a, SparseVector b);

/// Says that the document `target` is relevant to the document `source`. Both are row numbers.
struct Link {
  std::uint32_t source;
  std::uint32_t target;

  bool operator==(const Link&) const = default;
  bool operator<(const Link& other) const {
    return source != other.source ? source < other.source : target < other.target;
  }
};

/// The links to train on, and those to judge the model by.
struct LinkSplit {
  std::vector<Link> kept;
  std::vector<Link> held_out;
};

/// Holds out about `share` of the links. A link and its reverse go to the same part, so that no link is tested whose
/// reverse was learnt. Repeats, and links from a document to itself, are dropped. Both parts are sorted.
LinkSplit split_links(std::vector<Link> links, double share, CounterRandom random);

/// One training example: `query` links to `relevant`, and `other` is any third document.
struct Triple {
  std::uint32_t query;
  std::uint32_t relevant;
  std::uint32_t other;
};

/// An endless random sequence of triples, in which one position always gives the same triple. It views its links.
struct TripleSampler {
  const Link* links;
  std::size_t link_count;
  std::size_t documents;
  CounterRandom random;

  BREAKEVEN_HOST_DEVICE Triple operator()(std::uint64_t position) const {
    const Link link = links[random.below(link_count, 2 * position)];
    auto other = static_cast<std::uint32_t>(random.below(documents - 2, 2 * position + 1));
    // The draw leaves out two numbers, so it steps over the link's lower document and then over its higher one.
    other += other >= (link.source < link.target ? link.source : link.target) ? 1 : 0;
    other += other >= (link.source < link.target ? link.target : link.source) ? 1 : 0;
    return {link.source, link.target, other};
  }
};

/// Returns a sampler that is valid as long as the links are. Throws an InputError unless there are at least three
/// documents and a link, and every link joins two different ones of those documents.
TripleSampler make_sampler(std::span<const Link> links, std::size_t documents, CounterRandom random);

/// Documents without the entries whose weight is below `threshold`. They have rows only, and no terms.
struct Thinned {
  Documents documents;
  float threshold;
};

/// Returns a copy of the rows without their lowest weights, about `share` of them all. It must be from 0 to below 1.
Thinned drop_lowest(const Documents& documents, double share);

}  // namespace breakeven::ssi
