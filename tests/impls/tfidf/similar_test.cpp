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

BOOST_AUTO_TEST_SUITE_END()

}  // namespace breakeven::tfidf
