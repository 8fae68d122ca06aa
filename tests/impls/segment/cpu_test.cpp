#include <hwy/targets.h>

#include <set>

#include "datasets/formats/dictionary.hpp"
#include "datasets/generate/chinese.hpp"
#include "impls/segment/bench/check.hpp"
#include "impls/segment/chunker.hpp"
#include "impls/segment/compiler.hpp"
#include "impls/segment/core/spelling.hpp"
#include "impls/segment/core/stray_key.hpp"
#include "impls/segment/core/trie.hpp"
#include "impls/segment/core/warp_masks.hpp"
#include "impls/segment/cpu/tuned_block.hpp"
#include "tests/impls/segment/properties.hpp"
#include "tests/support.hpp"

namespace breakeven::segment {
namespace {

using namespace properties;
using testing::refuses;

const std::vector<Options> engines{
    {.method = Method::paper},
    {.backend = Backend::omp, .method = Method::paper, .threads = 3, .paper = {.batch_texts = 2, .count_apart = true}},
    {},
    {.backend = Backend::omp, .threads = 3, .tuned = {.chunk_bytes = 37}}};

bool is_wrong(const Check& check) { return check.state == Check::State::wrong; }

}  // namespace

BOOST_AUTO_TEST_SUITE(segment_cpu)

BOOST_AUTO_TEST_CASE(every_engine_has_the_common_properties) {
  for (const Options& options : engines) {
    gives_the_worked_example(options);
    keeps_numbers_whole(options);
    drops_invisible_separators(options);
    keeps_numbers_whole_at_every_border(options, Block::most_bytes);
    agrees_on_random_texts(options, 36);
    is_exact_where_words_overlap_without_end(options);
    takes_long_words_and_long_runs(options);
    counts_many_distinct_runs(options);
    keeps_every_character(options);
    survives_bytes_that_are_not_utf8(options);
  }
}

BOOST_AUTO_TEST_CASE(every_instruction_set_agrees) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    BOOST_TEST_CONTEXT(hwy::TargetName(target)) {
      agrees_on_random_texts({}, 18);
      keeps_numbers_whole_at_every_border({}, Block::most_bytes);
      takes_long_words_and_long_runs({});
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

BOOST_AUTO_TEST_CASE(a_large_dictionary_finds_each_of_its_words_and_fills_its_array) {
  const Dictionary dictionary(
      datasets::words_in({{"", datasets::chinese_words(30000, CounterRandom(1))}}, Compiler::word_of_entry).words);
  BOOST_TEST(dictionary.size() == 30000);
  for (const Options& options : {engines[0], engines[2]}) {
    const std::vector<WordCount> counts = make_engine(dictionary, options)->count({dictionary.lines()}).sorted();
    BOOST_REQUIRE(counts.size() == dictionary.size());
    for (std::size_t i = 0; i < counts.size(); ++i)
      BOOST_REQUIRE((counts[i] == WordCount{std::string(dictionary[i]), 1}));
  }
  BOOST_TEST(PaperTrie(dictionary).fill() > 0.5);
}

BOOST_AUTO_TEST_CASE(a_dictionary_refuses_what_cannot_be_a_word) {
  const auto refuses_words = [](const std::vector<std::string_view>& words, const std::string& part) {
    return refuses([&] { Dictionary{words}; }, part);
  };
  BOOST_TEST(refuses_words({}, "no words"));
  BOOST_TEST(refuses_words({"好", ""}, "entry 2"));
  BOOST_TEST(refuses_words({"你\u3000好"}, "white space"));
  BOOST_TEST(refuses_words({"\xe4\xb8"}, "not UTF-8"));
  BOOST_TEST(refuses_words({std::string(256, 'a')}, "256 characters"));
}

BOOST_AUTO_TEST_CASE(the_paper_counts_each_text_and_says_when_its_codes_run_out) {
  PaperEngine engine(Dictionary({"你好"}), {});
  const std::vector<std::uint64_t> ends{13, 13, 26};
  Names seen;
  for (const auto& text : engine.count_each({"你好你好\n好 ab 好 ab", ends})) {
    std::set<std::string> terms;
    for (const auto& [word, count] : text) terms.insert(std::string(word) + "=" + std::to_string(count));
    seen.push_back(join({terms.begin(), terms.end()}, " "));
  }
  BOOST_TEST(join(seen, "|") == "你好=2||ab=2 好=2");

  Sample wide;
  for (std::uint32_t c = 0x20000; c < 0x30000; ++c) append_utf8(wide.words.emplace_back(), c);
  BOOST_TEST(refuses([&] { PaperTrie{wide.dictionary()}; }, "two-byte codes"));
  wide.text = wide.words.back() + "龥" + wide.words.front();
  BOOST_TEST(make_engine(wide.dictionary(), {})->count({wide.text}).sorted().size() == 3);
}

BOOST_AUTO_TEST_CASE(chunks_have_the_words_of_the_whole) {
  std::size_t cuts_inside_lines = 0;
  for (int seed = 0; seed < 24; ++seed) {
    const Sample sample = random_sample(seed, 4000);
    const Rules rules = all_rules()[seed % 6];
    const auto engine = make_engine(sample.dictionary(), {.rules = rules});
    std::vector<Span> spans;
    std::size_t origin = 0;
    Chunker chunker(sample.dictionary(), 300, [&](std::string_view chunk) {
      for (const auto [start, bytes] : spans_of(engine->segment({chunk}), chunk))
        spans.push_back({origin + start, bytes});
      origin += chunk.size();
      if (origin < sample.text.size() && !chunk.ends_with('\n')) ++cuts_inside_lines;
    });
    for (std::size_t at = 0; at < sample.text.size(); at += 7) chunker.add(sample.text.substr(at, 7));
    chunker.finish();
    BOOST_TEST((spans == naive_spans(sample, rules)));
  }
  BOOST_TEST(cuts_inside_lines > 20);
}

BOOST_AUTO_TEST_CASE(no_chunk_ends_inside_a_number) {
  const std::string text = "1.2.3%４．５％6.a7.8";
  const Trie trie(Dictionary({"中"}), {});
  Names pieces;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end) {
    end = trie.next_cut(text, start + 1, text.size());
    pieces.push_back(text.substr(start, end - start));
  }
  BOOST_TEST(join(pieces, " ") == "1.2.3% ４．５％ 6 . a7.8");
}

BOOST_AUTO_TEST_CASE(a_strays_key_names_its_place_and_matches_its_spelling) {
  BOOST_TEST(stray_key::make({0x100, 3}, 0xabcd'1234'5678'9abc) == 0x100'abcd'03);
  const auto measure = [](std::size_t start) { return start + 1000; };
  BOOST_TEST((stray_key::span_of(stray_key::make({7, 254}, ~0ULL), measure) == Span{7, 254}));
  BOOST_TEST((stray_key::span_of(stray_key::make({7, 255}, ~0ULL), measure) == Span{7, 1007}));
  BOOST_TEST((stray_key::span_of(stray_key::make({7, 256}, 0), measure) == Span{7, 1007}));

  const char* text = "GPU2 GPU2 GPU3";
  const auto key_of = [&](Span span) { return stray_key::make(span, stray_key::hash_of(text, span)); };
  for (const auto& [other, is_same] : {std::pair(Span{5, 4}, true), {Span{10, 4}, false}, {Span{5, 3}, false}}) {
    BOOST_TEST(stray_key::may_match(key_of({0, 4}), key_of(other)) == is_same);
    BOOST_TEST(stray_key::is_same_spelling(text, {0, 4}, other) == is_same);
  }
}

BOOST_AUTO_TEST_CASE(a_warps_masks_find_characters_and_runs) {
  BOOST_TEST(flag_character_starts(0xad'b8'e4'61) >> 28 == 0b0011);  // "a中"
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    const std::uint32_t expected = byte < 0x80 || byte > 0xbf ? 0b1101 : 0b1001;
    BOOST_TEST(flag_character_starts(0xff'00'bf'ff | byte << 16) >> 28 == expected);
  }
  // Lane 0 is the lowest bit. In "1.5 .5" no run holds the second point, and in ".5" only one from before does.
  BOOST_TEST(links_in_runs(0b100101, 0b010011, 0) == 0b000011);
  BOOST_TEST(links_in_runs(0b10, 0b01, 0) == 0);
  BOOST_TEST(links_in_runs(0b10, 0b01, 1) == 0b01);
}

BOOST_AUTO_TEST_CASE(the_benchmarks_checks_can_fail) {
  const Dictionary dictionary({"你好", "好人"});
  const std::vector<std::uint64_t> ends{10, 17};
  const Texts texts{"你好人\n你好\n", ends};
  const Options options{.rules = {Algorithm::full}};
  const Reference reference(dictionary, options.rules, texts, 1);
  PaperEngine engine(dictionary, options);
  const auto fails_after = [&](auto& output, const auto& change) {
    const bool passed = !is_wrong(reference.judge(output));
    change(output);
    return passed && is_wrong(reference.judge(output));
  };
  BOOST_TEST(fails_after(engine.segment(texts), [](Boundaries& b) { b.bits[0] ^= 8; }));
  BOOST_TEST(fails_after(engine.segment(texts), [](Boundaries& b) { b.matches[1].bytes = 3; }));
  BOOST_TEST(fails_after(engine.segment(texts), [](Boundaries& b) { b.matches.resize(2); }));
  BOOST_TEST(fails_after(engine.count(texts), [](Tally& tally) { tally.add("你好", 1); }));
  BOOST_TEST(fails_after(engine.count_each(texts), [](TextCounts& counts) { std::swap(counts[0], counts[1]); }));
  BOOST_TEST(fails_after(engine.count_each(texts), [](TextCounts& counts) { counts[0][0] = counts[0][1]; }));
  // 你好人 is no word.
  BOOST_TEST(is_wrong(reference.judge_plausible(engine.segment(texts))));
}

BOOST_AUTO_TEST_CASE(counts_of_chunks_add_up) {
  for (int seed = 0; seed < 12; ++seed) {
    const Sample sample = random_sample(seed, 5000);
    const Dictionary dictionary = sample.dictionary();
    const auto engine = make_engine(
        dictionary,
        {.backend = Backend::omp, .threads = 3, .rules = all_rules()[seed % 6], .tuned = {.chunk_bytes = 500}});
    Tally total(dictionary);
    for (const std::string& line : split(sample.text, '\n')) engine->add_counts({line}, total);
    engine->finish_counts(total);
    BOOST_TEST((total.sorted() == engine->count({sample.text}).sorted()));
  }
}

BOOST_AUTO_TEST_CASE(spelling_gives_each_lines_words_on_every_instruction_set) {
  std::vector<Sample> samples{{.words = {"中国"}}};
  for (std::uint32_t c = 1; c < plane_size; c = c == 0xd7ff ? 0xe000 : c + 1) append_utf8(samples[0].text, c);
  for (int seed = 0; seed < 60; ++seed) samples.push_back(random_sample(seed, 2000));
  samples.push_back({{"中国"}, "中\n" + std::string(200, ' ') + "中国中\n\n\t"});
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const std::string& text = samples[i].text;
      const auto engine = make_engine(samples[i].dictionary(), {.rules = all_rules()[i % 6]});
      const Boundaries& boundaries = engine->segment({text});
      std::string expected;
      std::size_t done = 0;
      const auto end_lines_before = [&](std::size_t end) {
        for (; done < end; ++done) expected.append(text[done] == '\n' ? "\n" : "");
      };
      for (const Span word : spans_of(boundaries, text)) {
        end_lines_before(word.start);
        expected += (expected.empty() || expected.back() == '\n' ? "" : " ") + text.substr(word.start, word.bytes);
      }
      end_lines_before(text.size());

      std::string joined;
      const std::size_t stretch = 64 << i % 5;
      for (std::size_t from = 0; from < text.size(); from += stretch) {
        const std::size_t to = std::min(from + stretch, text.size());
        std::string lines;
        spell(text, boundaries, from, to, lines);
        joined += lines.substr(lines.starts_with(' ') && (joined.empty() || joined.back() == '\n') ? 1 : 0);
      }
      BOOST_TEST((joined == expected), "sample " << i << " on " << hwy::TargetName(target));
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace breakeven::segment
