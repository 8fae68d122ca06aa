#include "impls/xml/tool/output.hpp"

#include "datasets/io/unicode.hpp"
#include "impls/xml/core/causes.hpp"
#include "impls/xml/core/syntax/special_bytes.hpp"

namespace breakeven::xml {

void append_escaped(std::string_view text, std::string& json) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t plain = at;
    at = find_special(text, at, '"', '\\');
    json += text.substr(plain, at - plain);
    if (at == text.size()) return;
    // Decoding lets no other control character through.
    json += '\\';
    json += text[at] == '\n' ? 'n' : text[at] == '\t' ? 't' : text[at] == '\r' ? 'r' : text[at];
  }
}

void require_utf8(std::string_view raw, std::uint64_t offset) {
  unsigned char all = 0;
  for (const char byte : raw) all |= byte;
  if (all < 0x80) return;
  if (const std::size_t at = datasets::first_invalid_utf8(raw); at != std::string::npos)
    throw Fault(offset + at, causes::not_utf8);
}

void decode(const Part& part, std::uint64_t offset, std::size_t size, Span span, Decoder& decoder,
            std::string& decoded) {
  const std::string_view raw = part.piece.slice(offset, size);
  require_utf8(raw, offset);
  decoded.clear();
  decoder.keeps_unknown_entities = part.keeps_unknown_entities;
  decoder.append(raw, offset, span, decoded);
}

}  // namespace breakeven::xml
