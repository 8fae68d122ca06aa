#include "impls/xml/core/dtd/dtd.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include "impls/xml/core/causes.hpp"
#include "impls/xml/core/checks/sequential.hpp"

namespace breakeven::xml {
namespace {

constexpr std::string_view special_in_values = "<&\"\t\n\r";

void collapse_spaces(std::string& value) {
  value.erase(std::unique(value.begin(), value.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
              value.end());
  if (value.ends_with(' ')) value.pop_back();
  if (value.starts_with(' ')) value.erase(0, 1);
}

}  // namespace

void append_character(std::uint32_t code, std::string_view special, std::string& text) {
  if (code < 0x80 && special.find(static_cast<char>(code)) != std::string_view::npos) {
    text.append("&#").append(std::to_string(code)) += ';';
    return;
  }
  if (code < 0x80) return text.push_back(static_cast<char>(code));
  std::array<utf8proc_uint8_t, 4> bytes{};
  text.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(static_cast<utf8proc_int32_t>(code), bytes.data()));
}

Entity* Dtd::find_entity(std::string_view name, std::uint64_t offset) {
  const auto found = entities.find(name);
  if (found == entities.end()) {
    if (keeps_unknown_entities()) return nullptr;
    if (!is_being_read || is_standalone) throw Fault(offset, causes::undeclared_entity(name));
    if (!pending_fault) pending_fault.emplace(is_in_entity() ? position_ : offset, causes::undeclared_entity(name));
    return nullptr;
  }
  Entity& entity = found->second;
  if (is_standalone && entity.is_declared_in_entity && !is_in_parameter_entity_)
    throw Fault(offset,
                fmt::format("a standalone document must declare &{}; outside parameter entities", abbreviated(name)));
  if (entity.kind == Entity::Kind::unparsed)
    throw Fault(offset, fmt::format("&{}; is an unparsed entity, to which nothing may refer", abbreviated(name)));
  return &entity;
}

void Dtd::grow(std::size_t bytes, std::uint64_t offset) {
  if (!is_in_entity()) position_ = offset;
  growth_ += bytes;
  if (growth_ > std::max(growth_always_allowed, most_growth * position_))
    throw Fault(offset,
                fmt::format("defaults and entities expand to more than {} times the document's size", most_growth));
}

void Dtd::expand(Entity& entity, std::string_view reference, std::uint64_t offset,
                 const std::function<void(const Piece&)>& read) {
  if (entity.is_open) throw Fault(offset, fmt::format("the entity {} refers to itself", abbreviated(reference)));
  if (depth_ == deepest_entity)
    throw Fault(offset, fmt::format("entities are nested more than {} deep", deepest_entity));
  grow(entity.text.size(), offset);
  const bool is_outermost = depth_++ == 0;
  if (is_outermost) is_in_parameter_entity_ = reference.starts_with('%');
  entity.is_open = true;
  try {
    read({entity.text});
  } catch (const Fault& fault) {
    const std::string cause =
        fault.offset == entity.text.size() ? "an entity must finish all markup that it starts" : fault.what();
    throw Fault(offset, is_outermost ? fmt::format("in {}: {}", abbreviated(reference), cause) : cause);
  }
  entity.is_open = false;
  --depth_;
  if (is_outermost) is_in_parameter_entity_ = false;
}

std::string Dtd::normalized_value(const Piece& raw, bool is_tokenized) {
  std::string value;
  append_value(raw, value);
  if (is_tokenized) collapse_spaces(value);
  return value;
}

void Dtd::append_value(const Piece& raw, std::string& value) {
  for (std::size_t at = 0; at < raw.text.size();) {
    const char byte = raw.text[at];
    const std::uint64_t offset = raw.offset + at;
    if (byte == '<') throw Fault(offset, "an attribute's value cannot hold '<'");
    if (byte != '&') {
      // An entity's line breaks were normalised when it was declared, so a CR in it came from a reference.
      const bool is_half_a_line_break = !is_in_entity() && matches_at(reader_of(raw), at, "\r\n");
      if (byte == '"') {
        append_character(byte, special_in_values, value);
      } else if (!is_half_a_line_break) {
        value += is_space(byte) ? ' ' : byte;
      }
      ++at;
      continue;
    }

    const Reference reference = check_reference(raw, at, true);
    const std::string_view written = raw.text.substr(at, reference.end - at);
    if (reference.kind == Reference::Kind::character) {
      append_character(reference.code, special_in_values, value);
    } else if (Entity* entity = find_entity(entity_name(raw, at, reference), offset); entity == nullptr) {
      value += written;
    } else if (entity->kind == Entity::Kind::external) {
      throw Fault(offset,
                  fmt::format("an attribute's value cannot refer to the external entity {}", abbreviated(written)));
    } else {
      expand(*entity, written, offset, [&](const Piece& text) { append_value(text, value); });
    }
    at = reference.end;
  }
}

}  // namespace breakeven::xml
