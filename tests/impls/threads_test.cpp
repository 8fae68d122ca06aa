// Makes the threads of each engine meet in the tables that they share without a lock. Any build checks the results, and
// .ci/races also runs this file under ThreadSanitizer.
#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <map>
#include <set>

#include "datasets/generate/chinese.hpp"
#include "datasets/generate/news.hpp"
#include "datasets/generate/xml_documents.hpp"
#include "impls/recode/core/encoder.hpp"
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

BOOST_AUTO_TEST_CASE(threads_intern_a_columns_values_while_the_table_grows) {
  Names values;
  for (std::uint64_t row = 0; row < 120'000; ++row)
    values.push_back(std::to_string(CounterRandom(1).below(50'000, row)));
  const std::vector<std::string_view> rows(values.begin(), values.end());
  recode::Encoder encoder(threads);
  for (std::size_t first = 0; first < rows.size(); first += 20'000) {
    std::vector<recode::Encoder::Values> parts;
    for (std::size_t at = first; at < first + 20'000; at += 1000) parts.emplace_back(&rows[at], 1000);
    encoder.add(parts);
  }
  std::map<std::uint32_t, std::string_view> by_number;
  for (std::size_t row = 0; row < rows.size(); ++row)
    BOOST_REQUIRE(by_number.emplace(encoder.numbers[row], rows[row]).first->second == rows[row]);
  BOOST_TEST(by_number.size() == std::set(rows.begin(), rows.end()).size());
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
