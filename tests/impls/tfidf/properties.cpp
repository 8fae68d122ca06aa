#include "tests/impls/tfidf/properties.hpp"

#include <cmath>
#include <map>
#include <set>

#include "impls/tfidf/core/porter.hpp"
#include "tests/impls/tfidf/token_oracle.hpp"
#include "tests/support.hpp"

namespace breakeven::tfidf::properties {
namespace {

using Counts = std::map<std::string, std::size_t>;

std::vector<Counts> count_terms(const Names& documents, const Options& options) {
  const Names listed = oracle::tokens_of(join(options.stop_words.value_or(english_stop_words())), options);
  const std::set stop_words(listed.begin(), listed.end());
  std::vector<Counts> rows;
  for (const std::string& document : documents) {
    Names words;
    for (std::string token : oracle::tokens_of(document, options)) {
      if (stop_words.contains(token) || (options.drops_single_characters && oracle::decoded(token).size() == 1))
        continue;
      if (options.stem && std::ranges::all_of(token, [](char c) { return c >= 'a' && c <= 'z'; })) {
        token.resize(Porter::stem(token.data(), token.size()));
      }
      words.push_back(token);
    }
    Counts& counts = rows.emplace_back();
    for (std::size_t length = options.ngrams.least; length <= options.ngrams.most; ++length) {
      for (std::size_t first = 0; first + length <= words.size(); ++first)
        ++counts[join(Names(words.data() + first, words.data() + first + length), " ")];
    }
  }
  return rows;
}

/// Scores a document against each other one in turn, by the definition.
std::vector<Neighbour> rank_all(const Matrix& matrix, std::size_t document, Score score) {
  std::vector<double> dense(matrix.terms());
  double square = 0;
  for (auto i = matrix.row_offsets[document]; i < matrix.row_offsets[document + 1]; ++i) {
    dense[matrix.columns[i]] = matrix.values[i];
    square += double{matrix.values[i]} * matrix.values[i];
  }
  std::vector<Neighbour> ranked;
  for (std::uint32_t other = 0; other < matrix.documents(); ++other) {
    double dot = 0;
    double other_square = 0;
    for (auto i = matrix.row_offsets[other]; i < matrix.row_offsets[other + 1]; ++i) {
      dot += dense[matrix.columns[i]] * matrix.values[i];
      other_square += double{matrix.values[i]} * matrix.values[i];
    }
    if (dot == 0 || other == document) continue;
    ranked.push_back({other, score == Score::dot ? dot : std::min(1.0, dot / std::sqrt(square * other_square))});
  }
  std::ranges::stable_sort(ranked, std::greater(), &Neighbour::score);
  return ranked;
}

std::string repeated(const std::string& text, std::size_t times) { return join(Names(times, text), ""); }

std::string awkward_word(CounterRandom random) {
  static const Names parts = split(
      "a B the The don ing ed S y relat ional 7 2007 é É ß Σ ς İ \u212a Ⱥ 中 文 𐐀 e\u0301 ٣ aaaaaaaa aaaaaaaaaaa "
      // Marks that compose or change places, invisible characters, and foldings that grow or change their category
      "\u0323 \u0301 \u0316 ǖ \u1100 \u1161 \u11a8 가 \u0bc6 \u0bbe ｶ ﾞ \u00ad \ufe0f ﬁ Ｔ ² ㌖ \u0958 ŀ",
      ' ');
  std::string word;
  for (std::size_t i = 0; i == 0 || random.below(5, 2 * i) < 2; ++i)
    word += parts[random.below(parts.size(), 2 * i + 1)];
  return word;
}

}  // namespace

CorpusBuffer corpus_of(const Names& documents) {
  CorpusBuffer buffer;
  for (const std::string& document : documents) buffer.add(document);
  return buffer;
}

Names awkward_documents(CounterRandom random, std::size_t documents, std::size_t most_words) {
  static const Names gaps = [] {
    Names all = split(
        " | | | |'|_|.\r\n|@[`{/:|—|。|😀|½|™|\u200b|\xe4\xb8|\x80|\xc1\x81|\xed\xa0\x80|\xf4\x90\x80\x80|\xff", '|');
    all.emplace_back(1, '\0');
    return all;
  }();
  Names texts(documents);
  for (std::size_t d = 0; d < documents; ++d) {
    const CounterRandom own = random.fork(d);
    const std::size_t words = own.below(most_words + 1, 0) >> own.below(8, 1);
    for (std::size_t i = 0; i < words; ++i)
      texts[d] += (i > 0 ? gaps[own.below(gaps.size(), i + 2)] : "") + awkward_word(own.fork(i));
  }
  return texts;
}

std::string distinct_words(std::size_t first, std::size_t count) {
  std::string text;
  for (std::size_t i = 0; i < 2 * count; ++i)
    text += "w" + std::to_string((first + i % count) * 2654435761 % 4294967291) + " ";
  return text;
}

void matches_oracle(const Names& documents, const Options& options, const Vectorise& vectorise) {
  const std::vector<Counts> rows = count_terms(documents, options);
  Counts frequencies;
  for (const Counts& row : rows) {
    for (const auto& [term, count] : row) ++frequencies[term];
  }
  std::erase_if(frequencies, [&](const auto& term) { return term.second < options.pruning.min_df; });

  const Matrix& matrix = vectorise(corpus_of(documents).view());
  BOOST_REQUIRE_EQUAL(matrix.documents(), documents.size());
  BOOST_REQUIRE_EQUAL(matrix.terms(), frequencies.size());
  for (std::size_t column = 0; const auto& [term, frequency] : frequencies) {
    if (matrix.term(column) != term || matrix.frequencies[column++] != frequency)
      BOOST_FAIL("at the term " << term.substr(0, 40));
  }
  std::size_t entry = 0;
  for (std::size_t d = 0; d < rows.size(); ++d) {
    if (matrix.row_offsets[d] != entry) BOOST_FAIL("at the start of row " << d);
    double kept = 0;
    for (const auto& [term, count] : rows[d]) kept += count;
    for (const auto& [term, count] : rows[d]) {
      const auto found = frequencies.find(term);
      if (found == frequencies.end() || found->second == rows.size()) continue;
      const double weight = count / kept * std::log(static_cast<double>(rows.size()) / found->second);
      if (entry >= matrix.entries() || matrix.columns[entry] >= matrix.terms() ||
          matrix.term(matrix.columns[entry]) != term || !(std::abs(matrix.values[entry++] - weight) < 1e-6 * weight)) {
        BOOST_FAIL("in row " << d << " at the term " << term.substr(0, 40));
      }
    }
  }
  BOOST_REQUIRE_EQUAL(matrix.row_offsets[rows.size()], entry);
  BOOST_REQUIRE_EQUAL(matrix.entries(), entry);
}

void matches_oracle(const Names& documents, const Options& options) {
  const auto engine = make_engine(options);
  matches_oracle(documents, options, [&](Corpus corpus) -> Matrix& { return engine->vectorise(corpus); });
}

void gives_the_worked_example(const Options& options) {
  const auto engine = make_engine(options);
  const Matrix& matrix =
      engine->vectorise(corpus_of({"The cats ran; a CAT runs.", "Cat, café, running", "It's the cat"}).view());
  BOOST_TEST(std::string(matrix.term_text.begin(), matrix.term_text.end()) == "cafécatranrun");
  BOOST_TEST(std::vector(matrix.row_offsets.begin(), matrix.row_offsets.end()) ==
             std::vector<std::uint64_t>({0, 2, 4, 4}));
  BOOST_TEST(std::vector(matrix.columns.begin(), matrix.columns.end()) == std::vector<std::uint32_t>({2, 3, 0, 3}));
  // ln 3 / 4, ln 1.5 / 4, ln 3 / 3 and ln 1.5 / 3. Every document has cat, so it has no entry.
  const std::array weights{0.27465307, 0.10136628, 0.36620410, 0.13515504};
  for (std::size_t i = 0; i < weights.size(); ++i) BOOST_TEST(std::abs(matrix.values[i] - weights.at(i)) < 1e-7);
}

void makes_one_term_of_a_word(const Options& options) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"Café CAFE\u0301 cafe\u0301", "café"},
      {"ﬁnancial financial ＦＩＮＡＮＣＩＡＬ ofﬁces offices", "financi offic"},
      {"Straße STRASSE STRAẞE", "strass"},
      {"ΝΌΜΟΣ νόμος νο\u0301μοσ", "νόμοσ"},
      {"한 \u1112\u1161\u11ab 하\u11ab", "한"},
      {"가\u11a7", "가\u11a7"},  // the code before the first trailing consonant is a vowel
      {"ﾊﾟﾝ パン ハ\u309aン", "パン"},
      {"Việt Vie\u0302\u0323t Vie\u0323\u0302t Viê\u0323t Vi\u1eb9\u0302t", "việt"},
      {"ǖ\u0323", "\u1ee5\u0308\u0304"},
      {"㌖ キロメートル", "キロメートル"},
      {"infor\u00admation \u2060infor\u200dmation\ufe0f in\ufeffformation", "inform"},
      {"e\u00ad\u0301", "é"},
      {"ＴＨＥ th\u00ade ſo x1", "x1"},
      {"❤\ufe0f \u00ad \u200d \u0301\u0323 #\ufe0f\u20e3 \u3164 x1", "x1"},
      {"\u0301word \u00ad\u0323word", "word"},
      {"b≠c b=\u0338c", "b c"},
      {"zero\u200bwidth", "width zero"},
      {"1\ufe0f\u20e3st", "1 st"},
      {"CO₂ CO2 km² Ⅻ 5㎏ ⼈", "5kg co2 km2 xii 人"},
      {"Java™ Java® 3½ x\ufdfay", "3 java x y"},
      {"coŀlegi", "collegi"}};
  const auto engine = make_engine(options);
  for (const auto& [text, expected] : cases) {
    const Matrix& matrix = engine->vectorise(corpus_of({text}).view());
    Names terms;
    for (std::size_t column = 0; column < matrix.terms(); ++column) terms.emplace_back(matrix.term(column));
    BOOST_TEST(join(terms, " ") == expected);
  }
}

void follows_every_rule_and_folding(Options options) {
  for (const TokenRule rule : {TokenRule::words, TokenRule::categories}) {
    for (const Folding folding : {Folding::nfkc_casefold, Folding::lower_case, Folding::none}) {
      options.tokens = rule;
      options.folding = folding;
      options.stop_words = {"ß ㌖㌖ \u0301 the"};
      matches_oracle(awkward_documents(CounterRandom(7), 9, 600), options);
    }
  }
}

void follows_sklearns_rule(Options options) {
  Names documents = awkward_documents(CounterRandom(8), 9, 600);
  for (std::string& document : documents) {
    for (const char* capital : {"Σ", "İ"}) {
      for (std::size_t at = 0; (at = document.find(capital, at)) != std::string::npos;) document.replace(at, 2, "_X");
    }
  }
  options.tokens = TokenRule::sklearn;
  for (const Folding folding : {Folding::lower_case, Folding::none}) {
    options.folding = folding;
    options.drops_single_characters = folding == Folding::lower_case;
    matches_oracle(documents, options);
  }
  // As Python 3.11 gives them: re.findall(r"\w+", text.lower()).
  options.folding = Folding::lower_case;
  options.stem = false;
  options.stop_words = Names();
  const auto engine = make_engine(options);
  const Matrix& matrix = engine->vectorise(corpus_of({"ΟΔΟΣ ΑΣ.Β Σ", "İstanbul DİΣ"}).view());
  Names terms;
  for (std::size_t column = 0; column < matrix.terms(); ++column) terms.emplace_back(matrix.term(column));
  BOOST_TEST(join(terms, " ") == "di i stanbul ασ β οδος ς σ");
}

void makes_ngrams(Options options) {
  for (const Ngrams ngrams : {Ngrams{1, 2}, {2, 2}, {2, 4}, {8, 8}}) {
    options.ngrams = ngrams;
    handles_awkward_corpora(options, 2);
    takes_a_corpus_in_parts(options);
    matches_oracle({"", "the", "one", "one " + repeated("the ", 3000) + "two", "one two", repeated("㌖", 900) + " one"},
                   options);
  }
  options.ngrams = {1, 3};
  matches_oracle({distinct_words(0, 30'000), "w0 w0 w0"}, options);
}

void applies_a_model(Options options) {
  const CorpusBuffer old = corpus_of({"cat cat dog", "cat bird", "fish"});
  const CorpusBuffer fresh = corpus_of({"zebra dog dog dog cat", "ant", "fish"});
  // Worked by hand for the first new document: it has 5 words, and the old ones 2 on average. cat is in two of three.
  struct Example {
    Weighting weighting;
    Formula formula;
    std::array<double, 2> cat_and_dog;
  };
  for (const Example& example : {
           Example{Weighting::paper, {}, {0.0810930, 0.6591674}},  // ln 1.5 / 5, 3 ln 3 / 5
           {Weighting::paper, {.tf = TermFrequency::binary}, {0.0810930, 0.2197225}},
           {Weighting::sklearn, {.norm = Norm::none}, {1.2876821, 5.0794415}},  // ln(4/3) + 1, 3 (ln 2 + 1)
           {Weighting::sklearn, {}, {0.2457355, 0.9693369}},
           {Weighting::sklearn, {.idf = Idf::none, .norm = Norm::l1}, {0.25, 0.75}},
           {Weighting::sklearn, {TermFrequency::sublinear, Idf::plain, Norm::none}, {1.4054651, 4.4041735}},
           {Weighting::bm25, {}, {0.1323954, 0.5301780}},  // ln 1.6 / (1 + 2.55), 3 ln(8/3) / (3 + 2.55)
       }) {
    options.weighting = example.weighting;
    options.formula = example.formula;
    const auto engine = make_engine(options);
    const Model model = engine->fit(old.view());
    BOOST_TEST(model.term_text == "birdcatdogfish");
    const Matrix& matrix = engine->transform(fresh.view(), model);
    BOOST_TEST(matrix.terms() == 4);
    BOOST_TEST(std::vector(matrix.row_offsets.begin(), matrix.row_offsets.end()) ==
               std::vector<std::uint64_t>({0, 2, 2, 3}));
    BOOST_REQUIRE(std::vector(matrix.columns.begin(), matrix.columns.end()) == std::vector<std::uint32_t>({1, 2, 3}));
    for (const std::size_t i : {0, 1}) BOOST_TEST(std::abs(matrix.values[i] / example.cat_and_dog.at(i) - 1) < 2e-6);
    BOOST_TEST(testing::refuses([&] { make_engine({.stem = false})->transform(fresh.view(), model); }, "other rules"));

    // On its own corpus, a model gives the matrix that it came with.
    const CorpusBuffer corpus = corpus_of(awkward_documents(CounterRandom(3), 40, 300));
    const Matrix fitted = std::move(make_engine(options)->vectorise(corpus.view()));
    const Matrix& again = engine->transform(corpus.view(), engine->fit(corpus.view()));
    BOOST_TEST(std::ranges::equal(again.columns, fitted.columns));
    BOOST_TEST(
        std::ranges::equal(again.values, fitted.values, [](float a, float b) { return std::abs(a - b) <= 1e-6 * b; }));
  }
}

void makes_room_for_tokens_that_grow(const Options& options) {
  Names documents{"", "plain words", repeated("㌖", 900) + " " + repeated("ǖ\u0323", 50)};
  for (std::size_t i = 0; i < 400; ++i) documents[0] += repeated("㌖", 1 + i % 9) + std::to_string(i / 2) + " cats ";
  documents.push_back(documents[0] + repeated("キロメートル", 900));
  matches_oracle(documents, options);
  // The need for room may also turn up late: after other documents, and in the middle of a long one.
  matches_oracle({"㌖ cats", "dogs", distinct_words(0, 400) + repeated("㌖", 900) + " ㌖ w0", "㌖"}, options);
}

void sorts_a_long_run_of_marks(const Options& options, std::size_t marks) {
  // The mark below has the lower class, and so goes first. The first acute accent still reaches the letter.
  const std::string expected = "á" + repeated("\u0316", marks / 2) + repeated("\u0301", marks / 2 - 1);
  const auto engine = make_engine(options);
  const Matrix& matrix = engine->vectorise(corpus_of({"A" + repeated("\u0301\u0316", marks / 2)}).view());
  BOOST_REQUIRE_EQUAL(matrix.terms(), 1);
  BOOST_TEST((matrix.term(0) == expected));
}

void handles_awkward_corpora(const Options& options, std::size_t corpora) {
  const auto engine = make_engine(options);
  for (std::size_t seed = 0; seed < corpora; ++seed) {
    BOOST_TEST_CONTEXT("seed " << seed) {
      const Names documents = awkward_documents(CounterRandom(seed), 1 + seed * 7 % 23, seed % 2 == 0 ? 300 : 2500);
      matches_oracle(documents, options, [&](Corpus corpus) -> Matrix& { return engine->vectorise(corpus); });
    }
  }
}

void handles_degenerate_corpora(const Options& options) {
  const auto engine = make_engine(options);
  Names every_length;
  for (std::size_t length = 1; length < 36; ++length)
    every_length.push_back(std::string(length, 'x') + " " + std::string(length, 'X') + "1");
  for (const Names& documents :
       {Names{}, Names{""}, Names{"", "...", "the"}, Names{"word"}, Names{"all a1", "all b1", "a1 all"},
        Names{"", "one", "", "", "two", ""}, every_length}) {
    matches_oracle(documents, options, [&](Corpus corpus) -> Matrix& { return engine->vectorise(corpus); });
  }
  const std::array<std::uint64_t, 6> offsets{2, 2, 5, 5, 8, 8};
  const Matrix& matrix = engine->vectorise({"xxab cd.xx", offsets.data(), 5});
  BOOST_TEST(std::string(matrix.term_text.begin(), matrix.term_text.end()) == "abcd");
  BOOST_TEST(std::vector(matrix.row_offsets.begin(), matrix.row_offsets.end()) ==
             std::vector<std::uint64_t>({0, 0, 1, 1, 2, 2}));
}

void takes_a_corpus_in_parts(const Options& options) {
  const auto engine = make_engine(options);
  matches_oracle(awkward_documents(CounterRandom(99), 21, 400), options, [&](Corpus corpus) -> Matrix& {
    for (std::size_t first = 0, count = 0; first < corpus.documents; first += count++)
      engine->add(corpus.slice(first, count));
    return engine->finish();
  });
}

void refuses_bad_bounds_and_recovers(const Options& options) {
  const auto engine = make_engine(options);
  engine->add(corpus_of({"forgotten"}).view());
  const std::array<std::uint64_t, 3> open_ended{0, 3, 5};
  BOOST_TEST(testing::refuses([&] { engine->add({"ab cd", open_ended.data(), 2}); }, "document 2, counting from 0"));
  const std::array<std::uint64_t, 3> falling{3, 0, 3};
  BOOST_TEST(testing::refuses([&] { engine->add({"ab cd", falling.data(), 2}); }, "offsets fall"));
  matches_oracle({"fresh", "start"}, options, [&](Corpus corpus) -> Matrix& { return engine->vectorise(corpus); });
}

void finds_similar_documents(Backend backend, std::size_t documents) {
  Names texts = awkward_documents(CounterRandom(5), documents, 60);
  texts[1] = texts[2] = texts[documents - 1] = "twins " + texts[0];
  const auto engine = make_engine({});
  const Matrix& matrix = engine->vectorise(corpus_of(texts).view());
  for (const Score score : {Score::cosine, Score::dot}) {
    for (const std::size_t most : {1, 4, 70}) {
      const Neighbours found = find_similar(matrix, most, backend, 3, score);
      for (std::size_t d = 0; d < documents; d += 1 + d / 30) {
        const std::vector<Neighbour> ranked = rank_all(matrix, d, score);
        BOOST_REQUIRE_EQUAL(found.of(d).size(), std::min(most, ranked.size()));
        for (auto wanted = ranked.begin(); const Neighbour& neighbour : found.of(d)) {
          BOOST_REQUIRE_EQUAL(neighbour.document, wanted->document);
          BOOST_REQUIRE_EQUAL(neighbour.score, wanted++->score);
        }
      }
    }
  }
  // The first five rows as queries among all, themselves included.
  const Rows five({matrix.row_offsets.data(), 6}, matrix.columns.data(), matrix.values.data(), matrix.terms());
  const Neighbours close = find_similar(five, matrix, {.most = 70, .backend = backend, .least_score = 0.2});
  BOOST_REQUIRE_EQUAL(close.counts.size(), 5);
  for (std::size_t d = 1; d < 3; ++d) {
    const auto is_close = [](Neighbour other) { return other.score >= 0.2; };
    BOOST_TEST(std::ssize(close.of(d)) ==
               std::min<std::ptrdiff_t>(70, 1 + std::ranges::count_if(rank_all(matrix, d, Score::cosine), is_close)));
    BOOST_TEST(close.of(d)[0].document == 1);
  }
  const Neighbour twin = find_similar(matrix, 1, backend).of(1)[0];
  BOOST_TEST(twin.document == 2);
  BOOST_TEST(twin.score == 1.0);
}

}  // namespace breakeven::tfidf::properties
