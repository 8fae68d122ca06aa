// A row's columns are distinct, so a short row is sorted by counting the smaller ones with SIMD, and a long one by
// radix.
#include "impls/tfidf/cpu_rows.hpp"

#include <bit>
#include <numeric>

#include "harness/runtime/parallel.hpp"
#include "impls/tfidf/cpu_counter.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "impls/tfidf/cpu_rows.cpp"
#include <hwy/foreach_target.h>  // must precede highway.h

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace breakeven::tfidf::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<std::int32_t, 16> tag;
constexpr std::size_t most_vectors_to_rank = 12;
constexpr std::size_t most_digit_bits = 11;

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
      below_low = hn::Sub(below_low, hn::ShiftRight<31>(hn::Sub(other, low)));
      below_high = hn::Sub(below_high, hn::ShiftRight<31>(hn::Sub(other, high)));
    }
    hn::Store(below_low, tag, &ranks[first]);
    hn::Store(below_high, tag, &ranks[first + lanes]);
  }
  for (std::size_t i = 0; i < row.size(); ++i) {
    destination.columns[ranks[i]] = row[i].column;
    destination.values[ranks[i]] = row[i].value;
  }
}

/// `spare` is as long as the row.
template <std::size_t passes>
HWY_INLINE void sort_by_radix(std::span<Entry> row, Entry* spare, std::size_t bits, Destination destination) {
  const std::size_t digit_bits = divide_up(bits, passes);
  const std::uint32_t mask = (1U << digit_bits) - 1;
  std::array<std::array<std::uint32_t, 1 << most_digit_bits>, passes> places;
  for (auto& counts : places) std::fill_n(counts.begin(), mask + 1, 0);
  for (const Entry& entry : row) {
    for (std::size_t pass = 0; pass < passes; ++pass) ++places[pass][entry.column >> pass * digit_bits & mask];
  }
  std::array<std::uint32_t, passes> sums{};
  for (std::uint32_t digit = 0; digit <= mask; ++digit) {
    for (std::size_t pass = 0; pass < passes; ++pass) sums[pass] += std::exchange(places[pass][digit], sums[pass]);
  }
  for (std::size_t pass = 0; pass < passes; ++pass) {
    for (const Entry& entry : row) spare[places[pass][entry.column >> pass * digit_bits & mask]++] = entry;
    row = {std::exchange(spare, row.data()), row.size()};
  }
  for (std::size_t i = 0; i < row.size(); ++i) {
    destination.columns[i] = row[i].column;
    destination.values[i] = row[i].value;
  }
}

/// Reads a stored row, and leaves its zeros out. `counts` is scratch.
HWY_INLINE const std::uint32_t* read_row(const std::uint32_t* word, std::size_t length, const ColumnOfTerm* terms,
                                         Weigher weigher, Entry* row, std::uint32_t* counts) {
  std::uint64_t kept_tokens = 0;
  std::size_t size = 0;
  for (std::size_t i = 0; i < length; ++i, ++word) {
    std::uint32_t term = *word >> stored_count_bits;
    std::uint32_t count = *word & ((1U << stored_count_bits) - 1);
    if (HWY_UNLIKELY(count == 0)) {
      term = *++word;
      count = *++word;
    }
    kept_tokens += count;
    row[size] = {terms[term].column, terms[term].idf};
    counts[size] = count;
    if (HWY_LIKELY(terms[term].idf != 0)) ++size;
  }
  const float scale = Weigher::scale(kept_tokens);
  for (std::size_t i = 0; i < size; ++i) row[i].value = weigher.weight(counts[i], scale, row[i].value);
  return word;
}

void write(StoredRows stored, std::span<const ColumnOfTerm> terms, Weigher weigher, Matrix& matrix) {
  const std::size_t bits = std::bit_width(matrix.terms());
  std::vector<Entry> entries;
  std::vector<std::uint32_t> counts;
  for (std::size_t row = stored.first_row; row < stored.first_row + stored.rows; ++row) {
    const std::uint64_t first = matrix.row_offsets[row];
    const std::size_t size = matrix.row_offsets[row + 1] - first;
    const std::size_t length = size + stored.zeros;
    if (length > counts.size()) {
      counts.resize(length + length / 2);
      entries.resize(2 * counts.size());
    }
    stored.words = read_row(stored.words, length, terms.data(), weigher, entries.data(), counts.data());
    const Destination destination{matrix.columns.data() + first, matrix.values.data() + first};
    if (size < (most_vectors_to_rank - 1) * hn::Lanes(tag)) {
      sort_by_rank({entries.data(), size}, destination);
    } else if (bits <= 2 * most_digit_bits && std::size_t{1} << divide_up(bits, 2) <= 3 * size) {
      sort_by_radix<2>({entries.data(), size}, &entries[size], bits, destination);
    } else {
      sort_by_radix<3>({entries.data(), size}, &entries[size], bits, destination);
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
