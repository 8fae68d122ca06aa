#include "impls/xml/decode.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <charconv>

#include "impls/xml/errors.hpp"

namespace breakeven::xml {
namespace {

/// The Char of the XML specification.
bool is_character(std::uint32_t code) {
  if (code < 0x20) return is_space(code);
  return code < 0xd800 || (code >= 0xe000 && code < 0xfffe) || (code >= 0x10000 && code <= 0x10ffff);
}

bool append_character(std::string_view number, std::string& decoded) {
  const bool is_hexadecimal = number.starts_with('x');
  number.remove_prefix(is_hexadecimal ? 1 : 0);
  std::uint32_t code = 0;
  const char* end = number.data() + number.size();
  if (std::from_chars(number.data(), end, code, is_hexadecimal ? 16 : 10).ptr != end || !is_character(code))
    return false;
  std::array<utf8proc_uint8_t, 4> bytes{};
  decoded.append(bytes.begin(),
                 bytes.begin() + utf8proc_encode_char(static_cast<utf8proc_int32_t>(code), bytes.data()));
  return true;
}

}  // namespace

char predefined_entity(std::string_view name) {
  return name == "lt"     ? '<'
         : name == "gt"   ? '>'
         : name == "amp"  ? '&'
         : name == "quot" ? '"'
         : name == "apos" ? '\''
                          : '\0';
}

void Decoder::append(std::string_view raw, std::uint64_t offset, Span span, std::string& decoded) {
  for (std::size_t at = 0; at < raw.size(); ++at) {
    const std::size_t plain = at;
    at = find_special(raw, at, '&', '&');
    decoded += raw.substr(plain, at - plain);
    if (at == raw.size()) return;
    if (raw[at] != '&') {
      if (!is_space(raw[at])) throw Fault(offset + at, "XML does not allow this control character");
      if (raw.substr(at, 2) != "\r\n") decoded += span == Span::value ? ' ' : raw[at] == '\t' ? '\t' : '\n';
      continue;
    }
    if (span == Span::cdata) {
      decoded += '&';
      continue;
    }

    const auto* const end = std::find_if(raw.begin() + at + 1, raw.end(), ends_reference);
    const std::string_view name(raw.begin() + at + 1, end);
    if (end == raw.end() || *end != ';' || name.empty())
      throw Fault(offset + at, "'&' must start a reference; write &amp;");
    if (name.starts_with('#')) {
      if (!append_character(name.substr(1), decoded))
        throw Fault(offset + at, "&" + shown(name) + "; is no character of XML");
    } else if (const char character = predefined_entity(name); character != '\0') {
      decoded += character;
    } else {
      if (!keeps_unknown_entities) throw Fault(offset + at, "the entity &" + shown(name) + "; is not declared");
      if (kept.empty()) kept = name;
      decoded += raw.substr(at, name.size() + 2);
    }
    at += name.size() + 1;
  }
}

}  // namespace breakeven::xml
