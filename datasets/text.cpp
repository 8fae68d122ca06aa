#include "datasets/text.hpp"

#include <fmt/core.h>
#include <iconv.h>
#include <utf8proc.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <memory>

#include "harness/runtime/error.hpp"

namespace breakeven::datasets {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view utf8_mark = "\xef\xbb\xbf";

struct Origin {
  const std::string& name;
  std::size_t first_line;
};

[[noreturn]] void fail_after(std::string_view good_text, Origin origin, const std::string& cause) {
  const std::size_t line = origin.first_line + std::count(good_text.begin(), good_text.end(), '\n');
  throw InputError(fmt::format("{}:{}: {}", origin.name, line, cause));
}

std::string convert(std::string bytes, Origin origin, const std::string& encoding) {
  iconv_t handle = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(handle) == -1) throw InputError("unknown encoding '" + encoding + "'");
  const std::unique_ptr<void, decltype(&iconv_close)> owner(handle, iconv_close);

  std::string text;
  char* input = bytes.data();
  for (std::size_t input_left = bytes.size(); input_left > 0;) {
    std::array<char, 65536> block{};
    char* output = block.data();
    std::size_t room = block.size();
    const bool stuck =
        iconv(handle, &input, &input_left, &output, &room) == static_cast<std::size_t>(-1) && errno != E2BIG;
    text.append(block.data(), output);
    if (stuck)
      fail_after(text, origin, fmt::format("this is not {}; name the file's encoding with --encoding", encoding));
  }
  return text;
}

/// By a byte order mark, or by the zero byte that UTF-16 puts beside each Latin letter. Empty for a byte encoding.
std::string wide_encoding(std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe\0\0"sv)) return "UTF-32LE";
  if (bytes.starts_with("\0\0\xfe\xff"sv)) return "UTF-32BE";
  if (bytes.starts_with("\xff\xfe")) return "UTF-16LE";
  if (bytes.starts_with("\xfe\xff")) return "UTF-16BE";
  bytes = bytes.substr(0, 4096);
  std::array<std::size_t, 2> zeros{};
  for (std::size_t i = 0; i < bytes.size(); ++i) zeros.at(i % 2) += static_cast<std::size_t>(bytes[i] == '\0');
  if (4 * zeros[1] > bytes.size() && 8 * zeros[0] < zeros[1]) return "UTF-16LE";
  return 4 * zeros[0] > bytes.size() && 8 * zeros[1] < zeros[0] ? "UTF-16BE" : "";
}

struct Utf8Survey {
  std::size_t first_invalid = std::string::npos;
  std::size_t invalid_bytes = 0;
  std::size_t valid_sequences = 0;
};

Utf8Survey survey_utf8(std::string_view bytes) {
  Utf8Survey survey;
  const auto* data = reinterpret_cast<const utf8proc_uint8_t*>(bytes.data());
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (std::uint64_t eight = 0; i + 8 <= bytes.size()) {
      std::memcpy(&eight, data + i, 8);
      if ((eight & 0x8080808080808080) == 0) i += 7;
    }
    if (data[i] < 0x80) continue;
    utf8proc_int32_t character = 0;
    const auto length = utf8proc_iterate(data + i, static_cast<utf8proc_ssize_t>(bytes.size() - i), &character);
    if (length > 0) {
      ++survey.valid_sequences;
      i += static_cast<std::size_t>(length) - 1;
    } else {
      ++survey.invalid_bytes;
      survey.first_invalid = std::min(survey.first_invalid, i);
    }
  }
  return survey;
}

void refuse_binary(std::string_view text, Origin origin) {
  if (const std::size_t zero = text.find('\0'); zero != std::string::npos) {
    fail_after(text.substr(0, zero), origin,
               "a zero byte: this is binary data, or UTF-16 or UTF-32 that needs --encoding");
  }
}

std::string detect_and_convert(std::string bytes, Origin origin, Names& notes) {
  if (const std::string wide = wide_encoding(bytes); !wide.empty()) return convert(std::move(bytes), origin, wide);
  refuse_binary(bytes, origin);
  const Utf8Survey survey = survey_utf8(bytes);
  if (survey.invalid_bytes == 0) return bytes;
  // Windows-1252 hardly ever forms a UTF-8 sequence by chance, so such a file is damaged or in a third encoding.
  if (survey.valid_sequences > 0) {
    fail_after(std::string_view(bytes).substr(0, survey.first_invalid), origin,
               "this is not UTF-8, though other parts of the file are; mend it, or name its encoding with --encoding");
  }
  notes.push_back(origin.name + ": not UTF-8, so read as Windows-1252; --encoding overrides");
  return convert(std::move(bytes), origin, "WINDOWS-1252");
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
  std::string text = encoding.empty() ? detect_and_convert(std::move(bytes), origin, notes)
                                      : convert(std::move(bytes), origin, encoding);
  refuse_binary(text, origin);
  while (text.starts_with(utf8_mark)) text.erase(0, utf8_mark.size());
  normalise_line_ends(text);
  return text;
}

}  // namespace breakeven::datasets
