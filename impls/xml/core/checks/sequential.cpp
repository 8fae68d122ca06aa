#include "impls/xml/core/checks/sequential.hpp"

#include <fmt/format.h>

#include <set>

#include "impls/xml/core/causes.hpp"

namespace breakeven::xml {
namespace {

/// Throws if reading `what` stopped at `at` only because the document ends there.
void refuse_truncation(const Piece& piece, std::size_t at, const char* what) {
  if (piece.is_last && at >= piece.text.size())
    throw Fault(piece.end(), fmt::format("the document ends inside {}", what));
}

/// Throws if the document ends at `at`, or in the middle of the character there.
void refuse_truncated_name(const Piece& piece, std::size_t at, const char* what) {
  const Character next = read_character(reader_of(piece), at);
  refuse_truncation(piece, next.code == Character::invalid ? at + next.size : at, what);
}

/// Checks a character or a reference in text or in a value. Returns where the next starts.
std::size_t check_character_or_reference(const Piece& piece, std::size_t at, bool keeps_unknown_entities) {
  return piece.text[at] == '&' ? check_reference(piece, at, keeps_unknown_entities).end : check_character(piece, at);
}

/// A Reader whose two searches check what they pass, so that a tag's faults come in the order of its text.
struct CheckingReader {
  using Index = ByteReader::Index;

  const Piece& piece;
  Index start;
  bool keeps_unknown_entities;
  std::set<std::string_view>& attribute_names;

  std::uint8_t byte(Index at) const { return reader_of(piece).byte(at); }

  Index name_end(Index at) const {
    const bool is_attribute = at > start + 2;
    // If the space before an attribute is missing, that is the first fault. A piece may end there, so the name is not
    // checked.
    if (is_attribute && !is_space(byte(at - 1))) return reader_of(piece).name_end(at);
    const Index end = check_name(piece, at);
    const bool is_whole = end > at && !(piece.is_last && end == piece.text.size());
    const std::string_view name = piece.text.substr(at, end - at);
    if (is_attribute && is_whole && !attribute_names.insert(name).second)
      throw Fault(piece.offset + at, "duplicate attribute " + abbreviated(name));
    return end;
  }

  Index value_end(Index at, std::uint8_t quote) const {
    while (byte(at) != quote && byte(at) != '<') at = check_character_or_reference(piece, at, keeps_unknown_entities);
    return at;
  }
};

}  // namespace

std::size_t check_character(const Piece& piece, std::size_t at) {
  const auto [code, size] = read_character(reader_of(piece), at);
  if (is_character(code)) return at + size;
  if (code == Character::invalid) {
    refuse_truncation(piece, at + size, "a character");
    throw Fault(piece.offset + at, causes::not_utf8);
  }
  if (code < ' ') throw Fault(piece.offset + at, causes::control_character);
  throw Fault(piece.offset + at, fmt::format("XML does not allow the character U+{:04X}", code));
}

std::size_t check_name(const Piece& piece, std::size_t at) {
  const ByteReader reader = reader_of(piece);
  const std::size_t end = strict_name_end(reader, at);
  if (ends_name(reader.byte(end))) return end;
  const std::string_view character = piece.text.substr(end, check_character(piece, end) - end);
  throw Fault(piece.offset + end, fmt::format("a name cannot {} '{}' (U+{:04X})", end == at ? "start with" : "hold",
                                              character, read_character(reader, end).code));
}

std::string_view entity_name(const Piece& piece, std::size_t start, const Reference& reference) {
  return piece.text.substr(start + 1, reference.end - start - 2);
}

Reference check_reference(const Piece& piece, std::size_t start, bool keeps_unknown_entities) {
  const Reference reference = read_reference(reader_of(piece), start);
  const std::uint64_t offset = piece.offset + start;
  switch (reference.kind) {
    case Reference::Kind::character: break;
    case Reference::Kind::entity:
      if (keeps_unknown_entities) break;
      throw Fault(offset, causes::undeclared_entity(entity_name(piece, start, reference)));
    case Reference::Kind::no_character:
      throw Fault(offset,
                  fmt::format("&{}; is no character of XML", abbreviated(entity_name(piece, start, reference))));
    case Reference::Kind::malformed:
      refuse_truncated_name(piece, reference.end, "a reference");
      throw Fault(offset, "'&' must start a reference; write &amp;");
    case Reference::Kind::too_long:
      throw Fault(offset, fmt::format("this reference is longer than {} KiB", longest_reference >> 10));
  }
  return reference;
}

void check_target(const Piece& piece, std::size_t start) {
  const ByteReader reader = reader_of(piece);
  if (has_legal_target(reader, start)) return;
  const std::size_t name = start + 2;
  const std::size_t end = strict_name_end(reader, name);
  const bool may_close = end > name && reader.byte(end) == '?';
  refuse_truncated_name(piece, may_close ? end + 1 : end, "a processing instruction");
  check_name(piece, name);
  if (end == name) throw Fault(piece.offset + name, "a name must follow '<?'");
  if (is_reserved_target(reader, name, end))
    throw Fault(piece.offset + start, "an XML declaration must be the very start of the document, and in lower case");
  throw Fault(piece.offset + end, "white space or '?>' must follow a processing instruction's name");
}

void check_text(const Piece& piece, bool keeps_unknown_entities, Cursor& cursor) {
  const ByteReader reader = reader_of(piece);
  while (cursor.at < piece.end()) {
    const std::size_t at = cursor.at - piece.offset;
    if (cursor.inside == Inside::content) {
      if (piece.text[at] == '<') return;
      if (matches_at(reader, at, "]]>"))
        throw Fault(cursor.at, "']]>' may only end a CDATA section; in text, write ]]&gt;");
      cursor.at = piece.offset + check_character_or_reference(piece, at, keeps_unknown_entities);
      continue;
    }
    if (matches_at(reader, at, closer_of(cursor.inside).data())) return;
    if (cursor.inside == Inside::comment && matches_at(reader, at, "--")) {
      refuse_truncation(piece, at + 2, "a comment");
      throw Fault(cursor.at, "a comment cannot hold '--'");
    }
    cursor.at = piece.offset + check_character(piece, at);
  }
}

Tag<std::uint64_t> check_tag(const Piece& piece, std::size_t start, bool keeps_unknown_entities,
                             const TakeAttribute& take) {
  std::set<std::string_view> names;
  const auto tag = read_tag(CheckingReader{piece, start, keeps_unknown_entities, names}, start, take);
  // The byte at the flaw may be one that XML allows nowhere, such as a zero. Saying so helps the user more.
  if (is_flaw(tag.kind)) check_character(piece, tag.end);
  return tag;
}

}  // namespace breakeven::xml
