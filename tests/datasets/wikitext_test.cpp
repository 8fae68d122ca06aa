// The expected words are what MediaWiki shows, by its help pages on formatting, links and tables.
#include "datasets/formats/wiki/markup.hpp"
#include "tests/support.hpp"

namespace breakeven::datasets {
namespace {

WikiSite german_site() {
  WikiSite site;
  site.add({"6", "Datei", false});
  site.add({"4", "Wikipedia Diskussion", false});
  return site;
}

/// The runs of letters and digits, and after a bar each link's title.
std::string shown(std::string_view wikitext) {
  const WikiSite site = german_site();
  std::string text;
  std::vector<std::string_view> targets;
  strip_markup(wikitext, site, text, targets);
  std::ranges::replace_if(
      text, [](unsigned char byte) { return byte < 0x80 && std::isalnum(byte) == 0; }, ' ');
  Names words = split(text, ' ');
  std::erase(words, "");
  std::string result = join(words, " ");
  for (const std::string_view target : targets) site.append_title(target, result += " | ");
  return result;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(wikitext)

BOOST_AUTO_TEST_CASE(templates_and_comments_go) {
  BOOST_TEST(shown("a{{b|c={{d}}|{{{1}}}}}e") == "a e");
  BOOST_TEST(shown("a{{b|\n|c=[[d|e]]\n|}}f") == "a f | D");
  BOOST_TEST(shown("a {{b {{c}} d") == "a b d");
  BOOST_TEST(shown("a }} b ]] c") == "a b c");
  BOOST_TEST(shown("a<!-- {{ [[b]] -->c <!-- d") == "ac");
  BOOST_TEST(shown("'''A'''s ''b'' '''''c''''' d''''e''' __NOTOC__ f__g__") == "As b c d e f g");
}

BOOST_AUTO_TEST_CASE(links_show_their_labels) {
  BOOST_TEST(shown("[[bus]]es [[new_York  City#Parks|a park]]") == "buses a park | Bus | New York City");
  BOOST_TEST(shown("[[:élan]] [[A&amp;B]] [[caf%C3%A9|x]] [[#top|y]]") == "élan A B x y | Élan | A&B | Café | ");
  BOOST_TEST(shown("[[Star Trek: Voyager|a]] [[wikipedia_diskussion:B|c]]") == "a c | Star Trek: Voyager");
  BOOST_TEST(shown("a [[datei:b.ogg|thumb|c [[d]] [http://e f]]] g") == "a g | D");
  BOOST_TEST(shown("[[Category:a|b]] [[de:c]] [[zh-min-nan:d]] [[Bild:e.JPG|f]] [[:Category:g|h]]") == "h");
  BOOST_TEST(shown("[[doi:10.1|a paper]]") == "a paper");
  BOOST_TEST(shown("[[a\nb]] [[c|d") == "a b c d");
  BOOST_TEST(shown("[https://a.org/b?c=d e] HTTP://f.org g [//h.org i] j://k") == "e g i j k");
}

BOOST_AUTO_TEST_CASE(tags_go_and_some_take_their_content) {
  BOOST_TEST(shown("H<sub>2</sub>O a<br/>b<DIV style='c'>d</DIV>") == "H2O a b d");
  BOOST_TEST(shown("a<ref name=\"b\">c [[d]] {{e</REF >f<ref name=g />h}}") == "a f h | D");
  BOOST_TEST(shown("a<math>{{b}} [[c]]</math>d <ref>e") == "a d e");
  BOOST_TEST(shown("<nowiki>{{a}} [[b]] &eacute;</nowiki> <pre><c></pre>") == "a b é c");
  BOOST_TEST(shown("x <y and z> w &unknown; &#x41;&#66;&#0;&nbsp") == "x y and z w unknown AB 0 nbsp");
}

BOOST_AUTO_TEST_CASE(tables_keep_their_cells) {
  BOOST_TEST(
      shown("{| class=a {{b|\nc}} d\n|+ e\n|- style=f\n! scope=g | h !! i\n| j || k=l | m | n\n| [[o|p]] | q\n|} r") ==
      "e h i j m n p q r | O");
  BOOST_TEST(shown("a | b !! c") == "a b c");
}

/// Quadratic time would take minutes.
BOOST_AUTO_TEST_CASE(markup_that_never_closes_stays_text) {
  for (const std::string opener : {"{{a ", "[[a|", "[[a ", "<ref>a", "<math>a", "<nowiki>a", "[[b|{{a ", "__a"}) {
    std::string wikitext;
    for (int i = 0; i < 300'000; ++i) wikitext += opener;
    BOOST_TEST(std::ranges::count(shown(wikitext), 'a') == 300'000, opener);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace breakeven::datasets
