#pragma once

#include "impls/ssi/model.hpp"
#include "impls/tfidf/similar.hpp"

namespace breakeven::ssi {

/// Owns all that a search needs. A document's score is its cosine with the query, plus `learnt_weight` times their
/// learnt score. The model must have a row for each of the documents' words.
struct Index {
  Documents documents;
  Model model;
  float learnt_weight = 0;
  /// How the documents' terms were made. A query is read in the same way.
  tfidf::TokenRule tokens = tfidf::Options().tokens;
  tfidf::Folding folding = tfidf::Options().folding;
  std::optional<segment::Dictionary> dictionary;
};

/// A document, by its row, and its score for a query.
struct Hit {
  std::uint32_t document;
  double score;
};

/// Returns the `top` best documents for the query `text`, best first. A tie goes to the earlier document, and a score
/// of zero is left out. The result is empty if the text has no word of the index, or only words that all documents
/// have.
std::vector<Hit> search(const Index& index, std::string_view text, std::size_t top);

/// Answers one query after another, as search() does. After a few, it embeds all documents once, on `threads` threads,
/// which makes later queries far quicker. Their scores can then differ in the last bits of a float. The index must
/// outlive it, and stay as it is.
class Searcher {
 public:
  Searcher(const Index& index, int threads);

  std::vector<Hit> search(std::string_view text, std::size_t top);

 private:
  void make_tables();
  std::vector<double> scores_in_one_pass(SparseVector query, std::span<const float> semantic) const;
  std::vector<double> scores_from_tables(SparseVector query, std::span<const float> semantic) const;

  const Index& index_;
  int threads_;
  tfidf::Model terms_;
  std::unique_ptr<tfidf::Engine> engine_;
  std::size_t queries_ = 0;
  std::vector<float> semantic_;  ///< of each document
  std::optional<tfidf::Postings> postings_;
};

/// How high the held-out targets rank, as means over the queries. Both measures run from 0 to 1, which is best.
struct Ranking {
  double mean_average_precision = 0;
  double recall_at_10 = 0;
};

/// The measures for the index's score and for the plain cosine, and the number of queries behind them.
struct Rankings {
  Ranking blended;
  Ranking cosine;
  std::size_t queries = 0;
};

/// Takes each source of a held-out link as a query, and ranks all documents but the query and the targets that training
/// knew. A tie counts against the link. If there are more than `most_queries` sources, it takes an even sample. The
/// links must be sorted, as split_links() leaves them, and `threads` must be at least 1.
Rankings rank_held_out(const Index& index, const LinkSplit& links, std::size_t most_queries, int threads);

}  // namespace breakeven::ssi
