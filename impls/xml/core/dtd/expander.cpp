#include "impls/xml/core/dtd/expander.hpp"

#include <algorithm>
#include <utility>

#include "impls/xml/core/checks/sequential.hpp"
#include "impls/xml/core/reference.hpp"

namespace breakeven::xml {
namespace {

constexpr std::size_t block_bytes = std::size_t{64} << 10;
constexpr std::string_view special_in_text = "<>&\r";

bool is_tokenized(const AttributeList& list, std::string_view name) {
  const auto declared = list.is_tokenized.find(name);
  return declared != list.is_tokenized.end() && declared->second;
}

}  // namespace

Expander::Expander(Prolog prolog, Place place, Take take)
    : dtd_(std::move(prolog.dtd)),
      take_(std::move(take)),
      input_(prolog.root, place, [this](const Part& part) { write_part(part); }) {}

void Expander::write_part(const Part& part) try {
  write_content(part.piece, inside_);
  flush();
} catch (const Fault&) {
  flush();
  throw;
}

void Expander::write_content(const Piece& piece, Inside& inside) {
  const std::string_view text = piece.text;
  for (std::size_t at = 0; at < text.size();) {
    if (output_.size() >= block_bytes) flush();
    if (inside != Inside::content) {
      const std::size_t end = std::min(text.find(closer_of(inside), at), text.size());
      if (inside == Inside::cdata) write_text(text.substr(at, end - at));
      if (end == text.size()) return;
      at = end + closer_of(std::exchange(inside, Inside::content)).size();
    } else if (text[at] == '<') {
      at = write_markup(piece, at, inside);
    } else if (text[at] == '&') {
      at = write_reference(piece, at);
    } else {
      const std::size_t first = at;
      while (at < text.size() && text[at] != '<' && text[at] != '&') ++at;
      if (depth_ > 0) write_text(text.substr(first, at - first));
    }
  }
}

std::size_t Expander::write_markup(const Piece& piece, std::size_t start, Inside& inside) {
  const ByteReader reader = reader_of(piece);
  inside = opened_at(reader, start);
  if (inside != Inside::content) return start + opener_size(inside);
  if (reader.byte(start + 1) != '/') return write_start_tag(piece, start);
  const auto tag = read_tag(reader, start, IgnoreAttribute{});
  output_.append("</").append(piece.text.substr(start + 2, tag.name_size)) += '>';
  --depth_;
  return tag.end;
}

std::size_t Expander::write_start_tag(const Piece& piece, std::size_t start) {
  static const AttributeList undeclared;
  const std::string_view name = name_at(piece, start + 1);
  const auto found = dtd_.attribute_lists.find(name);
  const AttributeList& list = found == dtd_.attribute_lists.end() ? undeclared : found->second;
  const auto write_attribute = [&](std::string_view attribute, std::string_view value) {
    output_.append(" ").append(attribute).append("=\"").append(value) += '"';
  };

  output_.append("<").append(name);
  std::vector<std::string_view> given;
  const auto tag = read_tag(reader_of(piece), start, [&](const auto& bounds) {
    const std::string_view attribute = piece.text.substr(bounds.name, bounds.name_end - bounds.name);
    const Piece raw{piece.text.substr(bounds.value, bounds.value_end - bounds.value), piece.offset + bounds.value};
    write_attribute(attribute, dtd_.normalized_value(raw, is_tokenized(list, attribute)));
    if (!list.defaults.empty()) given.push_back(attribute);
  });
  std::ranges::sort(given);
  for (const auto& [attribute, value] : list.defaults) {
    if (std::binary_search(given.begin(), given.end(), attribute)) continue;
    dtd_.grow(attribute.size() + value.size(), piece.offset + start);
    write_attribute(attribute, value);
  }
  output_ += '>';
  if (tag.kind == Kind::whole) {
    output_.append("</").append(name) += '>';
  } else {
    ++depth_;
  }
  return tag.end;
}

std::size_t Expander::write_reference(const Piece& piece, std::size_t start) {
  const Reference reference = read_reference(reader_of(piece), start);
  if (reference.kind == Reference::Kind::character) {
    append_character(reference.code, special_in_text, output_);
    return reference.end;
  }
  const std::string_view written = piece.text.substr(start, reference.end - start);
  Entity* entity = dtd_.find_entity(entity_name(piece, start, reference), piece.offset + start);
  if (entity == nullptr || entity->kind == Entity::Kind::external) {
    output_ += written;
    return reference.end;
  }
  dtd_.expand(*entity, written, piece.offset + start, [&](const Piece& replacement) {
    if (!std::exchange(entity->is_well_formed_content, true)) check_entity_content(replacement);
    Inside inside = Inside::content;
    write_content(replacement, inside);
  });
  return reference.end;
}

void Expander::write_text(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char byte = text[at];
    // An entity's line breaks were normalised when it was declared, so a CR in it came from a reference.
    if (byte == '\r' && !dtd_.is_in_entity()) {
      if (text.substr(at, 2) != "\r\n") output_ += '\n';
    } else if (std::ranges::find(special_in_text, byte) != special_in_text.end()) {
      append_character(byte, special_in_text, output_);
    } else {
      output_ += byte;
    }
  }
}

void Expander::flush() {
  take_(output_);
  output_.clear();
}

std::string expand(const Feed& feed) {
  std::string text;
  std::optional<Expander> expander;
  stream_feed(feed, [&](Prolog prolog, Place place) -> DocumentStream& {
    return expander.emplace(std::move(prolog), place, [&](std::string_view more) { text += more; }).input();
  });
  return text;
}

}  // namespace breakeven::xml
