#include "impls/xml/decode.hpp"

#include "impls/xml/core/causes.hpp"
#include "impls/xml/core/checks/sequential.hpp"
#include "impls/xml/core/dtd/dtd.hpp"
#include "impls/xml/core/syntax/special_bytes.hpp"

namespace breakeven::xml {

void Decoder::append(std::string_view raw, std::uint64_t offset, Span span, std::string& decoded) {
  for (std::size_t at = 0; at < raw.size(); ++at) {
    const std::size_t plain = at;
    at = find_special<'&'>(raw, at);
    decoded += raw.substr(plain, at - plain);
    if (at == raw.size()) return;
    if (raw[at] != '&') {
      if (!is_space(raw[at])) throw Fault(offset + at, causes::control_character);
      if (raw.substr(at, 2) != "\r\n") decoded += span == Span::value ? ' ' : raw[at] == '\t' ? '\t' : '\n';
      continue;
    }
    if (span == Span::cdata) {
      decoded += '&';
      continue;
    }

    const Piece piece{raw, offset, false};
    const Reference reference = check_reference(piece, at, keeps_unknown_entities);
    if (reference.kind == Reference::Kind::character) {
      append_character(reference.code, "", decoded);
    } else {
      if (kept.empty()) kept = entity_name(piece, at, reference);
      decoded += raw.substr(at, reference.end - at);
    }
    at = reference.end - 1;
  }
}

}  // namespace breakeven::xml
