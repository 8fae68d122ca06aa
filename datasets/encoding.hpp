#pragma once

#include <memory>
#include <string>
#include <string_view>

/// What the readers of whole files and of streams share.
namespace breakeven::datasets {

/// From an encoding that iconv knows to UTF-8.
class Converter {
 public:
  explicit Converter(const std::string& encoding);

  /// Appends to `text`, and leaves in `bytes` what it did not take. False if that is no mere unfinished character.
  bool convert(std::string_view& bytes, std::string& text);

 private:
  std::unique_ptr<void, int (*)(void*)> handle_;
  /// Windows writes the euro sign in GBK as a byte that GB18030 lacks.
  bool reads_euro_;
};

std::string not_in_encoding(const std::string& encoding);
inline constexpr const char* zero_byte_fault =
    "a zero byte: this is binary data, or UTF-16 or UTF-32 that needs --encoding";
inline constexpr const char* damaged_utf8_fault =
    "this is not UTF-8, though other parts of the file are; mend it, or name its encoding with --encoding";

/// By a byte order mark, or by the zero byte that UTF-16 puts beside each Latin letter. Empty for a byte encoding.
std::string wide_encoding(std::string_view bytes);

struct Utf8Survey {
  std::size_t first_invalid = std::string::npos;
  std::size_t invalid_bytes = 0;
  std::size_t valid_sequences = 0;
  /// In sequences of three or four, which other encodings seldom form by chance.
  std::size_t long_sequence_bytes = 0;
};

Utf8Survey survey_utf8(std::string_view bytes);

/// The survey's `first_invalid` alone, and several times as fast.
std::size_t first_invalid_utf8(std::string_view bytes);

}  // namespace breakeven::datasets
