// Weighs a matrix of counts on the host.
#include <algorithm>
#include <bit>
#include <numeric>

#include "harness/runtime/parallel.hpp"
#include "impls/tfidf/core/backends.hpp"

namespace breakeven::tfidf {
namespace {

/// Rows are shared out in runs of about this many entries.
constexpr std::size_t entries_a_run = std::size_t{1} << 16;

std::uint32_t count_at(const Matrix& matrix, std::size_t entry) {
  return std::bit_cast<std::uint32_t>(matrix.values[entry]);
}

void normalise(std::span<float> row, const RowFormula& formula) {
  double sum = 0;
  for (const float value : row) sum += formula.part_of_norm(value);
  const double scale = formula.to_unit_length(sum);
  for (float& value : row) value = static_cast<float>(value * scale);
}

/// Weighs the rows from `first` to `end`, and moves their kept entries to the front of their own place. It leaves the
/// row offsets to the caller, and writes each row's new length to `lengths`.
void weigh_run(Matrix& matrix, std::size_t first, std::size_t end, const WeighingPlan& plan, std::uint64_t* lengths) {
  const RowFormula formula = plan.rows;
  std::uint64_t kept = matrix.row_offsets[first];
  for (std::size_t row = first; row < end; ++row) {
    const std::uint64_t row_start = kept;
    std::uint64_t length = 0;
    for (std::uint64_t entry = matrix.row_offsets[row]; entry < matrix.row_offsets[row + 1]; ++entry)
      length += count_at(matrix, entry);
    const float factor = formula.row_factor(length);
    for (std::uint64_t entry = matrix.row_offsets[row]; entry < matrix.row_offsets[row + 1]; ++entry) {
      // An entry that is dropped is written too, and then overwritten, which spares a branch.
      const ColumnOfTerm term = plan.terms[matrix.columns[entry]];
      matrix.values[kept] = formula.weight(count_at(matrix, entry), factor, term.idf);
      matrix.columns[kept] = term.column;
      kept += static_cast<std::uint64_t>(term.idf != 0);
    }
    lengths[row] = kept - row_start;
    if (formula.normalises()) normalise({matrix.values.data() + row_start, matrix.values.data() + kept}, formula);
  }
}

}  // namespace

void make_unit_length(std::span<float> row) { normalise(row, {Weighting::sklearn}); }

std::vector<std::uint64_t> sum_columns(const Matrix& matrix, int threads) {
  // Each share has a table of its own, and must have enough entries to repay adding that up.
  const std::size_t shares = std::clamp<std::size_t>(matrix.entries() / (matrix.terms() + entries_a_run), 1, threads);
  const std::size_t share_size = matrix.entries() / shares + 1;
  std::vector<std::vector<std::uint64_t>> tables(shares);
  const auto sum_share = [&](std::size_t share, std::size_t) {
    tables[share].resize(matrix.terms());
    for (std::size_t entry = share * share_size; entry < std::min((share + 1) * share_size, matrix.entries()); ++entry)
      tables[share][matrix.columns[entry]] += count_at(matrix, entry);
  };
  parallel_for(shares, 1, sum_share, threads);
  const auto add_up = [&](std::size_t first, std::size_t count) {
    for (std::size_t share = 1; share < shares; ++share) {
      for (std::size_t column = first; column < first + count; ++column) tables[0][column] += tables[share][column];
    }
  };
  parallel_for(matrix.terms(), entries_a_run, add_up, threads);
  return std::move(tables[0]);
}

void reweigh(Matrix& matrix, const WeighingPlan& plan, int threads) {
  std::vector<std::size_t> runs;
  for (std::size_t entry = 0; entry <= matrix.entries(); entry += entries_a_run)
    runs.push_back(std::ranges::lower_bound(matrix.row_offsets, entry) - matrix.row_offsets.begin());
  runs.push_back(matrix.documents());
  const auto for_each_run = [&](const auto& work) {
    parallel_for(
        runs.size() - 1, 1, [&](std::size_t run, std::size_t) { work(runs[run], runs[run + 1]); }, threads);
  };

  HostArray<std::uint64_t> offsets;
  offsets.resize(matrix.documents() + 1);
  offsets[0] = 0;
  for_each_run([&](std::size_t first, std::size_t end) { weigh_run(matrix, first, end, plan, offsets.data() + 1); });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  if (offsets[matrix.documents()] == matrix.entries()) return;

  // The gaps between the runs close as they are copied, one array at a time. One thread can do that in place.
  const auto close_gaps = [&]<class T>(HostArray<T>& array) {
    HostArray<T> other;
    HostArray<T>& closed = threads == 1 ? array : other;
    closed.resize(offsets[matrix.documents()]);
    for_each_run([&](std::size_t first, std::size_t end) {
      if (const std::size_t count = offsets[end] - offsets[first]; count > 0)
        std::memmove(closed.data() + offsets[first], array.data() + matrix.row_offsets[first], count * sizeof(T));
    });
    if (threads != 1) array = std::move(other);
  };
  close_gaps(matrix.columns);
  close_gaps(matrix.values);
  matrix.row_offsets = std::move(offsets);
}

}  // namespace breakeven::tfidf
