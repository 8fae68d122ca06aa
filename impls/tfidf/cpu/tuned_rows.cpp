// Weighs rows and sorts them by column. A row's columns are distinct, so in a short row an entry's place is the number
// of smaller columns, which SIMD counts quickly. A long row goes to vqsort.
#include "impls/tfidf/cpu/tuned_rows.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>

#include "harness/runtime/host/groups.hpp"
#include "impls/tfidf/cpu/tuned_counter.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "impls/tfidf/cpu/tuned_rows.cpp"
#include <hwy/foreach_target.h>  // must precede highway.h

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace breakeven::tfidf::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<std::int32_t, 16> tag;
constexpr std::size_t most_vectors_to_rank = 12;

struct Entry {
  std::uint32_t column;
  float value;
};

struct Destination {
  std::uint32_t* columns;
  float* values;
};

HWY_INLINE void sort_by_rank(std::span<const Entry> row, Destination destination) {
  constexpr std::size_t room = (most_vectors_to_rank + 1) * 16;
  HWY_ALIGN std::array<std::int32_t, room> columns;
  HWY_ALIGN std::array<std::int32_t, room> ranks;
  const std::size_t lanes = hn::Lanes(tag);
  for (std::size_t i = 0; i < row.size(); ++i) columns[i] = static_cast<std::int32_t>(row[i].column);
  std::fill_n(&columns[row.size()], 2 * lanes - 1, 0);
  for (std::size_t first = 0; first < row.size(); first += 2 * lanes) {
    const auto low = hn::Load(tag, &columns[first]);
    const auto high = hn::Load(tag, &columns[first + lanes]);
    auto below_low = hn::Zero(tag);
    auto below_high = hn::Zero(tag);
    for (std::size_t i = 0; i < row.size(); ++i) {
      const auto other = hn::Set(tag, columns[i]);
      // A difference shifted right by 31 is -1 where `other` is the smaller column, and 0 elsewhere.
      below_low = hn::Sub(below_low, hn::ShiftRight<31>(hn::Sub(other, low)));
      below_high = hn::Sub(below_high, hn::ShiftRight<31>(hn::Sub(other, high)));
    }
    hn::Store(below_low, tag, &ranks[first]);
    hn::Store(below_high, tag, &ranks[first + lanes]);
  }
  in_groups(
      row.size(), [&](std::size_t i) { return ranks[i]; },
      [&](std::size_t i, std::int32_t rank) {
        destination.columns[rank] = row[i].column;
        destination.values[rank] = row[i].value;
      });
}

/// Sorts keys that hold each entry's column above its index.
template <class Key>
HWY_INLINE void sort_by_keys(std::span<const Entry> row, std::vector<Key>& keys, const hwy::Sorter& sorter,
                             Destination destination) {
  const auto index_bits = static_cast<int>(std::bit_width(row.size() - 1));
  keys.resize(std::max(keys.size(), row.size()));
  for (std::size_t i = 0; i < row.size(); ++i) keys[i] = Key{row[i].column} << index_bits | static_cast<Key>(i);
  sorter(keys.data(), row.size(), hwy::SortAscending());
  for (std::size_t i = 0; i < row.size(); ++i) {
    const Entry entry = row[keys[i] & ((Key{1} << index_bits) - 1)];
    destination.columns[i] = entry.column;
    destination.values[i] = entry.value;
  }
}

/// Reads and weighs a stored row, and returns where the next starts. `counts` is scratch.
HWY_INLINE const std::uint32_t* read_row(const std::uint32_t* word, std::size_t length, const ColumnOfTerm* terms,
                                         Weigher weigher, Entry* row, std::uint32_t* counts) {
  std::uint64_t kept_tokens = 0;
  for (std::size_t i = 0; i < length; ++i, ++word) {
    std::uint32_t term = *word >> stored_count_bits;
    std::uint32_t count = *word & ((1U << stored_count_bits) - 1);
    if (HWY_UNLIKELY(count == 0)) {
      term = *++word;
      count = *++word;
    }
    kept_tokens += count;
    row[i] = {terms[term].column, terms[term].idf};
    counts[i] = count;
  }
  const float scale = Weigher::scale(kept_tokens);
  for (std::size_t i = 0; i < length; ++i) row[i].value = weigher.weight(counts[i], scale, row[i].value);
  return word;
}

void write(StoredRows stored, std::span<const ColumnOfTerm> terms, Weigher weigher, Matrix& matrix) {
  const hwy::Sorter sorter;
  std::vector<std::uint32_t> narrow_keys;
  std::vector<std::uint64_t> wide_keys;
  std::vector<Entry> entries;
  std::vector<Entry> spare;
  std::vector<std::uint32_t> counts;
  for (std::size_t row = stored.first_row; row < stored.first_row + stored.rows; ++row) {
    const std::uint64_t first = matrix.row_offsets[row];
    const std::size_t size = matrix.row_offsets[row + 1] - first;
    const std::size_t length = size + stored.zeros;
    if (length > counts.size()) {
      counts.resize(length + length / 2);
      entries.resize(counts.size());
      spare.resize(counts.size());
    }
    stored.words = read_row(stored.words, length, terms.data(), weigher, entries.data(), counts.data());
    if (stored.zeros > 0) {
      std::copy_if(entries.data(), entries.data() + length, spare.data(), [](Entry entry) { return entry.value != 0; });
      entries.swap(spare);
    }
    const Destination destination{matrix.columns.data() + first, matrix.values.data() + first};
    if (size < (most_vectors_to_rank - 1) * hn::Lanes(tag)) {
      sort_by_rank({entries.data(), size}, destination);
    } else if (std::bit_width(matrix.terms()) + std::bit_width(size - 1) <= 32) {
      sort_by_keys({entries.data(), size}, narrow_keys, sorter, destination);
    } else {
      sort_by_keys({entries.data(), size}, wide_keys, sorter, destination);
    }
  }
}

}  // namespace breakeven::tfidf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace breakeven::tfidf {

HWY_EXPORT(write);

void write_rows(StoredRows stored, std::span<const ColumnOfTerm> terms, Weigher weigher, Matrix& matrix) {
  HWY_DYNAMIC_DISPATCH(write)(stored, terms, weigher, matrix);
}

}  // namespace breakeven::tfidf
#endif
