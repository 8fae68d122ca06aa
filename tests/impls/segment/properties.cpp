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
  const utf8proc_property_t* property = utf8proc_get_property(c);
  const bool is_joiner = c == 0x200c || c == 0x200d;
  const bool is_invisible = property->category == UTF8PROC_CATEGORY_CF && property->ignorable && c <= 0xffff;
  return *utf8proc_category_string(c) == 'Z' || (c >= '\t' && c <= '\r') || c == 0x85 || (is_invisible && !is_joiner);
}

/// The ASCII character that stands for the class of `c` in the grammar of runs.
char class_of(int c) {
  const auto within = [c](int low, int high) { return c >= low && c <= high; };
  if (within(U'0', U'9') || within(U'０', U'９')) return '9';
  if (within(U'A', U'Z') || within(U'a', U'z') || within(U'Ａ', U'Ｚ') || within(U'ａ', U'ｚ')) return 'a';
  if (c == U'.' || c == U'．') return '.';
  return c == U'%' || c == U'％' || c == U'‰' ? '%' : ' ';
}

/// The length of the run that starts these classes, or zero: `[a9]+`, again after each point in a `9.9`, and then the
/// sign of a `9%`.
std::size_t run_length(std::string_view classes) {
  const auto skip_alphanumerics = [&](std::size_t from) {
    return std::min(classes.find_first_not_of("a9", from), classes.size());
  };
  std::size_t end = skip_alphanumerics(0);
  if (end == 0) return 0;
  while (classes.substr(end - 1, 3) == "9.9") end = skip_alphanumerics(end + 1);
  return classes.substr(end - 1, 2) == "9%" ? end + 1 : end;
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

/// The words of a sample, a space apart.
std::string cut(const Sample& sample, const Options& options) {
  const auto engine = make_engine(sample.dictionary(), options);
  Names words;
  for (const auto [start, bytes] : spans_of(engine->segment({sample.text}), sample.text))
    words.push_back(sample.text.substr(start, bytes));
  return join(words, " ");
}

}  // namespace

std::vector<Rules> all_rules() {
  using enum Algorithm;
  return {{longest, false}, {shortest, false}, {full, false}, {longest, true}, {shortest, true}, {full, true}};
}

Sample random_sample(std::uint64_t seed, std::size_t characters) {
  // Two samples in five are dense with numbers, so that their signs meet every border and every kind of word.
  const bool has_numbers = seed % 5 >= 3;
  const Names in_words = split(has_numbers ? "7 . ３ % 1 ． a 5 ‰ 中 0 ％" : "中 国 人 民 é 😀 𠀀 a Ｂ 7 。 , 丈", ' ');
  const Names others = split("\n| |\u3000|\u00a0|\ufeff|\u200b|\u2060|\u200d|，|z|９|.|%|🙂|ß|龥", '|');
  const CounterRandom random(seed);
  std::uint64_t position = 0;
  const auto below = [&](std::size_t bound) { return random.below(bound, position++); };
  const std::size_t first = below(in_words.size());
  const std::size_t kinds = 2 + below(in_words.size() - 1);
  const auto character = [&] { return in_words[(first + below(kinds)) % in_words.size()]; };
  Sample sample;
  for (std::size_t count = 1 + below(has_numbers ? 6 : 60); count > 0; --count) {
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
  std::string classes;
  for (std::size_t i = 0; i < size; ++i) classes += covered[i] ? ' ' : class_of(characters[i]);
  for (std::size_t i = 0, length = 0; i < size; i += length) {
    length = 1;
    if (covered[i] || separates(characters[i])) continue;
    if (const std::vector<std::size_t> lengths = lengths_at(i); !lengths.empty()) {
      length = rules.match == Algorithm::longest ? lengths.back() : lengths.front();
    } else if (!rules.dictionary_only) {
      length = std::max<std::size_t>(run_length(std::string_view(classes).substr(i)), 1);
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
    BOOST_TEST(cut(sample, options) == expected[i]);
    const auto engine = make_engine(sample.dictionary(), options);
    BOOST_TEST(spans_of(engine->segment({}), "").empty());
    BOOST_TEST(engine->count({}).sorted().empty());
  }
}

void keeps_numbers_whole(Options options) {
  const auto words_of = [&](const std::string& text) { return cut({{"增长", "5G", "第1"}, text}, options); };
  for (const Algorithm match : {Algorithm::longest, Algorithm::shortest, Algorithm::full}) {
    options.rules = {match};
    BOOST_TEST(words_of("增长23.4%，4.55元２３．４％和1．5‰") == "增长 23.4% ， 4.55 元 ２３．４％ 和 1．5‰");
    BOOST_TEST(words_of("1.2.3 v2.0 3.6GHz 10%20% 50%off") == "1.2.3 v2.0 3.6GHz 10% 20% 50% off");
    BOOST_TEST(words_of("a.b 1.a a.1 1..2 .5 x% 1%% 1,500 2024.") ==
               "a . b 1 . a a . 1 1 . . 2 . 5 x % 1% % 1 , 500 2024 .");
    // A sign neither starts a run nor ends a number's stub.
    BOOST_TEST(words_of("第1.5 第1% 2.5G") ==
               std::string("第1 . 5 第1 % ") + (match == Algorithm::full ? "2 . 5G" : "2.5G"));
  }
  options.rules = {.dictionary_only = true};
  BOOST_TEST(words_of("2.4%") == "2 . 4 %");
}

void drops_invisible_separators(const Options& options) {
  const Sample sample{{"研究", "👩\u200d🔬"}, "\u200b研究\u200b研\u2060究\ufeffa\u00adb\u200e1\u200b%👩\u200d🔬"};
  BOOST_TEST(cut(sample, options) == "研究 研 究 a b 1 % 👩\u200d🔬");
}

void keeps_numbers_whole_at_every_border(Options options, std::size_t block_bytes) {
  // The phrase has 43 bytes and 29 characters, both prime. So within as many repeats as a block has bytes, each of its
  // places meets the end of a block, and of the smaller groups that an engine takes at a time.
  const std::string phrase = "1.5%2．５％3.a4.7𠀀𠀀 .6b%8.9.0.中x";
  if (options.tuned.chunk_bytes == 0) options.tuned.chunk_bytes = 64 * block_bytes;
  agrees({{"7𠀀𠀀"}, repeated(phrase, block_bytes + 1)}, options, {{Algorithm::longest}, {Algorithm::full}});
  agrees({{"中"}, repeated("1.", 3000) + "1%" + repeated("２．", 1000) + repeated("3%", 1000)}, options,
         {{Algorithm::longest}, {Algorithm::full}});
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
