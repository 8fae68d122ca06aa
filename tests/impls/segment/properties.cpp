#include "tests/impls/segment/properties.hpp"

#include <utf8proc.h>

#include <map>
#include <set>

#include "harness/runtime/random.hpp"
#include "tests/support.hpp"

namespace breakeven::segment::properties {
namespace {

std::string spelled(int character) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  return {bytes.begin(), bytes.begin() + utf8proc_encode_char(character, bytes.data())};
}

bool separates(int c) {
  return *utf8proc_category_string(c) == 'Z' || (c >= '\t' && c <= '\r') || c == 0x85 || c == 0xfeff;
}

bool runs(int c) {
  const auto within = [c](int low, int high) { return c >= low && c <= high; };
  return within(U'0', U'9') || within(U'A', U'Z') || within(U'a', U'z') || within(U'０', U'９') ||
         within(U'Ａ', U'Ｚ') || within(U'ａ', U'ｚ');
}

std::string repeated(const std::string& text, std::size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

/// A text for each line.
std::vector<std::uint64_t> line_ends(std::string_view text) {
  std::vector<std::uint64_t> ends;
  for (std::size_t end = 0; end < text.size(); ends.push_back(end))
    end = std::min(text.find('\n', end), text.size() - 1) + 1;
  return ends;
}

void agrees(const Sample& sample, Options options, const std::vector<Rules>& rule_sets = all_rules()) {
  const std::vector<std::uint64_t> ends = line_ends(sample.text);
  for (const Rules rules : rule_sets) {
    options.rules = rules;
    const auto engine = make_engine(sample.dictionary(), options);
    // An engine is used again and again, so it sees another text first.
    const std::string other = repeated(sample.words.front(), 9) + "a1";
    engine->count({other});
    engine->segment({other});
    const Tally tally = engine->count({sample.text, ends});
    expect(sample, rules, engine->segment({sample.text, ends}), tally);
  }
}

}  // namespace

std::vector<Rules> all_rules() {
  using enum Algorithm;
  return {{longest, false}, {shortest, false}, {full, false}, {longest, true}, {shortest, true}, {full, true}};
}

Sample random_sample(std::uint64_t seed, std::size_t characters) {
  const Names in_words = split("中 国 人 民 é 😀 𠀀 a Ｂ 7 。 , 丈", ' ');
  const Names others = split("\n| |\u3000|\u00a0|\ufeff|，|z|９|🙂|ß|龥", '|');
  const CounterRandom random(seed);
  std::uint64_t position = 0;
  const auto below = [&](std::size_t bound) { return random.below(bound, position++); };
  const std::size_t first = below(in_words.size());
  const std::size_t kinds = 2 + below(in_words.size() - 1);
  const auto character = [&] { return in_words[(first + below(kinds)) % in_words.size()]; };
  Sample sample;
  for (std::size_t count = 1 + below(60); count > 0; --count) {
    std::string& word = sample.words.emplace_back();
    for (std::size_t length = 1 + below(below(8) == 0 ? 40 : 4); length > 0; --length) word += character();
  }
  const std::size_t rarity = 2 << below(9);
  for (std::size_t count = below(characters); count > 0; --count) {
    sample.text += below(rarity) == 0 ? others[below(others.size())]
                   : below(8) == 0    ? sample.words[below(sample.words.size())]
                                      : character();
  }
  return sample;
}

std::vector<Span> naive_spans(const Sample& sample, Rules rules) {
  const std::string_view text = sample.text;
  const std::set<std::string_view> words(sample.words.begin(), sample.words.end());
  std::vector<std::size_t> starts{0};
  std::vector<int> characters;
  while (starts.back() < text.size()) {
    const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(&text[starts.back()]);
    starts.push_back(starts.back() + utf8proc_iterate(bytes, -1, &characters.emplace_back()));
  }
  const std::size_t size = characters.size();
  const auto span_of = [&](std::size_t i, std::size_t length) {
    return Span{starts[i], starts[i + length] - starts[i]};
  };
  const auto lengths_at = [&](std::size_t i) {
    std::vector<std::size_t> lengths;
    for (std::size_t length = rules.match == Algorithm::shortest ? 2 : 1; i + length <= size; ++length) {
      const std::string_view piece = text.substr(starts[i], span_of(i, length).bytes);
      const auto next = words.lower_bound(piece);
      if (next == words.end() || !next->starts_with(piece)) break;
      if (*next == piece) lengths.push_back(length);
    }
    return lengths;
  };

  std::vector<Span> spans;
  std::vector<bool> covered(size);
  for (std::size_t i = 0; i < size && rules.match == Algorithm::full; ++i) {
    for (const std::size_t length : lengths_at(i)) {
      spans.push_back(span_of(i, length));
      std::fill_n(covered.begin() + static_cast<std::ptrdiff_t>(i), length, true);
    }
  }
  for (std::size_t i = 0, length = 0; i < size; i += length) {
    length = 1;
    if (covered[i] || separates(characters[i])) continue;
    if (const std::vector<std::size_t> lengths = lengths_at(i); !lengths.empty()) {
      length = rules.match == Algorithm::longest ? lengths.back() : lengths.front();
    } else if (!rules.dictionary_only && runs(characters[i])) {
      while (i + length < size && runs(characters[i + length]) && !covered[i + length]) ++length;
    }
    spans.push_back(span_of(i, length));
  }
  std::stable_sort(spans.begin(), spans.end(), [](Span a, Span b) { return a.start < b.start; });
  return spans;
}

void expect(const Sample& sample, Rules rules, const Boundaries& boundaries, const Tally& tally) {
  BOOST_TEST_CONTEXT(algorithm_names.at(static_cast<std::size_t>(rules.match))
                     << ", dictionary only " << rules.dictionary_only << ", " << sample.text.size() << " bytes") {
    const std::vector<Span> expected = naive_spans(sample, rules);
    const std::vector<Span> spans = spans_of(boundaries, sample.text);
    const auto [got, wanted] = std::mismatch(spans.begin(), spans.end(), expected.begin(), expected.end());
    BOOST_REQUIRE_MESSAGE(got == spans.end() && wanted == expected.end(),
                          "the words differ from byte " << (wanted == expected.end() ? got : wanted)->start);

    // The bitmap has a bit for each character that is not inside a word, and no other.
    std::vector<std::uint64_t> bits((sample.text.size() + 63) / 64);
    std::map<std::string, std::uint64_t> counts;
    for (std::size_t i = 0; i < sample.text.size(); ++i)
      bits[i / 64] |= std::uint64_t{(sample.text[i] & 0xc0) != 0x80} << i % 64;
    for (const auto [start, bytes] : expected) {
      for (std::size_t i = start + 1; i < start + bytes; ++i) bits[i / 64] &= ~(1ULL << i % 64);
      ++counts[sample.text.substr(start, bytes)];
    }
    BOOST_REQUIRE(std::equal(bits.begin(), bits.end(), boundaries.bits.begin(), boundaries.bits.end()));

    std::vector<WordCount> sorted;
    sorted.reserve(counts.size());
    for (const auto& [word, count] : counts) sorted.push_back({word, count});
    std::stable_sort(sorted.begin(), sorted.end(), [](const auto& a, const auto& b) { return a.count > b.count; });
    BOOST_REQUIRE_MESSAGE(tally.sorted() == sorted, "the counts differ");
  }
}

void gives_the_worked_example(Options options) {
  const Sample sample{split("研究 研究生 生命 命 起源 T恤 B超", ' '), "研究生命起源，AB超 T恤Ｘ9\u3000😀"};
  const Names expected{"研究生 命 起源 ， AB 超 T恤 Ｘ9 😀",           "研究 生命 起源 ， AB 超 T恤 Ｘ9 😀",
                       "研究 研究生 生命 命 起源 ， A B超 T恤 Ｘ9 😀", "研究生 命 起源 ， A B超 T恤 Ｘ 9 😀",
                       "研究 生命 起源 ， A B超 T恤 Ｘ 9 😀",          "研究 研究生 生命 命 起源 ， A B超 T恤 Ｘ 9 😀"};
  for (std::size_t i = 0; i < expected.size(); ++i) {
    options.rules = all_rules()[i];
    const auto engine = make_engine(sample.dictionary(), options);
    Names words;
    for (const auto [start, bytes] : spans_of(engine->segment({sample.text}), sample.text))
      words.push_back(sample.text.substr(start, bytes));
    BOOST_TEST(join(words, " ") == expected[i]);
    BOOST_TEST(spans_of(engine->segment({}), "").empty());
    BOOST_TEST(engine->count({}).sorted().empty());
  }
}

void agrees_on_random_texts(const Options& options, int rounds) {
  for (int seed = 0; seed < rounds; ++seed) {
    BOOST_TEST_CONTEXT("seed " << seed) {
      agrees(random_sample(seed, seed % 3 == 0 ? 100 : 5000), options,
             {all_rules()[seed % 6], all_rules()[seed / 6 % 3]});
    }
  }
}

void is_exact_where_words_overlap_without_end(const Options& options) {
  // Every start leads to other words, for the whole length of the text.
  agrees({{"哈哈"}, "啊" + repeated("哈", 7001) + "。" + repeated("哈", 3000)}, options);
  agrees({{"aaaaaaa", "😀😀😀"}, repeated("a", 9005) + repeated("😀", 3001)}, options);
}

void takes_long_words_and_long_runs(const Options& options) {
  const std::string longest = repeated("𠀀", Dictionary::most_characters);
  const std::string odd = repeated("长", 240) + "词";
  agrees({{longest, odd, "长长", "x恤"},
          "a" + repeated(longest, 7) + repeated("𠀀", 100) + repeated(odd + "长", 9) + repeated("xＸ1", 3000) + "x恤 " +
              repeated(repeated("q", 300) + "r " + repeated("q", 300) + " ", 20) + repeated("Z", 5000)},
         options);
}

void counts_many_distinct_runs(Options options) {
  Sample sample{{"第"}};
  for (int i = 0; i < 60000; ++i) sample.text += "第" + std::to_string(i % 50000) + (i % 100 == 0 ? "\n" : "");
  options.tuned.chunk_bytes = 0;
  agrees(sample, options, {Rules{}});
}

void keeps_every_character(Options options) {
  Sample sample{{"\U0010ffff\U0010ffff", "\U0010ffff"}};
  for (int c = 0; c <= 0x10ffff; c += c < 0x11000 || c > 0x10ff00 ? 1 : 251) {
    if (utf8proc_codepoint_valid(c)) sample.text += spelled(c) + (c % 64 == 0 ? "\n" : "");
  }
  options.tuned.chunk_bytes = 0;
  agrees(sample, options, {Rules{}, {Algorithm::full, true}});
}

void survives_bytes_that_are_not_utf8(Options options) {
  const Sample sample = random_sample(1, 3000);
  const CounterRandom random(2);
  std::string damaged = std::string(5000, '\x80') + sample.text + std::string(5000, '\xbf');
  for (std::size_t i = 0; i < 3000; ++i) damaged += static_cast<char>(random(i));
  for (const Rules rules : all_rules()) {
    options.rules = rules;
    const auto engine = make_engine(sample.dictionary(), options);
    BOOST_TEST(!engine->count({damaged}).sorted().empty());
    BOOST_TEST(engine->segment({damaged}).bits.size() == (damaged.size() + 63) / 64);
    const Tally tally = engine->count({sample.text});
    expect(sample, rules, engine->segment({sample.text}), tally);
  }
}

}  // namespace breakeven::segment::properties
