#include "datasets/text.hpp"

#include <fmt/format.h>

#include "datasets/encoding.hpp"
#include "harness/runtime/error.hpp"

namespace breakeven::datasets {
namespace {

constexpr std::string_view utf8_mark = "\xef\xbb\xbf";

struct Origin {
  const std::string& name;
  std::size_t first_line;
};

[[noreturn]] void fail_after(std::string_view good_text, Origin origin, const std::string& cause) {
  const std::size_t line = origin.first_line + std::count(good_text.begin(), good_text.end(), '\n');
  throw InputError(fmt::format("{}:{}: {}", origin.name, line, cause));
}

std::string convert(std::string_view bytes, Origin origin, const std::string& encoding) {
  std::string text;
  Converter(encoding).convert(bytes, text);
  if (!bytes.empty()) fail_after(text, origin, not_in_encoding(encoding));
  return text;
}

void refuse_binary(std::string_view text, Origin origin) {
  if (const std::size_t zero = text.find('\0'); zero != std::string::npos)
    fail_after(text.substr(0, zero), origin, zero_byte_fault);
}

std::string detect_and_convert(std::string bytes, Origin origin, Names& notes) {
  if (const std::string wide = wide_encoding(bytes); !wide.empty()) return convert(bytes, origin, wide);
  refuse_binary(bytes, origin);
  const Utf8Survey survey = survey_utf8(bytes);
  if (survey.invalid_bytes == 0) return bytes;
  // Windows-1252 hardly ever forms a UTF-8 sequence by chance, so such a file is damaged or in a third encoding.
  if (survey.valid_sequences > 0) {
    fail_after(std::string_view(bytes).substr(0, survey.first_invalid), origin, damaged_utf8_fault);
  }
  notes.push_back(origin.name + ": not UTF-8, so read as Windows-1252; --encoding overrides");
  return convert(bytes, origin, "WINDOWS-1252");
}

/// CR ends a line before an LF, and by itself in a file that has no LF. Elsewhere it is data.
void normalise_line_ends(std::string& text) {
  if (text.find('\r') == std::string::npos) return;
  if (text.find('\n') == std::string::npos) std::replace(text.begin(), text.end(), '\r', '\n');
  std::size_t size = 0;
  const auto drop_returns = [&] {
    while (size > 0 && text[size - 1] == '\r') --size;
  };
  for (const char byte : text) {
    if (byte == '\n') drop_returns();
    text[size++] = byte;
  }
  drop_returns();
  text.resize(size);
}

}  // namespace

std::string decode_text(std::string bytes, const std::string& name, const std::string& encoding, Names& notes,
                        std::size_t first_line) {
  const Origin origin{name, first_line};
  std::string text =
      encoding.empty() ? detect_and_convert(std::move(bytes), origin, notes) : convert(bytes, origin, encoding);
  refuse_binary(text, origin);
  while (text.starts_with(utf8_mark)) text.erase(0, utf8_mark.size());
  normalise_line_ends(text);
  return text;
}

}  // namespace breakeven::datasets
