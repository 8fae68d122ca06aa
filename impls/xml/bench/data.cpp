#include "impls/xml/bench/data.hpp"

#include <cstring>

#include "datasets/catalogue/cache.hpp"
#include "datasets/catalogue/catalogue.hpp"
#include "datasets/flags.hpp"
#include "datasets/generate/xml_documents.hpp"
#include "datasets/io/single_text.hpp"
#include "harness/os/size_on_disk.hpp"
#include "harness/runtime/parallel.hpp"
#include "harness/tool/notes.hpp"
#include "impls/xml/bench/head.hpp"
#include "impls/xml/core/document.hpp"
#include "impls/xml/core/dtd/expander.hpp"
#include "impls/xml/core/prolog.hpp"
#include "impls/xml/core/text_input.hpp"
#include "impls/xml/xml.hpp"

namespace breakeven::xml {
namespace {

struct RealDocument {
  std::string_view name;
  const char* file_start;
  const char* help;
  Forecast forecast;

  const datasets::RealSet& set() const { return datasets::real_set(name.substr(0, name.find('/'))); }
};

constexpr auto real_documents = std::to_array<RealDocument>({
    {"wikipedia-dumps/enwiki", "enwiki", "206 pages of English Wikipedia, 6 MB", {6.1e6, 0.02}},
    {"wikipedia-dumps/ltgwiki", "smallwiki", "2,004 pages of Latgalian Wikipedia, 3.7 MB", {3.7e6, 0.35}},
    {"wikipedia-dumps/elwikivoyage", "sample-pages", "2,040 pages of Greek Wikivoyage, 10 MB", {10.3e6, 0.15}},
    {"cldr", "", "Unicode's locale data as one document, dense in attributes, 111 MB", {111e6, 0.9}},
    {"xml-shapes/osm", "osm/", "an extract of OpenStreetMap, nearly all attributes, 3.4 MB", {3.4e6, 1.7}},
    {"xml-shapes/dblp", "dblp/dblp_demo", "330 records of DBLP, dense in tags, 0.13 MB", {1.3e5, 0.8}},
    {"xml-shapes/svg", "svg/", "a drawing with long values, 0.1 MB", {1e5, 0.45}},
    {"xml-shapes/xbrl", "xbrl/", "a company's filing with long names, 4 MB", {4e6, 0.1}},
});

const RealDocument* find_real(std::string_view name) {
  const auto* const found =
      std::find_if(real_documents.begin(), real_documents.end(), [&](const auto& each) { return each.name == name; });
  return found == real_documents.end() ? nullptr : found;
}

std::string read_all(const Feed& feed) {
  std::string text;
  feed([&](std::string_view block) { text += block; });
  return text;
}

/// Returns one document that holds the roots of all the files.
std::string under_one_root(const std::map<std::string, std::string>& files) {
  std::string text = "<files>\n";
  for (const auto& [name, file] : files) text.append(file, read_prolog(source_of(file)).root);
  return text + "</files>\n";
}

std::string read_real(const RealDocument& document) {
  return datasets::Cache().fetch("xml " + document.set().checksum + document.file_start, [&] {
    const auto files =
        document.set().read([&](const std::string& name) { return name.starts_with(document.file_start); });
    if (files.size() > 1) return under_one_root(files);
    datasets::SingleText text(datasets::stream_of(files.begin()->second, files.begin()->first));
    return read_all(feed_of(text));
  });
}

std::string read_user_input(const Case& c, const std::string& path) {
  datasets::SingleText input(path, datasets::InputFlags(datasets::InputFlags::Kind::text, c).encoding());
  try {
    const std::size_t head = c.count(head_axis_name);
    std::string text = head > 0 ? head_of(feed_of(input), head) : read_all(feed_of(input));
    tell(input.notes);
    if (read_prolog(source_of(text)).needs_expanding()) {
      tell({path + ": its DTD changes the tree, so every variant parses the expanded text"});
      // The DOCTYPE lets references to external entities stand.
      text = "<!DOCTYPE any SYSTEM \"unread\">" + expand(source_of(text).as_feed());
    }
    Parser().stream(source_of(text), {});
    return text;
  } catch (const SyntaxError& fault) {
    throw error_in(input, fault);
  }
}

std::vector<std::string_view> repeated(std::string_view text, std::size_t repeats) {
  if (repeats == 1) return {text};
  Document document(read_prolog(source_of(text)).root, {.checks = false});
  Tree tree;
  document.open({text}, tree);
  const std::size_t first = document.outline.cursor.at;
  if (document.outline.starts.empty()) throw InputError("the root holds nothing to repeat");
  make_scanner({})->scan({text}, document.rules, document.outline, tree);
  const std::size_t end = document.outline.emptied_at.value();
  std::vector parts(repeats + 2, text.substr(first, end - first));
  parts.front() = text.substr(0, first);
  parts.back() = text.substr(end);
  return parts;
}

template <class Parts>
HostBuffer joined(const Parts& parts) {
  std::vector<std::size_t> starts{0};
  for (const auto& part : parts) starts.push_back(starts.back() + part.size());
  HostBuffer text(starts.back());
  parallel_for(parts.size(), 1, [&](std::size_t i, std::size_t) {
    std::memcpy(text.data() + starts[i], parts[i].data(), parts[i].size());
  });
  return text;
}

}  // namespace

std::vector<Dataset> data_sets() {
  std::vector<Dataset> sets{
      {.name = "mediawiki", .help = "a generated export of a wiki", .generated = true},
      {.name = "attributes", .help = "a generated log, nearly all attributes", .generated = true},
      {.name = "sections", .help = "a generated feed, nearly all HTML in CDATA", .generated = true}};
  for (const RealDocument& document : real_documents)
    sets.push_back({std::string(document.name), document.help, document.set().obstacle()});
  return sets;
}

HostBuffer load_document(const Case& c, const Context& context) {
  const RealDocument* real = find_real(c.dataset.base);
  if (real != nullptr) return joined(repeated(read_real(*real), c.dataset.repeats));
  if (c.dataset.is_user_input())
    return joined(
        repeated(datasets::load_for_case([&] { return read_user_input(c, context.user_input); }), c.dataset.repeats));
  const auto shape = parse_enum<datasets::XmlShape>("data set", c.dataset.base, datasets::xml_shape_names);
  return joined(datasets::generate_xml(shape, c.count("size"), c.count("page"), CounterRandom(context.seed)));
}

Forecast forecast(const Case& c, const Context& context) {
  const RealDocument* real = find_real(c.dataset.base);
  Forecast once =
      real != nullptr ? real->forecast
      : c.dataset.is_user_input()
          ? Forecast{size_on_disk(context.user_input, c.number(head_axis_name)), 1}
          : Forecast{c.number("size"), c.dataset.base == "attributes" ? 1.7 : 600 / (600 + c.number("page"))};
  once.text_bytes *= static_cast<double>(c.dataset.repeats);
  return once;
}

}  // namespace breakeven::xml
