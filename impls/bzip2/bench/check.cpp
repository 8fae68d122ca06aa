#include "impls/bzip2/bench/check.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/runtime/parallel.hpp"

namespace breakeven::bzip2 {

Check judge(std::span<const char> output, const Compressed& data) {
  if (output.size() != data.text_bytes())
    return Check::wrong(fmt::format("the text has {} bytes, not {}", output.size(), data.text_bytes()));
  constexpr std::size_t piece_bytes = std::size_t{4} << 20;
  std::vector<std::size_t> mismatches(divide_up(output.size(), piece_bytes), output.size());
  parallel_for(output.size(), piece_bytes, [&](std::size_t first, std::size_t size) {
    for (std::size_t at = first; at < first + size;) {
      const std::string_view expected = std::string_view(data.text).substr(at % data.text.size(), first + size - at);
      if (expected != std::string_view(&output[at], expected.size())) {
        const auto* const wrong = std::mismatch(expected.begin(), expected.end(), &output[at]).second;
        mismatches[first / piece_bytes] = wrong - output.data();
        return;
      }
      at += expected.size();
    }
  });
  const std::size_t first = std::ranges::min(mismatches);
  return first == output.size() ? Check::done() : Check::wrong(fmt::format("byte {} is not libbz2's", first));
}

}  // namespace breakeven::bzip2
