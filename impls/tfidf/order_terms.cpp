#include <algorithm>
#include <numeric>

#include "harness/runtime/parallel.hpp"
#include "impls/tfidf/backends.hpp"

namespace breakeven::tfidf {
namespace {

constexpr std::size_t grain = 4096;

/// A term's first eight bytes settle most comparisons without a look at its text.
struct SortKey {
  std::uint64_t prefix;
  std::uint32_t term;
};

std::uint64_t prefix_of(std::string_view term) {
  std::uint64_t prefix = 0;
  for (std::size_t i = 0; i < 8; ++i) prefix = prefix << 8 | (i < term.size() ? std::uint8_t(term[i]) : 0);
  return prefix;
}

/// Spreads the terms by their first two bytes, and sorts each group on its own.
std::vector<SortKey> sorted_keys(std::span<const std::string_view> terms, int threads) {
  std::vector<std::uint64_t> prefixes(terms.size());
  const auto read_prefixes = [&](std::size_t first, std::size_t count) {
    for (std::size_t i = first; i < first + count; ++i) prefixes[i] = prefix_of(terms[i]);
  };
  parallel_for(terms.size(), grain, read_prefixes, threads);

  const int shift = terms.size() < grain ? 56 : 48;
  std::vector<std::uint32_t> starts((std::size_t{1} << (64 - shift)) + 1);
  for (const std::uint64_t prefix : prefixes) starts[prefix >> shift] += static_cast<std::uint32_t>(prefix != 0);
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<SortKey> keys(starts.back());
  for (std::uint32_t i = 0; i < terms.size(); ++i) {
    if (prefixes[i] != 0) keys[--starts[prefixes[i] >> shift]] = {prefixes[i], i};
  }

  starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
  const auto sort_groups = [&](std::size_t first, std::size_t count) {
    for (std::size_t group = first; group < first + count; ++group) {
      std::sort(keys.begin() + starts[group], keys.begin() + starts[group + 1], [&](SortKey a, SortKey b) {
        return a.prefix != b.prefix ? a.prefix < b.prefix : terms[a.term] < terms[b.term];
      });
    }
  };
  parallel_for(starts.size() - 1, 4, sort_groups, terms.size() < grain ? 1 : threads);
  return keys;
}

}  // namespace

std::vector<std::uint32_t> order_terms(std::span<const std::string_view> terms,
                                       std::span<const std::uint32_t> frequencies, Matrix& matrix, int threads) {
  const std::vector<SortKey> keys = sorted_keys(terms, threads);
  std::vector<std::uint32_t> columns(terms.size());
  matrix.frequencies.resize(keys.size());
  matrix.term_offsets.resize(keys.size() + 1);
  matrix.term_offsets[0] = 0;
  const auto describe = [&](std::size_t first, std::size_t count) {
    for (auto column = static_cast<std::uint32_t>(first); column < first + count; ++column) {
      const std::uint32_t term = keys[column].term;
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
      std::ranges::copy(terms[keys[column].term], &matrix.term_text[matrix.term_offsets[column]]);
    }
  };
  parallel_for(keys.size(), grain, copy_text, threads);
  return columns;
}

}  // namespace breakeven::tfidf
