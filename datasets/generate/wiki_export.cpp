#include "datasets/generate/wiki_export.hpp"

#include <fmt/format.h>

#include <array>

namespace breakeven::datasets {
namespace {

/// Markup that shows no words. Each gets two numbers, so that it does not repeat.
constexpr auto unseen_markup = std::to_array<std::string_view>(
    {"&lt;ref&gt;{{{{cite web |url=https://example.org/{}/index.html |title=Report {} |access-date=1 "
     "May}}}}&lt;/ref&gt;",
     "&lt;ref name=&quot;n{}&quot;&gt;Author (1990), page {}.&lt;/ref&gt;",
     "{{{{convert|{}|km|mi|sigfig={{{{{}}}}}}}}}", "[[File:Picture {}.jpg|thumb|{}px|A view from the north]]",
     "&lt;!-- checked {} against {} --&gt;", "\n{{| class=&quot;wikitable&quot; width={}\n|- id=r{}\n|}}\n",
     "\n\n[[Category:Things of {} and {}]]\n"});
constexpr std::uint64_t words_between_markup = 18;

void append_page(std::string_view title, std::string_view redirect, std::string_view text, std::uint64_t draw,
                 std::string& xml) {
  fmt::format_to(
      std::back_inserter(xml),
      "  <page>\n    <title>{}</title>\n    <ns>0</ns>\n    <id>{}</id>\n{}    <revision>\n"
      "      <id>{}</id>\n      <contributor>\n        <username>Editor {}</username>\n      </contributor>\n"
      "      <model>wikitext</model>\n      <format>text/x-wiki</format>\n"
      "      <text xml:space=\"preserve\">{}</text>\n      <sha1>{:031x}</sha1>\n    </revision>\n  </page>\n",
      title, draw % 80'000'000, redirect, draw % 1'200'000'000, draw % 50'000, text, draw);
}

}  // namespace

const std::string_view WikiExport::opening =
    "<mediawiki xmlns=\"http://www.mediawiki.org/xml/export-0.11/\" version=\"0.11\" xml:lang=\"en\">\n";
const std::string_view WikiExport::closing = "</mediawiki>\n";

void WikiExport::append(std::uint64_t document, std::string& xml) const {
  const CounterRandom own = random.fork(document);
  std::uint64_t drawn = 0;
  std::string words;
  topics.append(document, words);
  std::string text;
  std::size_t links = 0;
  for (std::size_t start = 0, count = 0; start < words.size(); ++count) {
    const std::string_view word = std::string_view(words).substr(start, words.find(' ', start) - start);
    start += word.size() + 1;
    if (count % words_between_markup == 0 && links < Topics::links_a_document) {
      const char* const kind = own.below(3, drawn++) == 0 ? "alias_" : "Article ";
      fmt::format_to(std::back_inserter(text), "[[{}{}|{}]] ", kind, topics.link(document, links++), word);
    } else {
      text.append(word).push_back(' ');
    }
    if (own.below(words_between_markup, drawn++) == 0) {
      const std::uint64_t draw = own(drawn++);
      fmt::format_to(std::back_inserter(text), fmt::runtime(unseen_markup.at(draw % unseen_markup.size())),
                     (draw >> 8) % 1'000'000, (draw >> 40) % 1000);
    }
  }
  const std::string title = fmt::format("Article {}", document);
  append_page(title, "", text, own(drawn), xml);
  append_page(fmt::format("Alias {}", document), fmt::format("    <redirect title=\"{}\" />\n", title),
              fmt::format("#REDIRECT [[{}]]", title), own(drawn + 1), xml);
}

}  // namespace breakeven::datasets
