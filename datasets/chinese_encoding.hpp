#pragma once

#include <string>
#include <string_view>

namespace breakeven::datasets {

/// The encoding that Chinese text with this sample most likely has, or nothing if none fits. UTF-8 also stands for
/// damaged UTF-8. `is_start` and `is_end` say whether the sample reaches the ends of its file.
std::string guess_chinese_encoding(std::string_view sample, bool is_start, bool is_end);

/// The offset of the first line that is clearly UTF-8, in bytes that are taken for GB18030.
std::size_t find_utf8_line(std::string_view bytes);

inline bool is_plain_ascii(char byte) {
  return (byte >= ' ' && byte < 0x7f) || (byte >= '\t' && byte <= '\r') || byte == '\x1b';
}

}  // namespace breakeven::datasets
