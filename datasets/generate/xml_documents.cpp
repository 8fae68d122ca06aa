#include "datasets/generate/xml_documents.hpp"

#include <fmt/format.h>

#include <bit>
#include <span>

#include "datasets/generate/news.hpp"
#include "harness/runtime/parallel.hpp"

namespace breakeven::datasets {
namespace {

using Markup = std::pair<std::string_view, std::string_view>;
constexpr auto wiki_markup = std::to_array<Markup>({{"[[", "]]"},
                                                    {"[[", "]]"},
                                                    {"[[", "|more]]"},
                                                    {"'''", "'''"},
                                                    {"\n\n== ", " ==\n"},
                                                    {"&quot;", "&quot;"},
                                                    {"&lt;ref&gt;{{cite |title=", "}}&lt;/ref&gt;"}});
constexpr auto html_markup = std::to_array<Markup>(
    {{"<b>", "</b>"}, {"<a href=\"#", "\">here</a>"}, {"</p>\n<p>", ""}, {"<!-- ", " -->"}, {"<br>", ""}, {"[", "]"}});

/// Writes the records of one part.
class Writer {
 public:
  Writer(const News& news, CounterRandom random, std::string& text) : news_(news), random_(random), text_(text) {}

  void page(std::size_t mean_bytes, std::size_t room) {
    const bool is_redirect = below(2) == 0;
    print("  <page>\n    <title>{}</title>\n    <ns>0</ns>\n", phrase());
    print("    <id>{}</id>\n", below(80000000));
    if (is_redirect) print("    <redirect title=\"{}\" />\n", phrase());
    print("    <revision>\n      <id>{}</id>\n", below(1200000000));
    print("      <parentid>{}</parentid>\n", below(1200000000));
    print("      <timestamp>{}</timestamp>\n", time());
    print("      <contributor>\n        <username>{}</username>\n", word());
    print("        <id>{}</id>\n      </contributor>\n", below(40000000));
    if (below(3) == 0) print("      <minor />\n");
    if (below(8) > 0) print("      <comment>{}</comment>\n", phrase());
    const std::size_t size = is_redirect ? 30 : std::min(spread(2 * mean_bytes), room);
    print("      <model>wikitext</model>\n      <format>text/x-wiki</format>\n");
    print("      <text bytes=\"{}\" xml:space=\"preserve\">", size);
    prose(size, wiki_markup);
    print("</text>\n      <sha1>{:031x}</sha1>\n    </revision>\n  </page>\n", random_(drawn_++));
  }

  void sensor() {
    print(" <sensor id=\"{}\"", below(9000000000));
    print(" since=\"{}\"", time());
    print(" owner=\"{}\"", word());
    for (const char* name : {"north", "east", "height"})
      print(" {}=\"{:.6f}\"", name, static_cast<double>(below(90000000)) / 1e6);
    if (below(6) == 0) print("\n   alarm='level > {} \"units\"'", below(1000));
    const std::size_t readings = below(2) * below(8);
    text_ += readings == 0 ? "/>\n" : ">\n";
    for (std::size_t i = 0; i < readings; ++i) {
      print("  <reading of=\"{}\"", word());
      print(" value=\"{}\"/>\n", below(100000));
    }
    if (readings > 0) print(" </sensor>\n");
  }

  void entry(std::size_t mean_bytes, std::size_t room) {
    if (below(4) == 0) print("  <!-- <entry id=\"{}\"> was withdrawn -->\n", below(1000000));
    if (below(16) == 0) print("  <?page break=\"{}\"?>\n", below(1000));
    print("  <entry id=\"{}\">\n", below(1000000));
    print("    <title>{}</title>\n", phrase());
    print("    <updated>{}</updated>\n    <content type=\"html\"><![CDATA[<p>", time());
    prose(std::min(spread(mean_bytes), room), html_markup);
    print("</p>]]></content>\n  </entry>\n");
  }

 private:
  /// Each call draws once at most, since the order in which arguments are evaluated is not fixed.
  template <class... Values>
  void print(fmt::format_string<Values...> format, Values&&... values) {
    fmt::format_to(std::back_inserter(text_), format, std::forward<Values>(values)...);
  }

  std::uint64_t below(std::uint64_t bound) { return random_.below(bound, drawn_++); }

  /// Each doubling is half as common, six times over.
  std::size_t spread(std::size_t mean) {
    const std::size_t even = below(2 * mean + 1);
    return (even << std::min(std::countr_zero(random_(drawn_++)), 6)) / 4;
  }

  std::string time() {
    const std::uint64_t n = random_(drawn_++) >> 1;
    return fmt::format("20{:02}-{:02}-{:02}T{:02}:{:02}:{:02}Z", n % 25, n / 25 % 12 + 1, n / 300 % 28 + 1,
                       n / 8400 % 24, (n >> 20) % 60, (n >> 30) % 60);
  }

  /// It lasts until the next call.
  std::string_view word() {
    if (taken_ >= words_.size()) {
      words_.clear();
      news_.append(random_(drawn_++), words_);
      taken_ = 0;
    }
    const std::size_t first = taken_;
    taken_ = std::min(words_.find(' ', first), words_.size()) + 1;
    return std::string_view(words_).substr(first, taken_ - 1 - first);
  }

  std::string phrase() {
    std::string words(word());
    for (std::size_t more = below(4); more > 0; --more) words.append(" ").append(word());
    return words;
  }

  void prose(std::size_t bytes, std::span<const Markup> markup) {
    for (const std::size_t end = text_.size() + bytes; text_.size() < end; text_ += ' ') {
      const std::size_t choice = below(10 * markup.size());
      const Markup around = choice < markup.size() ? markup[choice] : Markup();
      text_.append(around.first).append(word()).append(around.second);
    }
  }

  const News& news_;
  CounterRandom random_;
  std::uint64_t drawn_ = 0;
  std::string& text_;
  std::string words_;
  std::size_t taken_ = 0;
};

}  // namespace

Names generate_xml(XmlShape shape, std::size_t bytes, std::size_t text_bytes, CounterRandom random) {
  const std::size_t part_bytes = std::max(std::size_t{1} << 20, 128 * text_bytes);
  const News news({.vocabulary = 1000000, .length = 500}, random.fork(0));
  Names parts(divide_up(bytes, part_bytes) + 2);
  const char* root = std::array{"mediawiki", "log", "feed"}.at(static_cast<std::size_t>(shape));
  parts.front() = fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<{} xml:lang=\"en\">\n", root);
  parts.back() = fmt::format("</{}>\n", root);
  parallel_for(bytes, part_bytes, [&](std::size_t first, std::size_t size) {
    std::string& text = parts[first / part_bytes + 1];
    text.reserve(size + 4096);
    for (Writer writer(news, random.fork(first + 1), text); text.size() < size;) {
      if (shape == XmlShape::mediawiki) writer.page(text_bytes, size - text.size());
      if (shape == XmlShape::attributes) writer.sensor();
      if (shape == XmlShape::sections) writer.entry(text_bytes, size - text.size());
    }
  });
  return parts;
}

}  // namespace breakeven::datasets
