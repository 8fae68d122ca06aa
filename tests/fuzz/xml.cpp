// The reference must judge a document as libxml2 does, and every CPU parser as the reference does.
#include <libxml/parser.h>

#include <map>

#include "impls/xml/core/dtd/expander.hpp"
#include "impls/xml/core/reference.hpp"
#include "tests/fuzz/fuzz.hpp"
#include "tests/impls/xml/outcome.hpp"

namespace breakeven::xml {
namespace {

using fuzz::require;

/// What libxml2 makes of a text.
struct Opinion {
  bool is_well_formed = false;
  /// The first fatal one.
  int error = XML_ERR_OK;
  std::uint64_t elements = 0;
  /// All names, values and text.
  std::string content;
};

std::string string_of(const xmlChar* text) { return text == nullptr ? "" : reinterpret_cast<const char*>(text); }

void describe(const xmlNode* node, Opinion& opinion) {
  for (; node != nullptr; node = node->next) {
    if (node->type == XML_TEXT_NODE || node->type == XML_CDATA_SECTION_NODE)
      opinion.content += string_of(node->content);
    if (node->type != XML_ELEMENT_NODE) continue;
    std::map<std::string, std::string> values;
    for (const xmlAttr* attribute = node->properties; attribute != nullptr; attribute = attribute->next)
      values[string_of(attribute->name)] =
          attribute->children == nullptr ? "" : string_of(attribute->children->content);
    ++opinion.elements;
    opinion.content += '\1' + string_of(node->name);
    for (const auto& [name, value] : values) opinion.content.append("\2" + name).append("\3" + value);
    opinion.content += '\4';
    describe(node->children, opinion);
    opinion.content += '\5';
  }
}

Opinion ask_libxml2(std::string_view text) {
  Opinion opinion;
  // Nothing outside the text is read, and nothing is printed.
  xmlSetExternalEntityLoader([](const char*, const char*, xmlParserCtxtPtr) -> xmlParserInputPtr { return nullptr; });
  xmlSetStructuredErrorFunc(&opinion.error, [](void* first, auto* error) {
    if (error->level == XML_ERR_FATAL && *static_cast<int*>(first) == XML_ERR_OK)
      *static_cast<int*>(first) = error->code;
  });
  constexpr int options = XML_PARSE_NOENT | XML_PARSE_DTDATTR | XML_PARSE_NONET | XML_PARSE_IGNORE_ENC;
  const std::unique_ptr<xmlDoc, void (*)(xmlDoc*)> document(
      xmlReadMemory(text.data(), static_cast<int>(text.size()), nullptr, "UTF-8", options), xmlFreeDoc);
  opinion.is_well_formed = document != nullptr;
  if (document) describe(xmlDocGetRootElement(document.get()), opinion);
  return opinion;
}

bool holds(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

/// Where libxml2 2.9 takes what the specification forbids.
bool is_known_lenience(std::string_view input, const std::string& refusal) {
  const bool ends_at_zero = holds(input, {std::string_view("\0", 1)}) && holds(refusal, {"may follow the root"});
  const std::size_t doctype = input.find("<!DOCTYPE");
  const bool lacks_space = doctype != std::string_view::npos && !is_space(reader_of(Piece{input}).byte(doctype + 9));
  const bool has_short_version = holds(input, {"'1.'", "\"1.\""}) && holds(refusal, {"the version must be"});
  return ends_at_zero || lacks_space || has_short_version;
}

/// Where it refuses what the specification allows.
bool is_known_strictness(std::string_view input, int error) {
  // An undeclared parameter entity is only invalid, and one that cannot be loaded is reported as undeclared.
  const bool is_unread_entity = error == XML_ERR_UNDECLARED_ENTITY && holds(input, {"SYSTEM", "PUBLIC", "%"});
  return is_unread_entity || error == XML_ERR_URI_FRAGMENT;
}

void compare_with_libxml2(std::string_view input, const std::string& outcome, Parser& reference) {
  const Opinion opinion = ask_libxml2(input);
  if (outcome.starts_with("error"))
    return require(!opinion.is_well_formed || is_known_lenience(input, outcome),
                   ("libxml2 sees the " + outcome).c_str());
  if (!opinion.is_well_formed)
    return require(is_known_strictness(input, opinion.error),
                   ("libxml2 has no error " + std::to_string(opinion.error)).c_str());

  // Libxml2 drops the references that we keep, and gives prefixes a meaning.
  const std::string expanded = expand(source_of(input).as_feed());
  if (read_prolog(source_of(input)).dtd.keeps_unknown_entities() || holds(input, {"SYSTEM", "PUBLIC"}) ||
      holds(expanded, {":", "xmlns"}))
    return;
  require(reference.parse(input).summary.elements == opinion.elements, "libxml2 finds as many elements");
  // It also takes a CR that a reference put into an entity for a line break.
  if (holds(expanded, {"&#13;"})) return;
  require(ask_libxml2(expanded).content == opinion.content, "expanding changes no name, value or text");
}

/// The first is the reference.
std::vector<Parser> make_parsers(bool checks) {
  std::vector<Parser> parsers;
  parsers.emplace_back(make_reference_scanner(), checks);
  for (Options options :
       {Options{}, Options{.method = Method::paper}, Options{.backend = Backend::omp, .threads = 1, .chunk_bytes = 13},
        Options{.backend = Backend::omp, .method = Method::paper, .threads = 2, .task_tags = 3}}) {
    options.checks = checks;
    options.piece_bytes = 16;
    parsers.emplace_back(options);
  }
  return parsers;
}

/// Returns the outcome that they share.
std::string expect_agreement(std::vector<Parser>& parsers, std::string_view input) {
  const auto outcome = [&](Parser& parser, const auto& what) {
    return outcome_of([&](std::string_view) -> const Tree& { return parser.parse(what); }, input);
  };
  std::string expected = outcome(parsers.front(), input);
  for (Parser& parser : std::span(parsers).subspan(1))
    require(outcome(parser, input) == expected, "each parser agrees with the reference");
  require(outcome(parsers[1], source_of(input)) == expected, "streaming agrees with the reference");
  return expected;
}

}  // namespace
}  // namespace breakeven::xml

void breakeven::fuzz::try_input(std::string_view input) {
  static auto unchecked = xml::make_parsers(false);
  static auto checked = xml::make_parsers(true);
  xml::expect_agreement(unchecked, input);
  xml::compare_with_libxml2(input, xml::expect_agreement(checked, input), checked.front());
}
