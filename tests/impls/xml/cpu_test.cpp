#include <hwy/targets.h>

#include "datasets/xml_documents.hpp"
#include "impls/xml/careful.hpp"
#include "impls/xml/workload_instance.hpp"
#include "tests/impls/xml/properties.hpp"
#include "tests/support.hpp"

namespace breakeven::xml {
namespace {

using namespace properties;

std::vector<Parse> parsers() {
  const auto reference = std::make_shared<Parser>(make_reference_scanner());
  return {[reference](std::string_view text) -> const Tree& { return reference->parse(text); },
          parser_for({}),
          parser_for({.piece_bytes = 700}),
          parser_for({.backend = Backend::omp, .threads = 3, .chunk_bytes = 1500}),
          parser_for({.backend = Backend::omp, .threads = 2, .chunk_bytes = 300, .piece_bytes = 20000}),
          parser_for({.method = Method::paper}),
          parser_for({.backend = Backend::omp, .method = Method::paper, .threads = 3, .task_tags = 7}),
          parser_for({.backend = Backend::omp, .method = Method::paper, .threads = 2, .piece_bytes = 20000})};
}

void for_each_parser(const std::function<void(const Parse&)>& test) {
  int index = 0;
  for (const Parse& parse : parsers()) BOOST_TEST_CONTEXT("parser " << index++) {
      test(parse);
    }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(xml_cpu)

BOOST_AUTO_TEST_CASE(the_worked_examples) {
  for_each_parser(gives_the_worked_example);
  for_each_parser(expands_what_a_dtd_declares);
}

BOOST_AUTO_TEST_CASE(random_documents_give_expats_tree) {
  for_each_parser([](const Parse& parse) { agrees_on_random_documents(parse, 100, 60000); });
}

BOOST_AUTO_TEST_CASE(depths_and_lengths_of_100000) {
  for_each_parser([](const Parse& parse) { takes_extreme_shapes(parse, 100000); });
}

BOOST_AUTO_TEST_CASE(faults_are_named_alike) {
  for_each_parser(names_each_fault);
  for_each_parser(rejects_every_truncation);
  for_each_parser([](const Parse& parse) { judges_damage_as_the_reference_does(parse, 300, 5000); });
}

BOOST_AUTO_TEST_CASE(a_seam_may_fall_on_any_byte) {
  const std::string text = "<r>" + tricky + tricky + "</r><!-- <x> -->";
  for (std::size_t size = 1; size < text.size(); ++size) {
    for (const Method method : {Method::tuned, Method::paper}) {
      BOOST_TEST_CONTEXT(method_names.at(static_cast<std::size_t>(method)) << ", size " << size) {
        expect_expats_tree(parser_for({.backend = Backend::omp, .method = method, .threads = 2, .chunk_bytes = size}),
                           text);
        expect_expats_tree(parser_for({.method = method, .piece_bytes = size}), text);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(every_instruction_set_agrees) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    BOOST_TEST_CONTEXT(hwy::TargetName(target)) {
      const Parse parse = parser_for({});
      agrees_on_random_documents(parse, 40, 30000);
      judges_damage_as_the_reference_does(parse, 100, 3000);
      is_exact_across(parse, 4096);
      // Each byte either ends a name or belongs to it.
      for (int byte = 0; byte < 256; ++byte) {
        const std::string text =
            "<r><a" + std::string(1, static_cast<char>(byte)) + "b/>" + repeated(" ", 300) + "</r>";
        if (!ends_name(byte)) BOOST_TEST(parse(text).elements[1].name_size == 3);
        if (ends_name(byte) && byte != '>') BOOST_CHECK_THROW(parse(text), SyntaxError);
      }
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

// The GPU's way to mask sections, against the plain one, on every short string of the pieces of openers and closers.
BOOST_AUTO_TEST_CASE(crossings_find_the_state_that_reading_finds) {
  constexpr std::array parts{"<!--", "<![CDATA[", "<?", "-", "]", "?", ">", "<!"};
  std::string wrong;
  for (unsigned choice = 0; choice < 1U << 18; ++choice) {
    std::string text = "     ";
    for (int i = 0; i < 6; ++i) text += parts.at(choice >> 3 * i & 7);
    const ByteReader reader{text.data(), text.size()};
    Crossing crossing;
    for (std::size_t at = 0; at < text.size(); ++at) crossing = crossing.then(crossing_at(reader, at));
    for (const Inside entry : {Inside::content, Inside::comment, Inside::cdata, Inside::instruction}) {
      Inside inside = entry;
      for (std::size_t at = 0; at < text.size();) {
        if (inside == Inside::content && text[at] == '<' && (inside = opened_at(reader, at)) != Inside::content) {
          at += opener_size(inside);
        } else if (inside != Inside::content && text.compare(at, closer_of(inside).size(), closer_of(inside)) == 0) {
          at += closer_of(std::exchange(inside, Inside::content)).size();
        } else {
          ++at;
        }
      }
      if (crossing(entry) != inside) wrong = text;
    }
  }
  BOOST_TEST(wrong == "");
}

BOOST_AUTO_TEST_CASE(a_stream_holds_only_a_piece_of_long_text_and_sections) {
  const std::string filler = repeated("a>]-?", 50000);
  const std::string text =
      "<r>" + filler + "<![CDATA[" + filler + "]]><!--" + filler + "--><a/></r>" + repeated(" ", 100000);
  std::size_t longest = 0;
  const Summary summary = Parser({.piece_bytes = 1000}).stream(source_of(text).as_feed(), [&](const Part& part) {
    longest = std::max(longest, part.piece.text.size());
  });
  BOOST_TEST(summary.elements == 2);
  BOOST_TEST(longest <= 1000);
}

BOOST_AUTO_TEST_CASE(offsets_pass_32_bits) {
  constexpr std::uint64_t size = (std::uint64_t{1} << 32) + 5000;
  const std::string tail = "<a b='c'/>" + repeated(" ", 300) + "</r>";
  const Source source{size + tail.size(), [&](std::uint64_t offset, std::span<char> bytes) {
                        std::fill(bytes.begin(), bytes.end(), ' ');
                        if (offset == 0) std::copy_n("<r>", 3, bytes.begin());
                        for (std::uint64_t at = std::max(offset, size); at < offset + bytes.size(); ++at)
                          bytes[at - offset] = tail[at - size];
                      }};
  Parser parser;
  const Tree& tree = parser.parse(source);
  BOOST_TEST((tree.elements[1] == Element{size, 0, 0, 1, 1}));
  BOOST_TEST((tree.attributes[0] == Attribute{size + 3, size + 6, 1, 1}));
}

BOOST_AUTO_TEST_CASE(the_check_sees_any_difference) {
  const std::string text = "<r><a b='c'/></r>";
  Parser parser;
  const Tree expected = std::move(Parser().parse(text));
  using Spoil = void (*)(Tree&);
  for (const Spoil spoil : std::initializer_list<Spoil>{poison, [](Tree& tree) { tree.elements[1].parent = 1; },
                                                        [](Tree& tree) { tree.attributes[0].value_size = 2; },
                                                        [](Tree& tree) { tree.elements.resize(1); },
                                                        [](Tree& tree) { tree.summary.max_depth = 1; }}) {
    Tree& tree = parser.parse(text);
    BOOST_TEST((judge(tree, expected).state == Check::State::done));
    spoil(tree);
    BOOST_TEST((judge(tree, expected).state == Check::State::wrong));
  }
}

BOOST_AUTO_TEST_CASE(generated_documents_are_well_formed_and_of_their_size) {
  for (const auto shape :
       {datasets::XmlShape::mediawiki, datasets::XmlShape::attributes, datasets::XmlShape::sections}) {
    const auto generate = [&](int seed) {
      return join(datasets::generate_xml(shape, 2500000, 2000, CounterRandom(seed)), "");
    };
    const std::string text = generate(1);
    expect_expats_tree(parser_for({}), text);
    BOOST_TEST((text.size() >= 2500000 && text.size() < 2505000));
    BOOST_TEST((text == generate(1) && text != generate(2)));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace breakeven::xml
