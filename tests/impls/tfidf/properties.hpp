#pragma once

#include <functional>

#include "harness/runtime/random.hpp"
#include "impls/tfidf/similar.hpp"
#include "impls/tfidf/tfidf.hpp"

/// What every engine must do. The oracle shares only the stemmer with them, which has a test of its own.
namespace breakeven::tfidf::properties {

using Vectorise = std::function<const Matrix&(Corpus)>;

CorpusBuffer corpus_of(const Names& documents);

/// Words that collide in every way that an engine might confuse, in several scripts, among broken UTF-8.
Names awkward_documents(CounterRandom random, std::size_t documents, std::size_t most_words);

/// A document of so many distinct terms, twice each.
std::string distinct_words(std::size_t first, std::size_t count);

void matches_oracle(const Names& documents, const Options& options, const Vectorise& vectorise);
void matches_oracle(const Names& documents, const Options& options);

void gives_the_worked_example(const Options& options);
void makes_one_term_of_a_word(const Options& options);
void follows_every_rule_and_folding(Options options);
void follows_sklearns_rule(Options options);
void makes_ngrams(Options options);
void applies_a_model(Options options);
void makes_room_for_tokens_that_grow(const Options& options);
void sorts_a_long_run_of_marks(const Options& options, std::size_t marks);
void handles_awkward_corpora(const Options& options, std::size_t corpora);
void handles_degenerate_corpora(const Options& options);
void takes_a_corpus_in_parts(const Options& options);
void refuses_bad_bounds_and_recovers(const Options& options);
void finds_similar_documents(Backend backend, std::size_t documents);

}  // namespace breakeven::tfidf::properties
