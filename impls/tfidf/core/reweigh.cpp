// Pruning and scikit-learn's weighting. The terms are chosen here for every backend, and the rows are weighed here
// unless they lie on the GPU.
#include <algorithm>
#include <bit>
#include <numeric>

#include "harness/runtime/parallel.hpp"
#include "impls/tfidf/core/backends.hpp"
#include "impls/tfidf/core/phases.hpp"

namespace breakeven::tfidf {
namespace {

/// Rows are shared out in runs of about this many entries.
constexpr std::size_t entries_a_run = std::size_t{1} << 16;

std::uint32_t count_at(const Matrix& matrix, std::size_t entry) {
  return std::bit_cast<std::uint32_t>(matrix.values[entry]);
}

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

/// Returns the columns that the pruning keeps, in rising order.
std::vector<std::uint32_t> surviving_columns(const Matrix& matrix, std::size_t documents, const Pruning& pruning,
                                             const std::function<std::vector<std::uint64_t>()>& sum_counts) {
  std::vector<std::uint32_t> columns;
  for (std::uint32_t column = 0; column < matrix.terms(); ++column) {
    const std::uint32_t frequency = matrix.frequencies[column];
    // A quotient rounds as the user's decimal does, where 0.29 x 100 would fall short of 29.
    const double share = frequency / static_cast<double>(documents);
    if (frequency >= pruning.min_df && share <= pruning.max_df) columns.push_back(column);
  }
  if (pruning.max_features == 0 || columns.size() <= pruning.max_features) return columns;

  const std::vector<std::uint64_t> totals = sum_counts();
  const auto is_ahead = [&](std::uint32_t a, std::uint32_t b) {
    return totals[a] != totals[b] ? totals[a] > totals[b] : a < b;
  };
  std::ranges::nth_element(columns, columns.begin() + static_cast<std::ptrdiff_t>(pruning.max_features), is_ahead);
  columns.resize(pruning.max_features);
  std::ranges::sort(columns);
  return columns;
}

/// Weighs the rows from `first` to `end`, and moves their kept entries to the front of their own place. It leaves the
/// row offsets to the caller, and writes each row's new length to `lengths`.
void weigh_run(Matrix& matrix, std::size_t first, std::size_t end, const std::vector<ColumnOfTerm>& terms,
               bool as_sklearn, std::uint64_t* lengths) {
  const Weigher weigher{matrix.documents(), false};
  std::uint64_t kept = matrix.row_offsets[first];
  for (std::size_t row = first; row < end; ++row) {
    const std::uint64_t row_start = kept;
    std::uint64_t kept_tokens = 0;
    for (std::uint64_t entry = matrix.row_offsets[row]; entry < matrix.row_offsets[row + 1]; ++entry)
      kept_tokens += count_at(matrix, entry);
    const float scale = as_sklearn ? 1 : Weigher::scale(kept_tokens);
    for (std::uint64_t entry = matrix.row_offsets[row]; entry < matrix.row_offsets[row + 1]; ++entry) {
      // An entry that is dropped is written too, and then overwritten, which spares a branch.
      const ColumnOfTerm term = terms[matrix.columns[entry]];
      matrix.values[kept] = weigher.weight(count_at(matrix, entry), scale, term.idf);
      matrix.columns[kept] = term.column;
      kept += static_cast<std::uint64_t>(term.idf != 0);
    }
    lengths[row] = kept - row_start;
    if (as_sklearn) make_unit_length({matrix.values.data() + row_start, matrix.values.data() + kept});
  }
}

}  // namespace

void make_unit_length(std::span<float> row) {
  double squares = 0;
  for (const double value : row) squares += value * value;
  const double scale = 1 / std::sqrt(squares);
  for (float& value : row) value = static_cast<float>(value * scale);
}

std::vector<ColumnOfTerm> prune_terms(Matrix& matrix, std::size_t documents, const Options& options,
                                      const std::function<std::vector<std::uint64_t>()>& sum_counts) {
  const std::vector<std::uint32_t> survivors = surviving_columns(matrix, documents, options.pruning, sum_counts);
  std::vector<ColumnOfTerm> terms(matrix.terms());
  std::uint64_t text_size = 0;
  for (std::uint32_t column = 0; column < survivors.size(); ++column) {
    const std::string_view term = matrix.term(survivors[column]);
    std::memmove(&matrix.term_text[text_size], term.data(), term.size());
    matrix.term_offsets[column] = std::exchange(text_size, text_size + term.size());
    const std::uint32_t frequency = matrix.frequencies[column] = matrix.frequencies[survivors[column]];
    const float idf = options.weighting == Weighting::sklearn
                          ? static_cast<float>(std::log((static_cast<double>(documents) + 1) / (frequency + 1.0)) + 1)
                          : Weigher{documents, false}.idf(frequency);
    terms[survivors[column]] = {column, idf};
  }
  matrix.term_offsets[survivors.size()] = text_size;
  matrix.term_offsets.resize(survivors.size() + 1);
  matrix.frequencies.resize(survivors.size());
  matrix.term_text.resize(text_size);
  return terms;
}

void reweigh(Matrix& matrix, const Options& options) {
  const Phase phase(phases::weigh);
  const std::vector<ColumnOfTerm> terms =
      prune_terms(matrix, matrix.documents(), options, [&] { return sum_columns(matrix, options.threads); });
  std::vector<std::size_t> runs;
  for (std::size_t entry = 0; entry <= matrix.entries(); entry += entries_a_run)
    runs.push_back(std::ranges::lower_bound(matrix.row_offsets, entry) - matrix.row_offsets.begin());
  runs.push_back(matrix.documents());
  const auto for_each_run = [&](const auto& work) {
    parallel_for(
        runs.size() - 1, 1, [&](std::size_t run, std::size_t) { work(runs[run], runs[run + 1]); }, options.threads);
  };

  HostArray<std::uint64_t> offsets;
  offsets.resize(matrix.documents() + 1);
  offsets[0] = 0;
  for_each_run([&](std::size_t first, std::size_t end) {
    weigh_run(matrix, first, end, terms, options.weighting == Weighting::sklearn, offsets.data() + 1);
  });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  if (offsets[matrix.documents()] == matrix.entries()) return;

  // The gaps between the runs close as they are copied, one array at a time.
  const auto close_gaps = [&]<class T>(HostArray<T>& array) {
    HostArray<T> closed;
    closed.resize(offsets[matrix.documents()]);
    for_each_run([&](std::size_t first, std::size_t end) {
      std::copy_n(array.data() + matrix.row_offsets[first], offsets[end] - offsets[first],
                  closed.data() + offsets[first]);
    });
    array = std::move(closed);
  };
  close_gaps(matrix.columns);
  close_gaps(matrix.values);
  matrix.row_offsets = std::move(offsets);
}

}  // namespace breakeven::tfidf
