#include "datasets/head.hpp"

#include <algorithm>

#include "datasets/archive.hpp"
#include "datasets/encoding.hpp"

namespace breakeven::datasets {

std::string_view TextHead::take(std::string_view text) {
  std::size_t size = std::min(left_, text.size());
  left_ -= size;
  while (size < text.size() && (text[size] & 0xc0) == 0x80) ++size;
  return text.substr(0, size);
}

FileHead read_first_lines(const std::filesystem::path& file, std::size_t lines) {
  std::string bytes;
  std::size_t seen = 0;
  std::size_t quotes = 0;
  try {
    stream_decompressed(file, [&](std::string_view block) {
      bytes += block;
      seen += std::ranges::count(block, '\n');
      quotes += std::ranges::count(block, '"');
      const std::size_t end = block.rfind('\n');
      if (seen < lines || end == std::string::npos || !wide_encoding(bytes).empty()) return;
      const std::string_view rest = block.substr(end + 1);
      if ((quotes - std::ranges::count(rest, '"')) % 2 != 0) return;
      bytes.resize(bytes.size() - rest.size());
      throw Enough();
    });
  } catch (const Enough&) {
    return {std::move(bytes), false};
  }
  return {std::move(bytes), true};
}

}  // namespace breakeven::datasets
