#include "datasets/io/unicode.hpp"

#include <utf8proc.h>

#include <cstdlib>
#include <memory>

namespace breakeven::datasets {
namespace {

const utf8proc_uint8_t* unsigned_bytes(const char* bytes) { return reinterpret_cast<const utf8proc_uint8_t*>(bytes); }

/// Leaves alone what is not UTF-8, and what is too long for a name: sorting many accents takes quadratic time.
std::string normalised(std::string_view name, utf8proc_uint8_t* (*normalise)(const utf8proc_uint8_t*)) {
  constexpr std::size_t longest_name = 4096;
  std::string text(name);
  if (text.size() > longest_name) return text;
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> normal(normalise(unsigned_bytes(text.c_str())),
                                                                       std::free);
  return normal ? reinterpret_cast<const char*>(normal.get()) : text;
}

}  // namespace

std::size_t walk_to_invalid_utf8(std::string_view bytes) {
  for (std::size_t at = 0; at < bytes.size();) {
    utf8proc_int32_t character = 0;
    const auto length =
        utf8proc_iterate(unsigned_bytes(&bytes[at]), static_cast<utf8proc_ssize_t>(bytes.size() - at), &character);
    if (length < 0) return at;
    at += length;
  }
  return std::string::npos;
}

std::size_t first_invalid_utf8(std::string_view bytes) {
  constexpr std::size_t short_text = 256;
  if (bytes.size() < short_text && is_ascii(bytes)) return std::string::npos;
  if (survey(bytes).has_flaw) return walk_to_invalid_utf8(bytes);
  std::size_t last_start = bytes.size() - 1;
  while (is_continuation(bytes[last_start])) --last_start;
  return walk_to_invalid_utf8(bytes.substr(last_start)) == std::string::npos ? std::string::npos : last_start;
}

std::uint32_t take_character(std::string_view& text) {
  utf8proc_int32_t character = 0;
  text.remove_prefix(
      utf8proc_iterate(unsigned_bytes(text.data()), static_cast<utf8proc_ssize_t>(text.size()), &character));
  return character;
}

std::size_t next_character_start(std::string_view text, std::size_t at) {
  while (at < text.size() && is_continuation(text[at])) ++at;
  return at;
}

bool is_ascii(std::string_view bytes) {
  std::uint8_t all = 0;
  for (const char byte : bytes) all |= byte;
  return all < 0x80;
}

std::string composed(std::string_view name) {
  return is_ascii(name) ? std::string(name) : normalised(name, utf8proc_NFC);
}

std::string case_folded(std::string_view name) { return normalised(name, utf8proc_NFKC_Casefold); }

}  // namespace breakeven::datasets
