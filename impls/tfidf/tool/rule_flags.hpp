#pragma once

#include "datasets/formats/texts.hpp"
#include "harness/measure/command.hpp"
#include "impls/tfidf/tfidf.hpp"

namespace breakeven::tfidf {

/// The flags that say how text becomes terms and weights.
class RuleFlags {
 public:
  std::vector<Option> options();

  /// Returns the options that they ask for. A file of stop words is read in this encoding.
  Options read(const datasets::Encoding& encoding) const;

  /// Returns the names of those that were given.
  Names given();

  const std::string& stop_words_file() const { return stop_words_; }
  bool prunes_by_frequency() const { return !min_df_.empty() || !max_df_.empty(); }

 private:
  Formula read_formula(Weighting weighting) const;
  Pruning read_pruning() const;

  std::string tokens_;
  bool no_stem_ = false;
  std::string stop_words_;
  std::string ngrams_;
  std::string weighting_;
  std::string tf_;
  std::string k1_;
  std::string b_;
  std::string min_df_;
  std::string max_df_;
  std::string max_features_;
};

}  // namespace breakeven::tfidf
