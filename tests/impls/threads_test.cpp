// Makes the threads of each engine meet in the tables that they share without a lock. Any build checks the results, and
// .ci/races also runs this file under ThreadSanitizer.
#include <algorithm>
#include <boost/test/unit_test.hpp>

#include "datasets/generate/chinese.hpp"
#include "datasets/generate/news.hpp"
#include "datasets/generate/xml_documents.hpp"
#include "impls/segment/segment.hpp"
#include "impls/tfidf/similar.hpp"
#include "impls/tfidf/tfidf.hpp"
#include "impls/xml/xml.hpp"

namespace breakeven {
namespace {

constexpr int threads = 4;
/// An engine starts its later rounds with tables that have grown.
constexpr int rounds = 5;

bool same(const auto& one, const auto& other) { return std::equal(one.begin(), one.end(), other.begin(), other.end()); }

}  // namespace

BOOST_AUTO_TEST_SUITE(shared_tables)

BOOST_AUTO_TEST_CASE(threads_share_the_spellings_and_terms_while_both_grow) {
  const datasets::News news({.vocabulary = 500'000, .length = 200}, CounterRandom(1));
  tfidf::CorpusBuffer corpus;
  for (std::uint64_t document = 0; document < 600; ++document) {
    // Neighbours share new spellings that are too long for a slot, so one thread reads the records of another.
    std::string text;
    for (std::uint64_t word = 0; word < 50; ++word)
      text += "incomprehensible" + std::to_string(document * 5 + word) + " ";
    news.append(document, text);
    corpus.add(text);
  }
  const tfidf::Matrix expected =
      std::move(tfidf::make_engine({.method = tfidf::Method::paper})->vectorise(corpus.view()));
  BOOST_TEST_REQUIRE(expected.terms() > 1U << 14);  // the slots of the first table of spellings

  const auto engine = tfidf::make_engine({.backend = Backend::omp, .threads = threads, .tuned = {.chunk_bytes = 2000}});
  for (int round = 0; round < rounds; ++round) {
    const tfidf::Matrix& matrix = engine->vectorise(corpus.view());
    BOOST_TEST(same(matrix.term_text, expected.term_text));
    BOOST_TEST(same(matrix.frequencies, expected.frequencies));
    BOOST_TEST(same(matrix.columns, expected.columns));
  }
  BOOST_TEST(tfidf::find_similar(expected, 3, Backend::omp, threads).counts ==
             tfidf::find_similar(expected, 3, Backend::seq).counts);
}

BOOST_AUTO_TEST_CASE(threads_share_the_words_at_the_seams_of_a_bitmap) {
  Names words = split(datasets::chinese_words(2000, CounterRandom(1)), '\n');
  std::erase(words, "");
  std::string text;
  datasets::ChineseProse({words.begin(), words.end()}, CounterRandom(2)).append(0, 200'000, text);
  const segment::Dictionary dictionary({words.begin(), words.end()});
  const auto expected = segment::spans_of(segment::make_engine(dictionary, {})->segment({text}), text);

  const auto engine =
      segment::make_engine(dictionary, {.backend = Backend::omp, .threads = threads, .tuned = {.chunk_bytes = 300}});
  for (int round = 0; round < rounds; ++round)
    BOOST_TEST((segment::spans_of(engine->segment({text}), text) == expected));
}

BOOST_AUTO_TEST_CASE(threads_hand_over_the_chunks_of_a_document) {
  for (const auto shape : {datasets::XmlShape::attributes, datasets::XmlShape::sections}) {
    const std::string text = join(datasets::generate_xml(shape, 300'000, 2000, CounterRandom(1)), "");
    const xml::Summary expected = xml::Parser().parse(text).summary;
    xml::Parser parser({.backend = Backend::omp, .threads = threads, .chunk_bytes = 700});
    for (int round = 0; round < rounds; ++round) BOOST_TEST((parser.parse(text).summary == expected));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace breakeven
