// Wikitext without its markup must be UTF-8 again and hardly longer, and so must the titles of its links.
#include "datasets/formats/wiki/markup.hpp"
#include "datasets/io/unicode.hpp"
#include "tests/fuzz/fuzz.hpp"

void breakeven::fuzz::try_input(std::string_view input) {
  using namespace datasets;
  if (first_invalid_utf8(input) != std::string::npos || contains(input, '\0')) return;  // XML has neither
  const WikiSite site;
  const std::string before = "https";
  std::string text = before;
  std::vector<std::string_view> targets;
  strip_markup(input, site, text, targets);
  require(text.starts_with(before), "earlier text stays");
  require(first_invalid_utf8(text) == std::string::npos && !contains(text, '\0'), "the text is sound");
  require(text.size() <= before.size() + 2 * input.size(), "the text is at most twice as long");
  for (const std::string_view target : targets) {
    require(target.begin() >= input.begin() && target.end() <= input.end(), "a target lies in the input");
    std::string title;
    site.append_title(target, title);
    require(first_invalid_utf8(title) == std::string::npos, "a title is UTF-8");
    require(!title.starts_with(' ') && !title.ends_with(' ') && !contains(title, '_'), "a title is trimmed");
  }
}
