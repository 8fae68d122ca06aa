#include "impls/xml/query/content.hpp"

#include "datasets/io/unicode.hpp"
#include "impls/xml/core/causes.hpp"
#include "impls/xml/core/json_text.hpp"
#include "impls/xml/core/syntax/special_bytes.hpp"

namespace breakeven::xml {

void append_escaped(std::string_view text, std::string& json) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t plain = at;
    at = find_special<'"', '\\'>(text, at);
    json += text.substr(plain, at - plain);
    if (at == text.size()) return;
    // Decoding lets no other control character through.
    json += '\\';
    json += text[at] == '\n' ? 'n' : text[at] == '\t' ? 't' : text[at] == '\r' ? 'r' : text[at];
  }
}

void require_utf8(std::string_view raw, std::uint64_t offset) {
  if (const std::size_t at = datasets::first_invalid_utf8(raw); at != std::string::npos)
    throw Fault(offset + at, causes::not_utf8);
}

std::string_view TextDecoder::checked_slice(const Part& part, std::uint64_t offset, std::size_t size) {
  const std::string_view raw = part.piece.slice(offset, size);
  require_utf8(raw, offset);
  decoder_.keeps_unknown_entities = part.keeps_unknown_entities;
  return raw;
}

void TextDecoder::append(const Part& part, std::uint64_t offset, std::size_t size, Span span, std::string& text) {
  decoder_.append(checked_slice(part, offset, size), offset, span, text);
}

std::string_view TextDecoder::decode(const Part& part, std::uint64_t offset, std::size_t size, Span span) {
  decoded_.clear();
  append(part, offset, size, span, decoded_);
  return decoded_;
}

/// Running text takes a quicker way. The Decoder gets what that stops at, a token at a time.
void TextDecoder::append_json(const Part& part, std::uint64_t offset, std::size_t size, Span span, std::string& json) {
  const std::string_view raw = checked_slice(part, offset, size);
  for (std::size_t at = 0; at < raw.size();) {
    if (span == Span::text) at += append_plain_json(raw.substr(at), json);
    const std::size_t special = find_special<'&', '"', '\\'>(raw, at);
    json.append(&raw[at], special - at);
    const std::string_view rest = raw.substr(at = special);
    if (rest.empty()) return;
    if (rest[0] == '\n' && span != Span::value) {
      json += "\\n";
      ++at;
      continue;
    }
    std::size_t token_size = rest.starts_with("\r\n") ? 2 : 1;
    if (rest[0] == '&' && span != Span::cdata)
      token_size = std::find_if(rest.begin() + 1, rest.end(), ends_reference) - rest.begin() + 1;
    decoded_.clear();
    decoder_.append(rest.substr(0, token_size), offset + at, span, decoded_);
    append_escaped(decoded_, json);
    at += token_size;
  }
}

bool TextDecoder::has_attribute(const Part& part, const Element& element, const Predicate& predicate) {
  return std::ranges::any_of(part.tree.attributes_of(element), [&](const Attribute& attribute) {
    return matches_name(predicate.name, part.piece.slice(attribute.name, attribute.name_size)) &&
           (!predicate.value || decode(part, attribute.value, attribute.value_size, Span::value) == *predicate.value);
  });
}

}  // namespace breakeven::xml
