#include "impls/xml/source.hpp"

#include <algorithm>

namespace breakeven::xml {

void Source::read_blocks(std::uint64_t first, const std::function<bool(std::string_view, bool)>& take) const {
  constexpr std::size_t smallest = std::size_t{4} << 10;
  constexpr std::size_t largest = std::size_t{1} << 20;
  std::string block;
  for (std::uint64_t at = first;; at += block.size()) {
    block.resize(std::min(std::clamp(2 * block.size(), smallest, largest), size - at));
    read(at, block);
    const bool is_last = at + block.size() == size;
    if (!take(block, is_last) || is_last) return;
  }
}

std::string Source::read_range(std::uint64_t first, std::uint64_t end) const {
  std::string text(end - first, '\0');
  read(first, text);
  return text;
}

Feed Source::as_feed() const {
  return [*this](const Take& take) {
    read_blocks(0, [&](std::string_view block, bool) {
      take(block);
      return true;
    });
  };
}

SyntaxError Source::locate(const Fault& fault) const {
  Place place;
  Source{fault.offset, read}.as_feed()([&](std::string_view block) { place.advance(block); });
  return {place, fault.what()};
}

Source source_of(std::string_view text) {
  return {text.size(),
          [text](std::uint64_t offset, std::span<char> bytes) { text.copy(bytes.data(), bytes.size(), offset); }, text};
}

}  // namespace breakeven::xml
