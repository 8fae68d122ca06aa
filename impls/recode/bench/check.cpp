#include "impls/recode/bench/check.hpp"

#include <fmt/format.h>

#include <cstring>

#include "harness/runtime/parallel.hpp"
#include "impls/recode/core/packing.hpp"

namespace breakeven::recode {
namespace {

constexpr std::size_t piece_words = std::size_t{1} << 18;

}  // namespace

Check judge(Source actual, Source expected) {
  std::size_t first_wrong = actual.word_count();
  parallel_for(actual.word_count(), piece_words, [&](std::size_t first, std::size_t count) {
    const std::uint32_t* words = actual.words + first;
    if (std::memcmp(words, expected.words + first, count * sizeof(std::uint32_t)) == 0) return;
    const auto wrong = std::mismatch(words, words + count, expected.words + first).first - actual.words;
#pragma omp critical
    first_wrong = std::min(first_wrong, static_cast<std::size_t>(wrong));
  });
  if (first_wrong == actual.word_count()) return Check::done();

  for (std::size_t position = first_wrong * 32 / actual.bits; position < actual.size; ++position) {
    if (reference_at(actual, position) == reference_at(expected, position)) continue;
    return Check::wrong(fmt::format("position {} holds {}, not {}", position, reference_at(actual, position),
                                    reference_at(expected, position)));
  }
  return Check::wrong("the spare bits of the last word are not zero");
}

void poison(Destination output, Source expected) {
  parallel_for(output.word_count(), piece_words, [&](std::size_t first, std::size_t count) {
    std::transform(expected.words + first, expected.words + first + count, output.words + first, std::bit_not());
  });
}

}  // namespace breakeven::recode
