#include "tests/impls/xml/properties.hpp"

#include <cstring>

#include "harness/runtime/random.hpp"
#include "impls/xml/bench/instance.hpp"
#include "impls/xml/core/reference.hpp"
#include "impls/xml/core/syntax/grammar.hpp"
#include "tests/impls/xml/outcome.hpp"
#include "tests/support.hpp"

namespace breakeven::xml::properties {

const std::string tricky =
    "<a x='>' y=\"'/>\"\n z\t=\r\n'\"'><!-- <b> ]]> ?> <![CDATA[ --><![CDATA[<c></a>--> <!-- <? ]] > ]]]><d/>"
    "<?p <e> --> ]]> <?><!---> <f> --><!----><!-- <!--><é g=\"-->\" h='?>'\n/>\"&lt;>'?> --><i\n></i\r\n></a "
    "><![CDATA[]]>";

namespace {

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : random_(seed) {}
  std::size_t below(std::size_t bound) { return random_.below(bound, drawn_++); }
  std::string pick(std::initializer_list<const char*> choices) { return choices.begin()[below(choices.size())]; }

  /// Mostly a few, and now and then up to `most`.
  std::string some(std::initializer_list<const char*> choices, std::size_t most) {
    std::string text;
    for (std::size_t count = below(below(30) == 0 ? most + 1 : 4); count > 0; --count) text += pick(choices);
    return text;
  }

 private:
  CounterRandom random_;
  std::uint64_t drawn_ = 0;
};

std::string random_attributes(Dice& dice, std::size_t most) {
  std::string text;
  for (std::size_t count = dice.some({"."}, most / 8).size(); count > 0; --count) {
    const std::string quote = dice.pick({"\"", "\"", "'"});
    text += dice.pick({" ", " ", " ", "\n  ", "\t"});
    text += "k" + std::to_string(count) + dice.some({"x", "-", "ü"}, most / 16);
    text += dice.pick({"=", "=", "=", " = ", "=\n"}) + quote;
    text += dice.some({"v", "12", ">", "/>", "=", " ", "&amp;", "]]>", "-->", "ÿ", quote == "'" ? "\"" : "'"}, most) +
            quote;
  }
  return text;
}

std::string random_section(Dice& dice, std::size_t most) {
  switch (dice.below(3)) {
    case 0:
      return "<!--" + dice.some({"<a>", "</a>", "-x", ">", "]]>", "?>", "<?", "<![CDATA[", "text "}, most) + "-->";
    case 1:
      return "<![CDATA[" + dice.some({"<a", "</a>", "]", " >", "-->", "<!--", "<?", "<![CDATA[", "'"}, most) + "]]>";
    default: return "<?go " + dice.some({"<a/>", "?", " >", "<!--", "]]>", "-->", "<?", "\""}, most) + "?>";
  }
}

}  // namespace

Parse parser_for(const Options& options) {
  return [parser = std::make_shared<Parser>(options),
          streams = options.piece_bytes > 0](std::string_view text) -> const Tree& {
    // Exactly as large as the text, so that AddressSanitizer sees any read beyond it.
    const std::vector<char> copy(text.begin(), text.end());
    text = {copy.data(), copy.size()};
    return streams ? parser->parse(source_of(text)) : parser->parse(text);
  };
}

std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

std::string random_document(std::uint64_t seed, std::size_t bytes) {
  Dice dice(seed);
  const std::size_t most = std::size_t{4} << dice.below(11);
  const std::size_t opening = 2 + dice.below(3);
  const std::size_t sections = dice.below(3);
  std::string text = dice.pick(
      {"", "<?xml version='1.0'?>\n<!-- <x> -->", "\xef\xbb\xbf", "<!DOCTYPE r [<!ELEMENT r ANY><!-- ]> -->]>"});
  text += "<r" + random_attributes(dice, 16) + ">";
  Names open{"r"};
  while (!open.empty()) {
    const std::size_t choice = text.size() < bytes ? dice.below(opening + 6 + sections) : opening + 1;
    if (choice <= opening) {
      const std::string name = "n" + dice.some({"a", "b:", "1", "-", ".", "語"}, most / 4);
      text += "<" + name + (dice.below(2) == 0 ? random_attributes(dice, most) : "");
      text += dice.some({" ", "\n"}, most / 4).substr(0, dice.below(4) == 0 ? most : 0) + (choice == 0 ? "/>" : ">");
      if (choice > 0) open.push_back(name);
    } else if (choice <= opening + 3) {
      if (open.size() == 1 && text.size() < bytes) continue;
      text += "</" + open.back() + (dice.below(8) == 0 ? dice.some({" ", "\n"}, most) : "") + ">";
      open.pop_back();
    } else {
      text += choice < opening + 6 ? dice.some({"word ", " >", "\"", "'", "-->", "?>", "/", "&lt;", "\n"}, most)
                                   : random_section(dice, most);
    }
  }
  return text + dice.pick({"", "\n", " <!-- </r> --><?end <r>?>\r\n"});
}

void expect_expats_tree(const Parse& parse, std::string_view text) {
  const auto expat = make_expat_engine();
  const Check check = judge(parse(text), expat->parse(text));
  BOOST_REQUIRE_MESSAGE(check.state == Check::State::done, check.note + ", in " + std::string(text.substr(0, 300)));
}

void gives_the_worked_example(const Parse& parse) {
  //                        0         1         2         3         4         5
  //                        01234567890123456789012345678901234567890123456789012345678
  const Tree& tree = parse("<!--<x>--><ab k='1'><c xmlns = \"a>b\" d=''/><e><f/></e></ab>");
  const std::vector<Element> elements{{10, no_parent, 0, 2, 1}, {20, 0, 1, 1, 2}, {43, 0, 3, 1, 0}, {46, 2, 3, 1, 0}};
  const std::vector<Attribute> attributes{{14, 17, 1, 1}, {23, 32, 5, 3}, {37, 40, 1, 0}};
  BOOST_TEST(std::ranges::equal(tree.elements, elements));
  BOOST_TEST(std::ranges::equal(tree.attributes, attributes));
  BOOST_TEST((tree.summary == Summary{4, 3, 3}));
  BOOST_TEST((parse("<a b=''/>").summary == Summary{1, 1, 1}));
}

void agrees_on_random_documents(const Parse& parse, int rounds, std::size_t bytes) {
  for (int seed = 0; seed < rounds; ++seed) {
    BOOST_TEST_CONTEXT("seed " << seed) { expect_expats_tree(parse, random_document(seed, bytes >> seed % 4 * 2)); }
  }
}

void takes_extreme_shapes(const Parse& parse, std::size_t size) {
  const std::string name = repeated("n", size);
  std::string attributes;
  for (std::size_t i = 0; i < size / 10; ++i) attributes += " a" + std::to_string(i) + "=''";
  const std::string long_names = repeated("<" + name + ">x</" + name + ">", 3);
  for (const std::string& content :
       {repeated("<a>", size) + repeated("</a>", size), repeated("<a/>", size), repeated("<a b=''/>", size),
        repeated("<a><b/>", size) + repeated("</a><c/>", size), long_names,
        "<a v='" + repeated("\">", size) + "'/><b/>", "<a" + attributes + "></a" + repeated(" ", size) + ">",
        "<![CDATA[" + repeated("<", size) + repeated("]", size) + "><a/>", "<!--" + repeated("<a>", size) + "--><a/>",
        "<?p " + repeated("<?x <!--", size) + "?><a/>", repeated("<!--<a>--><![CDATA[</r>]]><b/>", size),
        repeated(">", size)}) {
    expect_expats_tree(parse, "<r>" + content + "</r>");
  }
}

void names_each_fault(const Parse& parse) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"<a></b></r>", "column 4: mismatched tag: </b> where <a> is open"},
      {"<ab></a></r>", "column 5: mismatched tag"},
      {"<a></ab></r>", "column 4: mismatched tag"},
      {"<abcdefgh></abcdefgX></r>", "column 11: mismatched tag"},
      {"<a>" + repeated("x", 9000) + "</b></r>", "column 9004: mismatched tag"},
      {"<a></r>", "column 4: mismatched tag: </r> where <a> is open"},
      {"é<a>", "column 5: the document ends before <a> is closed"},
      {"</r></r>", "column 5: </r> has no start tag"},
      {"</r><r/>", "column 5: a second root element"},
      {"</r><r></r>", "column 5: a second root element"},
      {"</r> x", "column 6: only comments and processing instructions may follow"},
      {"</r><![CDATA[]]>", "column 5: only comments and processing instructions may follow"},
      {"</r><!-- ", "column 10: the document ends inside a comment"},
      {"<![CDATA[</r>", "column 14: the document ends inside a CDATA section"},
      {"<a b='", "column 7: the document ends inside a tag"},
      {"1 < 2</r>", "column 4: a name must follow '<'"},
      {"<a b/></r>", "column 5: '=' must follow"},
      {"<a b=c/></r>", "column 6: an attribute's value must be in quotes"},
      {"<a b='<'/></r>", "column 7: an attribute's value holds '<'"},
      {"<a b=''c=''/></r>", "column 8: white space must come before an attribute"},
      {"<a/ ></r>", "column 4: '>' must end the tag"},
      {"<a></a b></r>", "column 8: '>' must end the tag"},
      {"<!DOCTYPE a></r>", "column 1: '<!' must open a comment or a CDATA section"}};
  for (const std::size_t before : {0, 700}) {
    const std::string start = "<r>\r\n\r" + repeated("<p>text</p>\n", before);
    for (const auto& fault : faults)
      BOOST_TEST(testing::refuses([&] { parse(start + fault.first); },
                                  "line " + std::to_string(before + 3) + ", " + fault.second));
  }
  BOOST_TEST(testing::refuses([&] { parse(""); }, "line 1, column 1: the document is empty"));
  BOOST_TEST(testing::refuses([&] { parse("<a/><b/>"); }, "line 1, column 5: a second root"));
}

void rejects_every_truncation(const Parse& parse) {
  const std::string text = "<r>" + tricky + "</r>";
  for (std::size_t size = 3; size < text.size(); ++size)
    BOOST_TEST(testing::refuses([&] { parse(text.substr(0, size)); }, "the document ends"));
}

void judges_damage_as_the_reference_does(const Parse& parse, int rounds, std::size_t bytes, bool checks) {
  Parser reference(make_reference_scanner(), checks);
  const auto expat = make_expat_engine();
  int rejected = 0;
  for (int seed = 0; seed < rounds; ++seed) {
    Dice dice(~seed);
    std::string text = random_document(seed, bytes);
    const std::size_t at = text.find_first_of("<>\"", dice.below(text.size() - 8)) + dice.below(3);
    const std::size_t removed = dice.below(2);
    text.replace(std::min(at, text.size()), removed,
                 dice.pick({"", "<", ">", "/", "\"", "'", " ", "x", "=", "<!--", "]]>", "</na>"}));

    const std::string expected =
        outcome_of([&](std::string_view each) -> const Tree& { return reference.parse(each); }, text);
    const std::string found = outcome_of(parse, text);
    BOOST_REQUIRE_MESSAGE(found == expected,
                          "seed " << seed << ": " << (found.starts_with("error") ? found : "a tree"));
    const std::string oracle =
        outcome_of([&](std::string_view each) -> const Tree& { return expat->parse(each); }, text);
    BOOST_REQUIRE_MESSAGE(oracle.starts_with("error") || oracle == expected, "seed " << seed << ": expat differs");
    rejected += static_cast<int>(expected.starts_with("error"));
  }
  BOOST_TEST((rejected > rounds / 4 && rejected < rounds));
}

void expands_what_a_dtd_declares(const Parse& parse) {
  const Tree& tree = parse(
      "<!DOCTYPE r [<!ENTITY e '<b/>&#38;amp;'><!ATTLIST b k CDATA 'v' t NMTOKENS #IMPLIED>]><r>&e;<b t=' x  y'/></r>");
  BOOST_TEST(tree.expanded == "<r><b k=\"v\"></b>&#38;<b t=\"x y\" k=\"v\"></b></r>");
  BOOST_TEST((tree.summary == Summary{3, 3, 2, true}));
  BOOST_TEST(tree.expanded.substr(tree.attributes[1].value, tree.attributes[1].value_size) == "x y");
}

void is_exact_across(const Parse& parse, std::size_t boundary) {
  for (std::size_t before = 0; before <= tricky.size(); ++before) {
    BOOST_TEST_CONTEXT(before << " bytes before the boundary") {
      expect_expats_tree(parse, "<r>" + repeated(" ", boundary - before) + tricky + repeated("<z/>", 50) + "</r>");
    }
  }
}

const std::vector<Sample>& check_samples() {
  static const std::vector<Sample> samples{{"&lt;&gt;&amp;&quot;&apos;&#9;&#x10FFFF;&#0065;"},
                                           {"é語😀\xef\xbf\xbd\xf4\x8f\xbf\xbf\x7f\xc2\x80"},
                                           {"]]&gt;]>] ]>]]<a/>>"},
                                           {"<a b=']]>' c=\"&lt;]]>\"/>"},
                                           {"<![CDATA[& &x; -- <?xml ]]]]>&lt;"},
                                           {"<!-- & ]]> - <?? --><!----><!--->-->"},
                                           {"<!--<!-->--"},
                                           {"<?a?><?xmlx & ]]> -- <?xml ?><?é\n?>"},
                                           {"<住所１ ក=''/><_:-.9·/>"},
                                           {"<a abXcd='' aYXcd='' b='' bb=''/>"},
                                           {"AT&T ", "3: '&' must start a reference"},
                                           {"&lt", "1: '&' must start a reference"},
                                           {"&quot ", "1: '&' must start a reference"},
                                           {"&ampp;", "1: the entity &ampp; is not declared"},
                                           {"&aposs;", "1: the entity &aposs; is not declared"},
                                           {"&lT;", "1: the entity &lT; is not declared"},
                                           {"&;", "1: '&' must start a reference"},
                                           {"&1;", "1: '&' must start a reference"},
                                           {"&#X41;", "1: '&' must start a reference"},
                                           {"&#x;", "1: '&' must start a reference"},
                                           {"&#xFFFE;", "1: &#xFFFE; is no character"},
                                           {"&#4294967361;", "1: &#4294967361; is no character"},
                                           {"<a b='&c;'/>", "7: the entity &c; is not declared"},
                                           {"<!--x-->&<!--x-->", "9: '&' must start a reference"},
                                           {std::string("é\0", 3), "2: XML does not allow this control character"},
                                           {"<![CDATA[\x1f]]>", "10: XML does not allow this control character"},
                                           {"<a \x0b/>", "4: XML does not allow this control character"},
                                           {"\xef\xbf\xbf", "1: XML does not allow the character U+FFFF"},
                                           {"é\xa9", "2: this is not UTF-8"},
                                           {"😀\x80\x80\x80\x80", "2: this is not UTF-8"},
                                           {"\xf0\x9f\x98<a/>", "1: this is not UTF-8"},
                                           {"<!--\xed\xa0\x80-->", "5: this is not UTF-8"},
                                           {"<a b='\xc0\xbc'/>", "7: this is not UTF-8"},
                                           {"<1a/>", "2: a name cannot start with '1'"},
                                           {"<·a/>", "2: a name cannot start with '·'"},
                                           {"<a×/>", "3: a name cannot hold '×' (U+00D7)"},
                                           {"<a -b=''/>", "4: a name cannot start with '-'"},
                                           {"<a abcdefghijklmnopq;=''/>", "21: a name cannot hold ';'"},
                                           {"<a b='' c='' b=''/>", "14: duplicate attribute b"},
                                           {"<a b=''cdefghijk;=''/>", "8: white space must come before an attribute"},
                                           {"a]]]>", "3: ']]>' may only end a CDATA section"},
                                           {"<a b=''>]]></a>", "9: ']]>' may only end"},
                                           {"<![CDATA[]]>]]>", "13: ']]>' may only end"},
                                           {"<!--<a b='-->]]>'>", "14: ']]>' may only end"},
                                           {"<!--0123456789--a-->", "15: a comment cannot hold '--'"},
                                           {"<!--0123456789------->", "15: a comment cannot hold '--'"},
                                           {"<!----->", "5: a comment cannot hold '--'"},
                                           {"<!--<!--->", "7: a comment cannot hold '--'"},
                                           {"<!--a--<a/>-->", "6: a comment cannot hold '--'"},
                                           {"<?xml version='1.0'?>", "1: an XML declaration must be the very start"},
                                           {"<?XmL?>", "1: an XML declaration must be the very start"},
                                           {"<? a?>", "3: a name must follow '<?'"},
                                           {"<?>?>", "3: a name must follow '<?'"},
                                           {"<?abcdefghijklm?x?>", "16: white space or '?>' must follow"}};
  return samples;
}

void expect_verdict(const Parse& parse, const Sample& sample, std::size_t padding, std::string_view after) {
  const std::string text = std::string("<r>").append(padding, ' ').append("\n" + sample.content).append(after) + "</r>";
  const std::string outcome = outcome_of(parse, text);
  const bool is_refused = outcome.starts_with("error");
  const bool is_right =
      sample.fault.empty() ? !is_refused : outcome.starts_with("error: line 2, column " + sample.fault);
  BOOST_REQUIRE_MESSAGE(is_right, sample.content << " after " << padding << ": " << (is_refused ? outcome : "a tree"));
}

void checks_each_sample(const Parse& parse) {
  for (const Sample& sample : check_samples()) {
    expect_verdict(parse, sample, 0);
    expect_verdict(parse, sample, 5000, repeated("<p>text</p>", 40));
  }
}

void checks_samples_across(const Parse& parse, std::size_t boundary) {
  const std::string after = repeated("<z/>", 50);
  for (const Sample& sample : check_samples()) {
    for (std::size_t before = 0; before <= sample.content.size(); ++before)
      expect_verdict(parse, sample, boundary - std::strlen("<r>\n") - before, after);
  }
}

void checks_as_expat_does(const Parse& parse, int rounds, std::size_t bytes) {
  Parser reference(make_reference_scanner());
  const auto expat = make_expat_engine();
  int rejected = 0;
  for (int seed = 0; seed < rounds; ++seed) {
    Dice dice(~seed);
    std::string text = random_document(seed, bytes >> seed % 3 * 2);
    // Expat takes any version in the declaration. Its names are those of the fourth edition, which these bits share.
    const std::size_t root = text.find("<r");
    for (std::size_t edits = 1 + dice.below(2); edits > 0; --edits) {
      std::size_t at = root + dice.below(text.size() - root);
      while (is_continuation(text[at])) --at;
      text.insert(at,
                  dice.pick({"&",  "&lt;",         "&quot", "&#x41;", "&#1;",   "&e;",           "]]>",     "]", "-",
                             "--", "<?xml ?>",     "<?p?>", "\x01",   "\t",     "\xc3",          "\xa9",    "é", "語",
                             "×",  "\xef\xbf\xbe", ";",     "1",      " k1=''", "<![CDATA[&]]>", "<!--&-->"}));
    }
    const std::string expected =
        outcome_of([&](std::string_view each) -> const Tree& { return reference.parse(each); }, text);
    const std::string oracle =
        outcome_of([&](std::string_view each) -> const Tree& { return expat->parse(each); }, text);
    const std::string found = outcome_of(parse, text);
    const bool is_refused = found.starts_with("error");
    BOOST_REQUIRE_MESSAGE(found == expected && (is_refused ? oracle.starts_with("error") : found == oracle),
                          "seed " << seed << ": " << (is_refused ? found : "a tree"));
    rejected += static_cast<int>(is_refused);
  }
  BOOST_TEST((rejected > rounds / 5 && rejected < rounds * 9 / 10));
}

void finds_a_duplicate_among(const Parse& parse, std::size_t attributes) {
  std::string tag = "<r><a";
  for (std::size_t i = 0; i < attributes; ++i) tag += " a" + std::to_string(i) + "=''";
  BOOST_TEST(parse(tag + "/></r>").summary.attributes == attributes);
  BOOST_TEST(testing::refuses([&] { parse(tag + "\na7=''/></r>"); }, "line 2, column 1: duplicate attribute a7"));
}

void looks_only_at_tags(const Parse& parse) {
  BOOST_TEST((parse("<r>AT&T \x01\xff]]><1 a='&' a=''/><!-- -- --><?xml?></r>").summary == Summary{2, 2, 2}));
}

}  // namespace breakeven::xml::properties
