#include <fmt/format.h>

#include "harness/runtime/cuda.hpp"
#include "harness/runtime/host_buffer.hpp"
#include "harness/runtime/random.hpp"
#include "impls/xml/bench/instance.hpp"
#include "impls/xml/core/backends.hpp"
#include "impls/xml/cuda/tuned_kernels.hpp"
#include "tests/impls/xml/properties.hpp"
#include "tests/simulated_gpu.hpp"
#include "tests/support.hpp"

namespace breakeven::xml {
namespace {

using namespace properties;

Parse resident(std::size_t misalignment = 0, bool checks = true) {
  struct State {
    Stream stream;
    std::unique_ptr<DeviceParser> parser;
    Tree tree;
  };
  const auto state = std::make_shared<State>();
  state->parser = make_device_parser({.checks = checks});
  return [state, misalignment](std::string_view text) -> const Tree& {
    // Exactly as large as the text, so that compute-sanitizer sees any read beyond it.
    const DeviceBuffer buffer(misalignment + text.size());
    const std::span<char> copy(buffer.data<char>() + misalignment, text.size());
    copy_async(copy.data(), text.data(), text.size(), state->stream.get());
    return state->tree = download(state->parser->parse(copy, state->stream.get()), state->stream.get());
  };
}

std::vector<Parse> parsers() {
  return {resident(),
          resident(203),
          parser_for({.backend = Backend::cuda}),
          parser_for({.backend = Backend::cuda, .chunk_bytes = 9000, .piece_bytes = 50000}),
          parser_for({.backend = Backend::cuda, .piece_bytes = 3000}),
          parser_for(
              {.backend = Backend::cuda, .method = Method::paper, .threads = 3, .task_tags = 300, .gpu_threads = 200})};
}

/// The counts that count_on_gpu() gives for a text that arrives in blocks of this size, or "" if it gives none.
std::string counts_on_gpu(std::string_view text, std::size_t block_bytes, const Options& options) {
  const Stream stream;
  DeviceBuffer block(block_bytes);
  const auto feed = [&] {
    const std::string_view next = text.substr(0, block_bytes);
    text.remove_prefix(next.size());
    copy_async(block.data(), next.data(), next.size(), stream.get());
    synchronize(stream.get());
    return std::span<const char>(block.data<char>(), next.size());
  };
  const std::optional<Summary> summary = count_on_gpu(feed, options);
  return summary ? fmt::format("{} {} {}", summary->elements, summary->attributes, summary->max_depth) : "";
}

std::string counts_on_host(std::string_view text, bool checks) try {
  const Summary summary = Parser({.checks = checks}).parse(text).summary;
  return summary.was_expanded ? "" : fmt::format("{} {} {}", summary.elements, summary.attributes, summary.max_depth);
} catch (const SyntaxError&) {
  return "";
}

void for_each_parser(const std::function<void(const Parse&)>& test) {
  int index = 0;
  for (const Parse& parse : parsers()) BOOST_TEST_CONTEXT("parser " << index++) {
      test(parse);
    }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(xml_gpu)

BOOST_AUTO_TEST_CASE(the_worked_examples) {
  for_each_parser(gives_the_worked_example);
  for_each_parser(expands_what_a_dtd_declares);
}

BOOST_AUTO_TEST_CASE(a_text_that_arrives_on_the_gpu_is_counted_or_left_to_the_host) {
  const std::string long_name = repeated("n", 200);
  BOOST_TEST(counts_on_gpu("<r a='1'><b/><b><c/></b></r>", 5, {}) == "4 1 3");
  for (const std::string& text : {std::string(), std::string("<r/>"), std::string("<r/><!-- < --> <?p <?>"),
                                  std::string("<r></r><r/>"), std::string("<r><a></b></r>"), std::string("<r><a>"),
                                  std::string("<!DOCTYPE r [<!ENTITY e '<a/>'>]><r>&e;</r>"),
                                  "<?xml version='1.0'?><!-- <a> --><r>" + tricky + "</r>\n<!-- <b> -->",
                                  fmt::format("<r><{0}><a/><a/></{0}></r>", long_name)}) {
    for (const std::size_t block_bytes : {1, 7, 1000})
      BOOST_TEST(counts_on_gpu(text, block_bytes, {}) == counts_on_host(text, true), text << " by " << block_bytes);
  }
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    std::string text = random_document(seed, 20'000);
    if (seed % 2 == 1) text[CounterRandom(seed).below(text.size(), 0)] = "<>&\"/"[seed % 5];
    const Options options{.piece_bytes = 1500, .checks = seed % 3 != 0};
    BOOST_TEST(counts_on_gpu(text, 4000, options) == counts_on_host(text, options.checks), "seed " << seed);
  }
}

/// Few sections cross a tile's end here, so most of these documents are repaired and not parsed again.
BOOST_AUTO_TEST_CASE(sections_may_hide_tags_and_false_openers_in_later_tiles) {
  const Parse parse = resident(77);
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    std::uint64_t draws = 0;
    const auto below = [&](std::uint64_t bound) { return CounterRandom(seed).below(bound, draws++); };
    std::string text = "<r>";
    for (int section = 0; section < 4; ++section) {
      text += repeated("<a b='1'>text</a>", below(seed % 2 == 0 ? 20 : 900));
      const std::string hidden = std::array{"<h>", "</r> <?p ", "no tag ", "<![CDATA[ <i/>"}.at(below(4));
      const std::string body = repeated(hidden, below((seed % 5 == 0 ? 60'000 : 9000) / hidden.size()));
      text += below(2) == 0 ? "<!--" + body + "<j/>-->" : "<![CDATA[" + body + "]]>";
    }
    BOOST_TEST_CONTEXT("seed " << seed) { expect_expats_tree(parse, text + "</r>"); }
  }
}

BOOST_AUTO_TEST_CASE(random_documents_give_expats_tree) {
  for_each_parser([](const Parse& parse) { agrees_on_random_documents(parse, 16, 60000); });
}

BOOST_AUTO_TEST_CASE(shapes_that_span_tiles) {
  for_each_parser([](const Parse& parse) { takes_extreme_shapes(parse, 5000); });
}

BOOST_AUTO_TEST_CASE(faults_are_named_alike) {
  names_each_fault(resident());
  judges_damage_as_the_reference_does(parser_for({.backend = Backend::cuda, .chunk_bytes = 9000}), 20, 12000);
}

BOOST_AUTO_TEST_CASE(the_check_names_each_fault) {
  checks_each_sample(resident(203));
  finds_a_duplicate_among(resident(), 100);
  checks_as_expat_does(parser_for({.backend = Backend::cuda, .chunk_bytes = 5000}), 40, 20000);
}

BOOST_AUTO_TEST_CASE(an_unchecked_parse_looks_only_at_tags) {
  for (const Parse& parse : {resident(0, false), parser_for({.backend = Backend::cuda, .checks = false})}) {
    looks_only_at_tags(parse);
    judges_damage_as_the_reference_does(parse, 20, 12000, false);
  }
}

BOOST_AUTO_TEST_CASE(a_parser_keeps_its_gpu) {
  const std::string text = "<a>" + repeated("<b c='1'>text</b>", 4000) + "</a>";
  for (const Options& options :
       {Options{.backend = Backend::cuda}, Options{.backend = Backend::cuda, .piece_bytes = 9000},
        Options{.backend = Backend::cuda, .method = Method::paper}}) {
    const Parse parse = parser_for(options);
    testing::call_from_another_gpu([&] { expect_expats_tree(parse, text); });
  }
}

BOOST_AUTO_TEST_CASE(no_copy_outlasts_an_exception) {
  const std::string text = "<a>" + repeated("<b c='1'>text</b>", 4000) + "</a>";
  std::size_t allocations = 0;
  for (;; ++allocations) {
    const Parse parse = parser_for({.backend = Backend::cuda, .chunk_bytes = 9000});
    if (!testing::runs_out_of_memory_after(allocations, [&] { parse(text); })) break;
    expect_expats_tree(parse, text);
  }
  BOOST_TEST(allocations > 3U);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(xml_gpu_large)

BOOST_AUTO_TEST_CASE(a_seam_may_fall_on_any_byte) {
  is_exact_across(resident(), tile_bytes);
  const std::string text = "<r>" + tricky + tricky + "</r><!-- <x> -->";
  for (std::size_t size = 1; size < tricky.size(); ++size) {
    BOOST_TEST_CONTEXT("size " << size) {
      expect_expats_tree(parser_for({.backend = Backend::cuda, .chunk_bytes = size}), text);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_tag_may_end_anywhere_around_the_halos_end) {
  const Parse parse = resident();
  for (std::size_t size = 480; size < 540; ++size) {
    const std::string name = repeated("n", size);
    const auto document = [&](std::string_view markup) {
      return join(split(std::string("<r><N>").append(tile_bytes - size - 10, ' ').append(markup), 'N'), name);
    };
    for (const char* markup : {"<a v='N' w = ''/></N></r>", "<N></N></N></r>", "<!--N--><a/></N></r>",
                               "<?p N<b>?></N></r>", "</N ><N></N></r>"})
      expect_expats_tree(parse, document(markup));
    BOOST_TEST(testing::refuses([&] { parse(document("</Nx></r>")); }, "mismatched tag"));
  }
}

BOOST_AUTO_TEST_CASE(many_documents_and_much_damage) {
  for_each_parser([](const Parse& parse) {
    agrees_on_random_documents(parse, 120, 400000);
    takes_extreme_shapes(parse, 100000);
    names_each_fault(parse);
    rejects_every_truncation(parse);
    judges_damage_as_the_reference_does(parse, 600, 20000);
    checks_each_sample(parse);
    checks_as_expat_does(parse, 1000, 20000);
    for (const std::size_t count : {16, 17, 3000}) finds_a_duplicate_among(parse, count);
  });
}

BOOST_AUTO_TEST_CASE(the_check_holds_at_every_border) {
  // The resident parser's tiles are aligned in the document. A lane has 128 bytes of one.
  checks_samples_across(resident(), tile_bytes);
  checks_samples_across(resident(), 128);
  checks_samples_across(parser_for({.backend = Backend::cuda, .chunk_bytes = 99}), 100);
}

BOOST_AUTO_TEST_CASE(a_tag_may_have_a_million_attributes) { finds_a_duplicate_among(resident(), 1000000); }

// More tiles than three heights of min_depths span, and more records than the first guess allows.
BOOST_AUTO_TEST_CASE(parents_may_lie_far_back_in_a_dense_document) {
  const std::string run = repeated("<a/>", 6000000);
  std::string text = "<r>";
  for (int i = 0; i < 7; ++i) text += "<level" + std::to_string(i) + ">" + run;
  for (int i = 7; i-- > 0;) text += "</level" + std::to_string(i) + ">" + run;
  text += "</r>";
  Parser on_host({.backend = Backend::omp});
  const Tree& expected = on_host.parse(text);
  BOOST_TEST(expected.summary.max_depth == 9);
  for (const Parse& parse : {resident(), parser_for({.backend = Backend::cuda})})
    BOOST_TEST(judge(parse(text), expected).note == "");
}

BOOST_AUTO_TEST_CASE(offsets_pass_32_bits) {
  constexpr std::size_t size = (std::size_t{1} << 32) + 4090;
  const std::string_view head = "<r><p><!-- <x>";
  const std::string_view tail = "<y>--><a b='c'/></p></r>";
  const HostBuffer host(size + tail.size());
  char* bytes = host.as<char>().data();
  std::fill_n(bytes, size, ' ');
  head.copy(bytes, head.size());
  tail.copy(bytes + size, tail.size());
  const auto expect = [&](const Tree& tree) {
    BOOST_REQUIRE((tree.summary == Summary{3, 1, 3}));
    BOOST_TEST((tree.elements[2] == Element{size + 6, 1, 0, 1, 1}));
    BOOST_TEST((tree.attributes[0] == Attribute{size + 9, size + 12, 1, 1}));
  };
  expect(resident()({bytes, host.size()}));
  expect(Parser({.backend = Backend::cuda}).parse({bytes, host.size()}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace breakeven::xml
