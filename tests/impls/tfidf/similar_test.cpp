#include "impls/tfidf/cpu/tuned_similar_index.hpp"
#include "tests/impls/tfidf/similar_properties.hpp"

namespace breakeven::tfidf {

BOOST_AUTO_TEST_SUITE(tfidf_similar)

BOOST_AUTO_TEST_CASE(the_tuned_search_gives_the_plain_ones_result) {
  properties::matches_the_plain_search(Backend::omp, 240);
}

BOOST_AUTO_TEST_CASE(values_that_single_precision_would_lose_still_count) {
  properties::keeps_what_single_precision_would_lose(Backend::seq);
}

BOOST_AUTO_TEST_CASE(a_term_in_every_document_does_not_make_it_quadratic) {
  const auto rows = properties::copes_with_a_term_in_every_document(Backend::seq);

  // The lists that it reads in place of that term's postings are short.
  const std::vector<double> squares(rows.all().size(), 3);
  const Scoring scoring{rows.all(), rows.all(), squares, squares};
  BOOST_TEST(SimilarityIndex(scoring, ScaledPostings(scoring, 4, 1), 4).by_value(0).size() == 5);
}

BOOST_AUTO_TEST_CASE(rows_that_differ_only_in_terms_of_their_own_are_indexed_once) {
  constexpr std::uint32_t documents = 2000;
  const CounterRandom random(7);
  properties::OwnedRows rows{.width = 2 * documents + 4};
  for (std::uint32_t row = 0; row < documents; ++row) {
    std::map<std::uint32_t, float> entries{{row + 4, static_cast<float>(1 + row % 2)}};
    for (std::uint32_t term = 0; term < 4; ++term) {
      if (random.below(8, 4 * row + term) > 0) entries[term] = 1;
    }
    if (row % 50 < 2) entries[documents + 4 + row / 50] = 1;  // a term that two rows share
    rows.add(entries);
  }
  for (const Score score : {Score::cosine, Score::dot}) {
    for (const bool skips_own : {true, false})
      properties::require_plain_result(rows.all(), rows.all(), {.most = 3, .score = score, .skips_own = skips_own});
  }
  const Scoring scoring{.queries = rows.all(), .corpus = rows.all(), .skips_own = true};
  // Four rows of each of the eight kinds that have the first term, and the 80 that share a term.
  BOOST_TEST(ScaledPostings(scoring, 3, 1).offsets[1] <= 4 * 8 + 80);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace breakeven::tfidf
