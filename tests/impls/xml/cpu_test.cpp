#include <hwy/targets.h>
#include <utf8proc.h>

#include "datasets/generate/xml_documents.hpp"
#include "impls/xml/bench/instance.hpp"
#include "impls/xml/core/checks/bytes.hpp"
#include "impls/xml/core/reference.hpp"
#include "tests/impls/xml/outcome.hpp"
#include "tests/impls/xml/properties.hpp"
#include "tests/support.hpp"

namespace breakeven::xml {
namespace {

using namespace properties;

/// The GPU's check, a byte at a time on the host, after an unchecked scan.
class ByteJudge final : public Scanner {
 public:
  bool scan(const Piece& piece, Rules rules, Outline& outline, Tree& tree) override {
    Outline next{.cursor = outline.cursor};
    Tree own;
    const Rules unchecked{.checks = false};
    return scanner_->scan(piece, unchecked, next, own) && accepts(piece, rules, outline.cursor, own) &&
           scanner_->scan(piece, unchecked, outline, tree);
  }

 private:
  static bool accepts(const Piece& piece, Rules rules, Cursor from, const Tree& tree) {
    const BoundedReader reader{piece.text.data(), from.at - piece.offset, piece.text.size()};
    const DuplicateFinder finder{piece.text.data(), piece.offset, name_hash_seed()};
    std::vector<std::uint32_t> slots(DuplicateFinder::slots_per_attribute * tree.attributes.size());
    for (const Element& element : tree.elements) {
      if (!is_well_formed_tag(reader, finder, element, tree.attributes_of(element).data(), slots.data())) return false;
    }
    bool has_doubts = from.inside != Inside::content;
    for (std::size_t at = reader.begin; at < reader.size; ++at) {
      const Verdict verdict = judge_byte(reader, at, rules.keeps_unknown_entities);
      if (verdict == Verdict::flawed) return false;
      has_doubts |= verdict == Verdict::doubtful;
    }
    // A staged tile has spaces around the text.
    const std::string staged = "     " + std::string(piece.text.substr(reader.begin)) + "         ";
    const DoubtChecker checker{reader, piece.offset, rules.keeps_unknown_entities, tree.attributes.data(),
                               tree.attributes.size()};
    Inside inside = from.inside;
    for (std::size_t at = reader.begin; has_doubts && at < reader.size; ++at) {
      if (!checker.is_well_formed(at, inside)) return false;
      inside = transition_at(reader_of(Piece{staged}), at - reader.begin + 5)(inside);
    }
    return true;
  }

  std::unique_ptr<Scanner> scanner_ = make_scanner({});
};

Parse byte_judge(std::size_t piece_bytes) {
  auto scanner = std::make_unique<ByteJudge>();
  scanner->piece_bytes = piece_bytes;
  return [parser = std::make_shared<Parser>(std::move(scanner))](std::string_view text) -> const Tree& {
    return parser->parse(source_of(text));
  };
}

bool accepts(const Parse& parse, const std::string& text) { return !outcome_of(parse, text).starts_with("error"); }

/// By utf8proc, and by the ranges of the specification's Char.
bool is_text(std::string_view bytes) {
  while (!bytes.empty()) {
    utf8proc_int32_t code = 0;
    const auto size =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(bytes.data()), std::ssize(bytes), &code);
    if (size < 0 || code == 0xfffe || code == 0xffff || (code < 0x20 && code != 9 && code != 10 && code != 13))
      return false;
    bytes.remove_prefix(size);
  }
  return true;
}

void for_each_instruction_set(const std::function<void()>& test) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    BOOST_TEST_CONTEXT(hwy::TargetName(target)) { test(); }
  }
  hwy::SetSupportedTargetsForTest(0);
}

std::vector<Parse> parsers() {
  const auto reference = std::make_shared<Parser>(make_reference_scanner());
  return {[reference](std::string_view text) -> const Tree& { return reference->parse(text); },
          parser_for({}),
          byte_judge(3000),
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
  for_each_instruction_set([] {
    const Parse parse = parser_for({});
    agrees_on_random_documents(parse, 40, 30000);
    judges_damage_as_the_reference_does(parse, 100, 3000);
    checks_as_expat_does(parse, 200, 3000);
    is_exact_across(parse, 4096);
    // Whole batches of lines, of which any may be the only one that needs a closer look.
    for (std::size_t padding = 0; padding < 8300; padding += 61) {
      for (const Sample& sample : {Sample{"é&lt;"}, Sample{"\xe9 ", "1: this is not"}, Sample{"& ", "1: '&' must"}})
        expect_verdict(parse, sample, padding, repeated(" ", 5000));
    }
    // Each byte either ends a name or belongs to it. The check then takes only those that the specification lists.
    const Parse unchecked = parser_for({.checks = false});
    const std::string_view starts = ":ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz";
    for (int byte = 0; byte < 256; ++byte) {
      const std::string one(1, static_cast<char>(byte));
      const std::string rest = one + "b/>" + repeated(" ", 300) + "</r>";
      const std::string text = "<r><a" + rest;
      if (!ends_name(byte)) BOOST_TEST(unchecked(text).elements[1].name_size == 3);
      if (ends_name(byte) && byte != '>') BOOST_CHECK_THROW(unchecked(text), SyntaxError);
      const bool may_start = starts.find(one) != std::string_view::npos;
      BOOST_TEST(accepts(parse, "<r><" + rest) == may_start);
      BOOST_TEST(accepts(parse, text) == (may_start || one.find_first_of("-.0123456789") == 0));
    }
  });
}

BOOST_AUTO_TEST_CASE(the_check_names_each_fault) {
  for_each_parser(checks_each_sample);
  for_each_parser([](const Parse& parse) { checks_as_expat_does(parse, 500, 8000); });
}

BOOST_AUTO_TEST_CASE(the_check_holds_at_every_border) {
  // The SIMD code works in cache lines, so 64 paddings put a sample at each place within one.
  for_each_instruction_set([] {
    const Parse parse = parser_for({});
    for (const Sample& sample : check_samples()) {
      for (std::size_t padding = 64; padding < 128; ++padding)
        expect_verdict(parse, sample, padding, repeated(" ", 80));
    }
  });
  // Chunks start after the root's tag, and pieces at it.
  checks_samples_across(parser_for({.backend = Backend::omp, .threads = 1, .chunk_bytes = 100}), 103);
  checks_samples_across(parser_for({.piece_bytes = 102}), 100);
  checks_samples_across(byte_judge(102), 100);
  for (std::size_t size = 1; size < 16; ++size) {
    checks_each_sample(parser_for({.backend = Backend::omp, .threads = 1, .chunk_bytes = size}));
    checks_each_sample(parser_for({.piece_bytes = size}));
  }
}

BOOST_AUTO_TEST_CASE(the_check_agrees_with_utf8proc) {
  // The bytes at which some rule of UTF-8 or of Char changes.
  const std::string firsts =
      "\x08\x09\x0a\x0b\x0c\x0d\x0e\x19\x1f\x20\x7f\x80\xbf\xc0\xc1\xc2\xdf\xe0\xe1\xed\xee\xef\xf0\xf1\xf4\xf5\xff";
  const std::string seconds = " \x80\x8f\x90\x9f\xa0\xbe\xbf\xc2";
  const auto agrees = [&](const Parse& parse) {
    std::size_t padding = 0;
    for (const char first : firsts) {
      for (const char second : seconds) {
        for (const char* rest :
             {"", "\x80", "\xbd", "\xbe", "\xbf", "\x80\xbf", "\xbf\xbe", "\x80\x80\x80", "\xc3\xa9"}) {
          const std::string bytes = std::string{first, second} + rest;
          BOOST_REQUIRE(accepts(parse, "<r>" + repeated(" ", ++padding % 131) + bytes + "</r>") == is_text(bytes));
        }
      }
    }
  };
  for_each_instruction_set([&] { agrees(parser_for({})); });
  agrees(byte_judge(1000));
}

BOOST_AUTO_TEST_CASE(an_unchecked_parse_looks_only_at_tags) {
  for (Options options : {Options{}, Options{.piece_bytes = 700}, Options{.method = Method::paper},
                          Options{.backend = Backend::omp, .threads = 3, .chunk_bytes = 1500}}) {
    options.checks = false;
    const Parse parse = parser_for(options);
    looks_only_at_tags(parse);
    agrees_on_random_documents(parse, 40, 30000);
    names_each_fault(parse);
    rejects_every_truncation(parse);
    judges_damage_as_the_reference_does(parse, 300, 5000, false);
  }
}

BOOST_AUTO_TEST_CASE(a_tag_may_have_a_million_attributes) {
  for_each_parser([](const Parse& parse) {
    for (const std::size_t count : {16, 17, 3000}) finds_a_duplicate_among(parse, count);
  });
  finds_a_duplicate_among(parser_for({}), 1000000);
}

BOOST_AUTO_TEST_CASE(a_reference_has_a_limit) {
  const auto reference = [](std::size_t size) { return "<r>&#" + repeated("0", size - 5) + "65;</r>"; };
  for_each_parser([&](const Parse& parse) {
    BOOST_TEST(accepts(parse, reference(65536)));
    for (const std::size_t size : {65537, 300000})
      BOOST_TEST(testing::refuses([&] { parse(reference(size)); }, "column 4: this reference is longer than 64 KiB"));
  });
}

BOOST_AUTO_TEST_CASE(entities_must_be_declared_where_the_specification_says) {
  const std::string standalone = "<?xml version='1.0' standalone='yes'?>";
  for_each_parser([&](const Parse& parse) {
    for (const std::string body : {"<r>&e;</r>", "<r a='&e;'/>", "<r><a b='&e;'/></r>"}) {
      for (const std::string doctype : {"<!DOCTYPE r SYSTEM 'r.dtd'>", "<!DOCTYPE r [<!ENTITY % p ''>%p;]>",
                                        "<!DOCTYPE r [<!ENTITY % p '<!ENTITY e \"\">'>%p;]>"}) {
        const std::string text = doctype + body;
        BOOST_TEST(accepts(parse, text));
        BOOST_TEST(testing::refuses([&] { parse(standalone + text); }, "&e;"));
      }
      for (const std::string doctype : {"", "<!DOCTYPE r [<!ENTITY % p ''>]>", "<!DOCTYPE r [<!ENTITY f ''>]>"})
        BOOST_TEST(testing::refuses([&] { parse(doctype + body); }, "the entity &e; is not declared"));
    }
  });
}

BOOST_AUTO_TEST_CASE(a_fault_in_an_entity_lies_at_its_reference) {
  const std::string doctype =
      "<!DOCTYPE r [<!ENTITY open '<a>'><!ENTITY close '</r>'><!ENTITY loop '&back;'><!ENTITY back '&loop;'>"
      "<!ENTITY bare '&#38; '><!ENTITY tag '<a/>'><!ENTITY far SYSTEM 'f'><!ENTITY raw SYSTEM 'f' NDATA n>]>\n<r>";
  const std::vector<Sample> samples{{"&open;", "4: in &open;: an entity must finish all markup that it starts"},
                                    {"&close;", "4: in &close;: </r> has no start tag"},
                                    {"&loop;", "4: in &loop;: the entity &loop; refers to itself"},
                                    {"&bare;", "4: in &bare;: '&' must start a reference"},
                                    {"<a b='&tag;'/>", "10: in &tag;: an attribute's value cannot hold '<'"},
                                    {"<a b='&far;'/>", "10: an attribute's value cannot refer to the external"},
                                    {"&raw;", "4: &raw; is an unparsed entity"},
                                    {"&no; ]]>", "4: the entity &no; is not declared"},
                                    {"]]> &no;", "4: ']]>' may only end"}};
  for_each_parser([&](const Parse& parse) {
    for (const Sample& sample : samples)
      BOOST_TEST(testing::refuses([&] { parse(doctype + sample.content + "</r>"); }, "line 2, column " + sample.fault));
  });
}

BOOST_AUTO_TEST_CASE(a_prolog_may_arrive_in_any_two_parts) {
  const std::string text =
      "\xef\xbb\xbf<?xml version='1.0' encoding='UTF-8' standalone='no'?><!--é--><?é é?><!DOCTYPE é PUBLIC 'p' 's' ["
      "<!ELEMENT é ((a|é)*,b?)+><!ELEMENT a (#PCDATA|b)*><!NOTATION n PUBLIC 'p'><!ENTITY % é '<!--&#65;-->'>%é;"
      "<!ATTLIST é b CDATA #IMPLIED>]><é b='&é;&#65;' bb=''/>";
  Parser parser;
  for (std::size_t cut = 1; cut < text.size(); ++cut) {
    const Feed feed = [&](const Take& take) {
      take(text.substr(0, cut));
      take(text.substr(cut));
    };
    BOOST_TEST((parser.stream(feed, {}) == Summary{1, 2, 1}));
    if (cut != byte_order_mark.size())
      BOOST_TEST(testing::refuses([&] { parser.parse(text.substr(0, cut)); }, "the document ends"));
  }
}

// The GPU's way to mask sections, against the plain one, on every short string of the pieces of openers and closers.
BOOST_AUTO_TEST_CASE(transitions_find_the_state_that_reading_finds) {
  constexpr std::array parts{"<!--", "<![CDATA[", "<?", "-", "]", "?", ">", "<!"};
  std::string wrong;
  for (unsigned choice = 0; choice < 1U << 18; ++choice) {
    std::string text = "     ";
    for (int i = 0; i < 6; ++i) text += parts.at(choice >> 3 * i & 7);
    const ByteReader reader{text.data(), text.size()};
    Transition transition;
    for (std::size_t at = 0; at < text.size(); ++at) transition = transition.then(transition_at(reader, at));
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
      if (transition(entry) != inside) wrong = text;
    }
  }
  BOOST_TEST(wrong == "");
}

BOOST_AUTO_TEST_CASE(a_stream_holds_only_a_piece_of_long_text_and_sections) {
  const std::string filler = repeated("a>]-?", 50000) + ".";
  const std::string text = "<r>" + repeated("-", 5000) + filler + "<![CDATA[" + filler + "]]><!--" + filler +
                           "--><a/></r>" + repeated(" ", 100000);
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
