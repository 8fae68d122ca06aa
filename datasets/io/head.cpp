#include "datasets/io/head.hpp"

#include <algorithm>

namespace breakeven::datasets {

std::string_view TextHead::take(std::string_view text) {
  std::size_t size = std::min(left_, text.size());
  left_ -= size;
  while (size < text.size() && (text[size] & 0xc0) == 0x80) ++size;
  return text.substr(0, size);
}

}  // namespace breakeven::datasets
