#include "impls/tfidf/core/order_terms.hpp"

#include <hwy/contrib/sort/vqsort.h>
#include <hwy/targets.h>

#include <algorithm>
#include <numeric>

#include "harness/runtime/parallel.hpp"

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

/// No term starts with a zero byte, so only the empty ones are in group 0.
std::size_t group_of(SortKey key) { return key.hi >> (64 - group_bits); }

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

}  // namespace

/// The terms lie all over the memory of the threads that met them, so all threads fetch them, and only once.
void TermSorter::make_keys(std::span<const std::string_view> terms, int threads) {
  unsorted_.resize(terms.size());
  const auto make = [&](std::size_t first, std::size_t count) {
    for (auto i = static_cast<std::uint32_t>(first); i < first + count; ++i) unsorted_[i] = key_of(terms[i], i);
  };
  parallel_for(terms.size(), grain, make, threads);
}

/// Spreads the keys by their first two bytes, and sorts each group on its own.
void TermSorter::sort_keys(std::span<const std::string_view> terms, int threads) {
  const std::size_t parts = std::clamp<std::size_t>(terms.size() >> (group_bits - 1), 1, threads);
  const std::size_t part_size = std::max<std::size_t>(1, divide_up(terms.size(), parts));
  places_.assign(parts << group_bits, 0);
  const auto for_each_term = [&](const auto& visit) {
    const auto part = [&](std::size_t first, std::size_t count) {
      std::uint32_t* own = &places_[first / part_size << group_bits];
      for (const SortKey key : std::span(&unsorted_[first], count)) {
        if (group_of(key) > 0) visit(key, own[group_of(key)]);
      }
    };
    parallel_for(terms.size(), part_size, part, threads);
  };

  for_each_term([](SortKey, std::uint32_t& count) { ++count; });
  std::vector<std::uint32_t> starts{0};
  for (std::uint32_t group = 0, sum = 0; group < 1 << group_bits; ++group) {
    for (std::size_t part = 0; part < parts; ++part) sum += std::exchange(places_[part << group_bits | group], sum);
    if (sum > starts.back()) starts.push_back(sum);
  }
  keys_.resize(starts.back());
  for_each_term([&](SortKey key, std::uint32_t& place) { keys_[place++] = key; });

  const bool has_simd = (hwy::SupportedTargets() & ~(HWY_SCALAR | HWY_EMU128)) != 0;
  const auto sort_groups = [&](std::size_t first, std::size_t count) {
    const hwy::Sorter sorter;
    for (std::size_t i = first; i < first + count; ++i)
      sort_group({&keys_[starts[i]], keys_.data() + starts[i + 1]}, terms, has_simd ? &sorter : nullptr);
  };
  constexpr std::size_t groups_a_task = 4;
  parallel_for(starts.size() - 1, groups_a_task, sort_groups, keys_.size() < grain ? 1 : threads);
}

std::span<const std::uint32_t> TermSorter::order_terms(std::span<const std::string_view> terms,
                                                       std::span<const std::uint32_t> frequencies, Matrix& matrix,
                                                       int threads) {
  make_keys(terms, threads);
  sort_keys(terms, threads);
  columns_.resize(terms.size());
  matrix.frequencies.resize(keys_.size());
  matrix.term_offsets.resize(keys_.size() + 1);
  matrix.term_offsets[0] = 0;
  const auto describe = [&](std::size_t first, std::size_t count) {
    for (auto column = static_cast<std::uint32_t>(first); column < first + count; ++column) {
      const std::uint32_t term = number_in(keys_[column]);
      columns_[term] = column;
      matrix.frequencies[column] = frequencies[term];
      matrix.term_offsets[column + 1] = terms[term].size();
    }
  };
  parallel_for(keys_.size(), grain, describe, threads);

  std::partial_sum(matrix.term_offsets.begin(), matrix.term_offsets.end(), matrix.term_offsets.begin());
  matrix.term_text.resize(matrix.term_offsets[keys_.size()]);
  const auto copy_text = [&](std::size_t first, std::size_t count) {
    for (std::size_t column = first; column < first + count; ++column) {
      const std::size_t length = matrix.term_offsets[column + 1] - matrix.term_offsets[column];
      const std::array prefix{__builtin_bswap64(keys_[column].hi), __builtin_bswap64(keys_[column].lo)};
      const char* text = length <= prefix_bytes ? reinterpret_cast<const char*>(prefix.data())
                                                : terms[number_in(keys_[column])].data();
      std::copy_n(text, length, &matrix.term_text[matrix.term_offsets[column]]);
    }
  };
  parallel_for(keys_.size(), grain, copy_text, threads);
  return columns_;
}

}  // namespace breakeven::tfidf
