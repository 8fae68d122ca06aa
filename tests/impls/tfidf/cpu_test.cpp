#include <hwy/targets.h>

#include <cctype>
#include <cmath>

#include "impls/tfidf/bench/check.hpp"
#include "impls/tfidf/core/ngram_places.hpp"
#include "impls/tfidf/core/porter.hpp"
#include "impls/tfidf/core/token_marks.hpp"
#include "tests/impls/tfidf/properties.hpp"
#include "tests/support.hpp"

namespace breakeven::tfidf {
namespace {

using namespace properties;

const std::vector<Options> engines{
    {.method = Method::paper},
    {.backend = Backend::omp, .method = Method::paper, .threads = 3, .paper = {.batch = 5}},
    {},
    {.backend = Backend::omp, .threads = 3},
    {.backend = Backend::omp, .threads = 4, .tuned = {.chunk_bytes = 50}}};

std::string stem_of(std::string word) {
  word.resize(Porter::stem(word.data(), word.size()));
  return word;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(tfidf_cpu)

// Worked by hand from the rules. The real-data tests have Porter's own list.
BOOST_AUTO_TEST_CASE(the_stemmer_takes_each_step) {
  for (const std::string& pair :
       split("glasses:glass flies:fli dogs:dog is:is freed:freed guaranteed:guarante bring:bring "
             "stopping:stop rolling:roll hoping:hope boxed:box rated:rate lazy:lazi spy:spy "
             "operational:oper sensibly:sensibl geology:geologi biologically:biolog kindness:kind "
             "attention:attent opinion:opinion install:instal yyyy:yyyi",
             ' ')) {
    BOOST_TEST(stem_of(split(pair, ':')[0]) == split(pair, ':')[1]);
  }
}

BOOST_AUTO_TEST_CASE(every_engine_has_the_common_properties) {
  for (const Options& options : engines) {
    gives_the_worked_example(options);
    handles_awkward_corpora(options, 12);
    handles_degenerate_corpora(options);
    takes_a_corpus_in_parts(options);
    refuses_bad_bounds_and_recovers(options);
  }
}

BOOST_AUTO_TEST_CASE(a_word_is_one_term_however_it_was_typed) {
  for (const Options& options : engines) {
    makes_one_term_of_a_word(options);
    follows_every_rule_and_folding(options);
    makes_room_for_tokens_that_grow(options);
    sorts_a_long_run_of_marks(options, 1'000'000);
  }
}

BOOST_AUTO_TEST_CASE(models_ngrams_and_scikit_learns_rule) {
  for (const Options& options : engines) {
    applies_a_model(options);
    follows_sklearns_rule(options);
    if (options.method == Method::tuned) makes_ngrams(options);
  }
}

BOOST_AUTO_TEST_CASE(the_kernels_find_each_ngram_once) {
  // Two documents, "a the b c" and "d e", with an empty one between them.
  const std::array<std::uint32_t, 6> spellings{0, 1, 2, 3, 4, 5};
  const std::array<std::uint32_t, 6> terms{'a', UINT32_MAX, 'b', 'c', 'd', 'e'};
  const std::array<std::uint32_t, 3> ends{4, 4, 6};
  const NgramPlaces places{{2, 3}, spellings.data(), terms.data(), ends.data(), 3};
  Names found;
  for (std::uint32_t place = 0; place < 12; ++place) {
    std::array<std::uint32_t, Ngrams::longest> words{};
    found.emplace_back(words.begin(), words.begin() + places.words_at(place, words.data()));
  }
  BOOST_TEST(join(found, ",") == "ab,abc,,,bc,,,,de,,,");
}

BOOST_AUTO_TEST_CASE(the_kernels_fold_ascii_as_each_alphabet_does) {
  for (const Folding folding : {Folding::lower_case, Folding::none}) {
    const AlphabetView alphabet = alphabet_for(TokenRule::sklearn, folding).view();
    for (std::uint32_t pair = 0; pair < 1 << 16; ++pair) {
      const std::uint32_t four = pair << 8 | 0x5f00005f;
      const auto byte = static_cast<char>(pair >> 8);
      const bool is_flagged = ((flag_ascii_word(four) | flag_underscore(four)) >> 23 & 1) != 0;
      if (is_flagged != alphabet.has_ascii(byte)) BOOST_FAIL("marks of " << pair);
      if (is_flagged && static_cast<char>(fold_ascii(alphabet, four) >> 16) != alphabet.fold_ascii(byte))
        BOOST_FAIL("folding of " << pair);
    }
  }
}

BOOST_AUTO_TEST_CASE(options_reach_every_engine) {
  for (Options options : engines) {
    options.stem = false;
    options.stop_words = {"É, a's", "中文"};
    options.pruning.min_df = 2;
    handles_awkward_corpora(options, 4);
  }
}

BOOST_AUTO_TEST_CASE(every_instruction_set_agrees) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    BOOST_TEST_CONTEXT(hwy::TargetName(target)) {
      handles_awkward_corpora({}, 6);
      Names every_row_length;
      for (std::size_t length = 0; length < 220; ++length) every_row_length.push_back(distinct_words(length, length));
      matches_oracle(every_row_length, {});
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

BOOST_AUTO_TEST_CASE(tokens_straddle_windows_and_outgrow_them) {
  Names documents;
  for (std::size_t shift = 0; shift < 70; ++shift)
    documents.push_back(std::string(2000 + shift, ' ') + "Ⱥ中𐐀x—" + std::string(2030 + shift, 'Q'));
  std::string growing;
  while (growing.size() < 1 << 20) growing += "Ⱥ";
  documents.insert(documents.end(), {growing, std::string(1 << 20, 'y') + "ed", std::string(1 << 20, 'Y') + "ing"});
  for (const Options& options : engines) matches_oracle(documents, options);
}

BOOST_AUTO_TEST_CASE(the_vocabulary_grows_and_counts_outgrow_a_byte) {
  std::string repeated;
  for (int i = 0; i < 70'000; ++i) repeated += "x ";
  const Names documents{distinct_words(0, 70'000), distinct_words(50'000, 3000), repeated, distinct_words(59'000, 400)};
  for (const Options& options : engines) matches_oracle(documents, options);
}

BOOST_AUTO_TEST_CASE(colliding_keys_merge_no_terms) {
  handles_awkward_corpora({.method = Method::paper, .paper = {.key_bits = 3}}, 3);
}

BOOST_AUTO_TEST_CASE(similar_documents_match_dense_products) {
  for (const Backend backend : {Backend::seq, Backend::omp}) finds_similar_documents(backend, 300);
}

BOOST_AUTO_TEST_CASE(the_kernels_classify_four_bytes_as_the_c_library_does) {
  for (std::uint32_t pair = 0; pair < 1 << 16; ++pair) {
    const std::uint32_t four = pair << 16 | pair;
    const std::uint32_t marks = pack_high_bits(flag_ascii_word(four));
    for (int i = 0; i < 4; ++i) {
      const int byte = static_cast<int>(four >> 8 * i & 0xff);
      const bool is_word = byte < 0x80 && std::isalnum(byte) != 0;
      BOOST_REQUIRE((marks >> i & 1) == (is_word ? 1 : 0));
      const int lowered = static_cast<int>(lower_ascii(four) >> 8 * i & 0xff);
      if (is_word || byte >= 0x80) BOOST_REQUIRE(lowered == (is_word ? std::tolower(byte) : byte));
    }
  }
}

BOOST_AUTO_TEST_CASE(the_kernels_find_tokens_across_every_border_between_words_of_marks) {
  const AlphabetView alphabet = alphabet_for(TokenRule::words, Folding::nfkc_casefold).view();
  const Names tokens{"é", "中𐐀x", "a1", std::string(70, 'Q'), "𐐀"};
  for (std::size_t shift = 0; shift < 32; ++shift) {
    const std::string text = std::string(shift, ' ') + "é—中𐐀x😀a1\xff" + tokens[3] + "\xe4\xb8 𐐀\n";
    struct {
      const char* text;
      std::size_t begin;
      std::size_t end;
    } const chunk{text.data(), 0, text.size()};
    std::vector<std::uint32_t> marks;
    for (std::uint32_t at = 0; at < text.size(); at += 32) {
      std::uint32_t ascii = 0;
      std::uint32_t not_ascii = 0;
      for (std::size_t i = 0; i < 32 && at + i < text.size(); i += 4) {
        std::uint32_t four = 0;
        text.copy(reinterpret_cast<char*>(&four), sizeof(four), at + i);
        ascii |= pack_high_bits(flag_ascii_word(four)) << i;
        not_ascii |= pack_high_bits(four) << i;
      }
      marks.push_back(ascii | mark_characters(chunk, alphabet, at, not_ascii));
    }
    Names found;
    for (std::uint32_t at = 0; at < text.size(); ++at) {
      const std::uint32_t starts = token_starts(marks[at / 32], at < 32 ? 0 : marks[at / 32 - 1]);
      if ((starts >> at % 32 & 1) != 0) found.push_back(text.substr(at, token_length(marks.data(), at)));
    }
    BOOST_TEST(found == tokens);
  }
}

BOOST_AUTO_TEST_CASE(a_variant_needs_its_backend) {
  BOOST_TEST(testing::refuses([] { make_engine({.method = Method::paper_atomic}); }, "no variant paper-atomic on seq"));
  BOOST_TEST(testing::refuses([] { make_engine({.backend = Backend::cuda, .method = Method::paper}); }, "no variant"));
}

BOOST_AUTO_TEST_CASE(the_benchmarks_check_notices_any_change) {
  const auto matrix_of = [](const Names& documents) {
    return std::move(make_engine({})->vectorise(corpus_of(documents).view()));
  };
  const Matrix once = matrix_of({"ab cd", "cd ef", "gh"});
  const std::vector<std::function<void(Matrix&)>> changes{[](Matrix& m) { m.values[9] *= 1.00001F; },
                                                          [](Matrix& m) { m.values[0] = NAN; },
                                                          [](Matrix& m) { --m.columns[9]; },
                                                          [](Matrix& m) { ++m.row_offsets[4]; },
                                                          [](Matrix& m) { ++m.frequencies[3]; },
                                                          [](Matrix& m) { ++m.term_text[7]; },
                                                          [](Matrix& m) { ++m.term_offsets[1]; },
                                                          [](Matrix& m) { m.columns.resize(9); },
                                                          poison};
  for (const auto& change : changes) {
    Matrix twice = matrix_of({"ab cd", "cd ef", "gh", "ab cd", "cd ef", "gh"});
    BOOST_TEST((compare(twice, once, 2).state == Check::State::done));
    change(twice);
    BOOST_TEST((compare(twice, once, 2).state == Check::State::wrong));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace breakeven::tfidf
