#pragma once

#include "impls/ssi/model.hpp"

namespace breakeven::ssi {

/// All that a search needs. A document's score is its cosine with the query, plus `learnt_weight` times the learnt
/// score.
struct Index {
  Documents documents;
  Model model;
  float learnt_weight = 0;
  /// How the documents' terms were made. A query is read in the same way.
  tfidf::TokenRule tokens = tfidf::Options().tokens;
  tfidf::Folding folding = tfidf::Options().folding;
};

struct Hit {
  std::uint32_t document;
  double score;
};

/// The best `top`, ties by order. Empty if the text has no term of the index that carries weight.
std::vector<Hit> search(const Index& index, std::string_view text, std::size_t top);

struct Ranking {
  double mean_average_precision = 0;
  double recall_at_10 = 0;
};

struct Rankings {
  Ranking blended;
  Ranking cosine;
  std::size_t queries = 0;
};

/// Ranks all documents for each source of a held-out link, apart from itself and the targets that training knew. Ties
/// count against the link. Both lists are sorted. Past `most_queries` sources, it takes an even sample.
Rankings rank_held_out(const Index& index, const LinkSplit& links, std::size_t most_queries, int threads);

}  // namespace breakeven::ssi
