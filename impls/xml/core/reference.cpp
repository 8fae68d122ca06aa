#include "impls/xml/core/reference.hpp"

#include <fmt/format.h>

#include "impls/xml/core/causes.hpp"
#include "impls/xml/core/checks/sequential.hpp"

namespace breakeven::xml {
namespace {

constexpr const char* after_root = "only comments and processing instructions may follow the root element";

/// The name of a stand-in for the element in which an entity is used. No end tag has it.
constexpr const char* around_entity = "";

std::string cause_of(const Piece& piece, const Tag<std::uint64_t>& tag) {
  if (tag.end == piece.text.size() && piece.is_last) return "the document ends inside a tag";
  switch (tag.kind) {
    case Kind::no_name:
      return piece.text[tag.end - 1] == '/' ? "a name must follow '</'" : "a name must follow '<'; in text, write &lt;";
    case Kind::no_space: return "white space must come before an attribute";
    case Kind::no_equals: return "'=' must follow an attribute's name";
    case Kind::no_quote: return "an attribute's value must be in quotes";
    case Kind::open_value: return "an attribute's value holds '<', or lacks its closing quote";
    case Kind::huge: return "this tag is longer than 4 GiB";
    default: return "'>' must end the tag here; if this is text, write its '<' as &lt;";
  }
}

bool is_past_root(const Outline& document) { return document.starts.empty() && document.elements > 0; }

void close(const UnresolvedTag& end, Outline& document) {
  if (document.starts.empty() || document.starts.back().name == around_entity)
    throw Fault(end.offset, fmt::format("</{}> has no start tag", abbreviated(end.name)));
  if (const std::string& open = document.starts.back().name; open != end.name)
    throw Fault(end.offset,
                fmt::format("mismatched tag: </{}> where <{}> is open", abbreviated(end.name), abbreviated(open)));
  document.starts.pop_back();
}

}  // namespace

void read_markup(const Piece& piece, Rules rules, Outline& document, Tree* tree) {
  const std::uint64_t offset = document.cursor.at;
  const std::size_t at = offset - piece.offset;
  const ByteReader reader = reader_of(piece);
  if (may_open_section(reader.byte(at + 1))) {
    const Inside inside = opened_at(reader, at);
    if (inside == Inside::content) {
      const std::string_view rest = piece.text.substr(at);
      if (piece.is_last && (std::string_view("<![CDATA[").starts_with(rest) || rest == "<!-"))
        throw Fault(piece.end(), "the document ends inside a tag");
      throw Fault(offset, "'<!' must open a comment or a CDATA section here");
    }
    if (inside == Inside::cdata && is_past_root(document)) throw Fault(offset, after_root);
    if (inside == Inside::instruction && rules.checks) check_target(piece, at);
    document.cursor = {offset + opener_size(inside), inside};
    return;
  }

  std::uint32_t attributes = 0;
  const auto take = [&](const AttributeBounds<std::uint64_t>& bounds) {
    if (tree != nullptr) *extend(tree->attributes, 1) = attribute_at(piece.offset, bounds);
    ++attributes;
  };
  const auto tag = rules.checks ? check_tag(piece, at, rules.keeps_unknown_entities, take) : read_tag(reader, at, take);
  if (is_flaw(tag.kind)) throw Fault(piece.offset + tag.end, cause_of(piece, tag));
  document.cursor.at = piece.offset + tag.end;
  if (tag.kind == Kind::end) return close({offset, std::string(piece.slice(offset + 2, tag.name_size))}, document);
  if (is_past_root(document)) throw Fault(offset, "a second root element");

  const Element element{offset, document.parent_after(0), document.attributes, tag.name_size, attributes};
  if (tree != nullptr) *extend(tree->elements, 1) = element;
  document.peak = std::max(document.peak, document.depth() + 1);
  if (tag.kind == Kind::start)
    document.starts.push_back({offset, std::string(piece.name_of(element)), document.elements});
  document.elements += 1;
  document.attributes += attributes;
}

void read_sequentially(const Piece& piece, Rules rules, Outline& document, Tree* tree) {
  for (Cursor& cursor = document.cursor; cursor.at < piece.end();) {
    const bool in_content = cursor.inside == Inside::content;
    if (rules.checks && !(in_content && is_past_root(document)))
      check_text(piece, rules.keeps_unknown_entities, cursor);
    const std::string_view rest = piece.text.substr(cursor.at - piece.offset);
    const std::size_t found = !in_content              ? rest.find(closer_of(cursor.inside))
                              : is_past_root(document) ? rest.find_first_not_of(" \t\r\n")
                                                       : rest.find('<');
    cursor.at += std::min(found, rest.size());
    if (found == std::string_view::npos) return;
    if (!in_content) {
      cursor = {cursor.at + closer_of(cursor.inside).size()};
    } else if (rest[found] == '<') {
      read_markup(piece, rules, document, tree);
    } else {
      throw Fault(cursor.at, after_root);
    }
  }
}

void check_complete(const Outline& document) {
  constexpr std::array sections{"", "a comment", "a CDATA section", "a processing instruction"};
  const auto [at, inside] = document.cursor;
  if (inside != Inside::content)
    throw Fault(at, fmt::format("the document ends inside {}", sections.at(static_cast<std::size_t>(inside))));
  if (!document.starts.empty())
    throw Fault(at, fmt::format("the document ends before <{}> is closed", abbreviated(document.starts.back().name)));
}

void check_entity_content(const Piece& replacement) {
  Outline outline{.starts = {{0, around_entity}}};
  read_sequentially(replacement, {.checks = true, .keeps_unknown_entities = true}, outline, nullptr);
  outline.starts.erase(outline.starts.begin());
  check_complete(outline);
}

std::unique_ptr<Scanner> make_reference_scanner() {
  struct ReferenceScanner final : Scanner {
    bool scan(const Piece& piece, Rules rules, Outline& outline, Tree& tree) override {
      read_sequentially(piece, rules, outline, &tree);
      return true;
    }
  };
  return std::make_unique<ReferenceScanner>();
}

}  // namespace breakeven::xml
