#include "datasets/io/head.hpp"

#include <algorithm>

#include "datasets/io/unicode.hpp"

namespace breakeven::datasets {

std::string_view TextHead::take(std::string_view text) {
  const std::size_t size = std::min(left_, text.size());
  left_ -= size;
  return text.substr(0, next_character_start(text, size));
}

}  // namespace breakeven::datasets
