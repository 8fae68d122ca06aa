#include "impls/tfidf/core/paper_rows.hpp"

#include <algorithm>
#include <bit>

#include "harness/runtime/parallel.hpp"
#include "impls/tfidf/core/order_terms.hpp"
#include "impls/tfidf/core/phases.hpp"

namespace breakeven::tfidf {

void PaperRows::clear() {
  entries_.resize(0);
  offsets_.resize(1);
}

std::size_t PaperRows::add(std::size_t size) {
  entries_.resize(entries_.size() + size);
  offsets_.push_back(entries_.size());
  return offsets_.size() - 2;
}

void PaperRows::complete(std::span<const std::string_view> terms, std::span<const std::uint32_t> frequencies,
                         Weigher weigher, Matrix& matrix, int threads) {
  const std::size_t rows = offsets_.size() - 1;
  const auto for_each_row = [&](const auto& body) {
    const auto piece = [&](std::size_t first, std::size_t count) {
      for (std::size_t row = first; row < first + count; ++row) body(row, (*this)[row]);
    };
    constexpr std::size_t rows_a_task = 16;
    parallel_for(rows, rows_a_task, piece, threads);
  };

  {
    const Phase phase(phases::weigh);
    std::vector<float> idfs(terms.size());
    for (std::size_t term = 0; term < terms.size(); ++term) {
      if (frequencies[term] > 0) idfs[term] = weigher.idf(frequencies[term]);
    }
    // A weight takes its count's place.
    for_each_row([&](std::size_t, std::span<Entry> entries) {
      std::uint64_t kept_tokens = 0;
      for (const Entry& entry : entries) kept_tokens += entry.count;
      for (Entry& entry : entries) {
        const float weight = weigher.weight(entry.count, Weigher::scale(kept_tokens), idfs[entry.term]);
        entry.count = std::bit_cast<std::uint32_t>(weight);
      }
    });
  }

  const Phase phase(phases::order);
  TermSorter sorter;
  const std::span columns = sorter.order_terms(terms, frequencies, matrix, threads);
  const auto zeros = std::ranges::count_if(matrix.frequencies, [&](std::uint32_t df) { return weigher.drops(df); });
  matrix.row_offsets.resize(rows + 1);
  for (std::size_t row = 0; row <= rows; ++row) matrix.row_offsets[row] = offsets_[row] - zeros * row;
  matrix.columns.resize(matrix.row_offsets[rows]);
  matrix.values.resize(matrix.row_offsets[rows]);
  for_each_row([&](std::size_t row, std::span<Entry> entries) {
    for (Entry& entry : entries) entry.term = columns[entry.term];
    std::ranges::sort(entries, {}, &Entry::term);
    std::uint64_t place = matrix.row_offsets[row];
    for (const Entry& entry : entries) {
      if (weigher.drops(matrix.frequencies[entry.term])) continue;
      matrix.columns[place] = entry.term;
      matrix.values[place++] = std::bit_cast<float>(entry.count);
    }
  });
}

}  // namespace breakeven::tfidf
