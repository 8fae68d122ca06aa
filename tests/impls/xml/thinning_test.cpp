// The logic of the kernels that thin a document, in loops on the host.
#include "impls/xml/core/thinning.hpp"

#include "harness/runtime/random.hpp"
#include "impls/xml/query/printer.hpp"
#include "tests/support.hpp"

namespace breakeven::xml {
namespace {

/// Thins the document from the `<` of element `first` on, as one piece, and keeps what stands before that.
std::string thinned(const std::string& text, const Names& wanted, std::size_t first) {
  Parser parser;
  const Tree& tree = parser.parse(text);
  std::string names;
  for (const std::string& name : wanted) names += name + ' ';
  const Element& start = tree.elements[first];
  Thinning piece{.text = text.data() + start.offset,
                 .size = text.size() - start.offset,
                 .offset = start.offset,
                 .first_element = first,
                 .first_attribute = start.first_attribute,
                 .elements = &start,
                 .element_count = tree.elements.size() - first,
                 .attributes = tree.attributes.data() + start.first_attribute,
                 .wanted = names.data(),
                 .wanted_bytes = static_cast<std::uint32_t>(names.size())};
  for (std::uint64_t open = start.parent; open != no_parent; open = tree.elements[open].parent) {
    if (contains(wanted, text.substr(tree.elements[open].offset + 1, tree.elements[open].name_size)))
      piece.starts_within_wanted = true;
  }

  std::vector<std::uint64_t> starts;
  std::vector<std::uint64_t> before{0};
  for (std::uint64_t i = 0; i < piece.element_count; ++i) {
    const std::uint64_t from = piece.gap_start(i);
    const std::uint64_t to = piece.first_bracket(from, piece.size);
    starts.push_back(from < to ? from : piece.elements[i].offset - piece.offset);
    before.push_back(before.back() + to - from);
  }
  const Gaps gaps{starts.data(), before.data(), starts.size()};
  std::string result = text.substr(0, start.offset);
  for (std::uint64_t at = 0; at < piece.size - before.back(); ++at) result += piece.text[gaps.source_of(at)];
  return result;
}

std::string answer(const Query& query, const std::string& text) {
  std::string printed;
  const auto printer = make_query_printer(
      query, [&](std::string_view lines) { printed += lines; }, 1);
  Parser().stream(source_of(text), [&](const Part& part) { printer->add(part); });
  printer->finish();
  return printed;
}

std::string random_document(std::uint64_t seed) {
  const CounterRandom random(seed);
  std::uint64_t draws = 0;
  const auto pick = [&](const Names& choices) { return choices[random.below(choices.size(), draws++)]; };
  const std::string long_text(150, 'x');
  std::string text = "<r><b/>";
  Names open{"r"};
  for (int step = 0; step < 60 || open.size() > 1; ++step) {
    text += pick({"", "k", long_text, long_text + "&amp;>", "<![CDATA[<a>]]>" + long_text, "<!--<b>-->"});
    if (open.size() > 1 && (step >= 60 || random.below(2, draws++) == 0)) {
      text += "</" + open.back() + ">";
      open.pop_back();
      continue;
    }
    const std::string name = pick({"a", "ab", "b", "c"});
    const std::string end = pick({">", ">", " >", "/>"});
    text.append("<").append(name).append(pick({"", " n='1'", " m='2' n='/>'"})).append(end);
    if (end != "/>") open.push_back(name);
  }
  return text + "</r>";
}

}  // namespace

BOOST_AUTO_TEST_SUITE(xml_thinning)

BOOST_AUTO_TEST_CASE(only_the_text_after_a_start_tag_outside_the_wanted_elements_goes) {
  const std::string text(Thinning::least_bytes, 'x');
  const auto document = [&](const std::string& unwanted) {
    return "<p>" + unwanted + "<t>" + text + "<i>" + text + "</i></t><tt a='>'>" + unwanted + "<b/>" + text +
           "</tt></p>";
  };
  BOOST_TEST(thinned(document(text), {"u", "t"}, 0) == document(""));
}

BOOST_AUTO_TEST_CASE(a_query_prints_the_same_from_the_thinned_document) {
  const std::string is_long = "='" + std::string(150, 'x') + "']";
  const std::vector<Query> queries{Query::of_text("//a", false),
                                   Query::of_text("//ab/c", true),
                                   Query::of_text("//c/@n", false),
                                   Query::of_text("//a[b" + is_long + "/@n", false),
                                   Query::of_text("//a[." + is_long + "/@n", false),
                                   Query::of_text("//a[.='']/@n", false),
                                   Query::of_records("//b", {"all=."}, false),
                                   Query::of_records("//a", {"n=@n", "c=.//c", "m=b[ab='']/@m"}, true)};
  for (const Query& query : queries) {
    std::size_t printed = 0;
    std::size_t left_out = 0;
    for (std::uint64_t seed = 0; seed < 300; ++seed) {
      const std::string text = random_document(seed);
      const std::string thin = thinned(text, query.names_with_text(), seed % 20);
      const std::string expected = answer(query, text);
      BOOST_REQUIRE_MESSAGE(answer(query, thin) == expected, query.path_text << " with seed " << seed);
      printed += expected.size();
      left_out += text.size() - thin.size();
    }
    BOOST_TEST((printed > 0 && left_out > 0), query.path_text);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace breakeven::xml
