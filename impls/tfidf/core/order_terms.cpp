// Sorts the vocabulary by its bytes, on all threads.
#include <hwy/contrib/sort/vqsort.h>
#include <hwy/targets.h>

#include <algorithm>
#include <numeric>

#include "harness/runtime/parallel.hpp"
#include "impls/tfidf/core/backends.hpp"

namespace breakeven::tfidf {
namespace {

constexpr std::size_t grain = 4096;
constexpr std::size_t prefix_bytes = 12;
constexpr int group_bits = 16;

/// A term's first twelve bytes, highest first, above its number. They settle most comparisons without a look at its
/// text. Term 7, "cat", is 0x63617400'00000000 in the high half, and 0x00000000'00000007 in the low.
using SortKey = hwy::uint128_t;

std::uint32_t number_in(SortKey key) { return static_cast<std::uint32_t>(key.lo); }

SortKey key_of(std::string_view term, std::uint32_t number) {
  std::array<std::uint64_t, 2> words{};
  term.copy(reinterpret_cast<char*>(words.data()), prefix_bytes);
  return {.lo = __builtin_bswap64(words[1]) | number, .hi = __builtin_bswap64(words[0])};
}

std::size_t group_of(std::string_view term) {
  return std::uint8_t(term[0]) << 8 | (term.size() > 1 ? std::uint8_t(term[1]) : 0);
}

/// Sorts by the keys, and then by the text where twelve bytes tie. `sorter` is null on a processor without SIMD, where
/// vqsort aborts at keys of this width.
void sort_group(std::span<SortKey> keys, std::span<const std::string_view> terms, const hwy::Sorter* sorter) {
  constexpr std::size_t least_for_vectors = 16;
  if (sorter == nullptr || keys.size() < least_for_vectors) {
    std::sort(keys.begin(), keys.end());
  } else {
    (*sorter)(keys.data(), keys.size(), hwy::SortAscending());
  }
  for (auto first = keys.begin(); first != keys.end();) {
    const auto end = std::find_if(first + 1, keys.end(),
                                  [&](SortKey key) { return key.hi != first->hi || key.lo >> 32 != first->lo >> 32; });
    if (end - first > 1) std::ranges::sort(first, end, {}, [&](SortKey key) { return terms[number_in(key)]; });
    first = end;
  }
}

/// Spreads the terms by their first two bytes, and sorts each group on its own.
HostArray<SortKey> sorted_keys(std::span<const std::string_view> terms, int threads) {
  const std::size_t parts = std::clamp<std::size_t>(terms.size() >> (group_bits - 1), 1, threads);
  const std::size_t part_size = std::max<std::size_t>(1, divide_up(terms.size(), parts));
  std::vector<std::uint32_t> places(parts << group_bits);
  const auto for_each_term = [&](const auto& visit) {
    const auto part = [&](std::size_t first, std::size_t count) {
      std::uint32_t* own = &places[first / part_size << group_bits];
      for (auto i = static_cast<std::uint32_t>(first); i < first + count; ++i) {
        if (!terms[i].empty()) visit(i, own[group_of(terms[i])]);
      }
    };
    parallel_for(terms.size(), part_size, part, threads);
  };

  for_each_term([](std::uint32_t, std::uint32_t& count) { ++count; });
  std::vector<std::uint32_t> starts{0};
  for (std::uint32_t group = 0, sum = 0; group < 1 << group_bits; ++group) {
    for (std::size_t part = 0; part < parts; ++part) sum += std::exchange(places[part << group_bits | group], sum);
    if (sum > starts.back()) starts.push_back(sum);
  }
  HostArray<SortKey> keys;
  keys.resize(starts.back());
  for_each_term([&](std::uint32_t i, std::uint32_t& place) { keys[place++] = key_of(terms[i], i); });

  const bool has_simd = (hwy::SupportedTargets() & ~(HWY_SCALAR | HWY_EMU128)) != 0;
  const auto sort_groups = [&](std::size_t first, std::size_t count) {
    const hwy::Sorter sorter;
    for (std::size_t i = first; i < first + count; ++i)
      sort_group({&keys[starts[i]], keys.data() + starts[i + 1]}, terms, has_simd ? &sorter : nullptr);
  };
  constexpr std::size_t groups_a_task = 4;
  parallel_for(starts.size() - 1, groups_a_task, sort_groups, keys.size() < grain ? 1 : threads);
  return keys;
}

}  // namespace

std::vector<std::uint32_t> order_terms(std::span<const std::string_view> terms,
                                       std::span<const std::uint32_t> frequencies, Matrix& matrix, int threads) {
  const HostArray<SortKey> keys = sorted_keys(terms, threads);
  std::vector<std::uint32_t> columns(terms.size());
  matrix.frequencies.resize(keys.size());
  matrix.term_offsets.resize(keys.size() + 1);
  matrix.term_offsets[0] = 0;
  const auto describe = [&](std::size_t first, std::size_t count) {
    for (auto column = static_cast<std::uint32_t>(first); column < first + count; ++column) {
      const std::uint32_t term = number_in(keys[column]);
      columns[term] = column;
      matrix.frequencies[column] = frequencies[term];
      matrix.term_offsets[column + 1] = terms[term].size();
    }
  };
  parallel_for(keys.size(), grain, describe, threads);

  std::partial_sum(matrix.term_offsets.begin(), matrix.term_offsets.end(), matrix.term_offsets.begin());
  matrix.term_text.resize(matrix.term_offsets[keys.size()]);
  const auto copy_text = [&](std::size_t first, std::size_t count) {
    for (std::size_t column = first; column < first + count; ++column) {
      const std::size_t length = matrix.term_offsets[column + 1] - matrix.term_offsets[column];
      const std::array prefix{__builtin_bswap64(keys[column].hi), __builtin_bswap64(keys[column].lo)};
      const char* text =
          length <= prefix_bytes ? reinterpret_cast<const char*>(prefix.data()) : terms[number_in(keys[column])].data();
      std::copy_n(text, length, &matrix.term_text[matrix.term_offsets[column]]);
    }
  };
  parallel_for(keys.size(), grain, copy_text, threads);
  return columns;
}

}  // namespace breakeven::tfidf
