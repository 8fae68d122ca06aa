// Chooses the matrix's columns and their idf, on the host for every backend: by pruning, or from a model.
#include <algorithm>
#include <ranges>

#include "harness/runtime/parallel.hpp"
#include "impls/tfidf/core/backends.hpp"

namespace breakeven::tfidf {
namespace {

std::vector<std::uint32_t> checked_choice(const Matrix& matrix, std::vector<std::uint32_t> columns) {
  if (std::ranges::adjacent_find(columns, std::greater_equal()) != columns.end() ||
      (!columns.empty() && columns.back() >= matrix.terms()))
    throw InputError("the chosen columns must rise, and be below the number of terms");
  std::erase_if(columns, [&](std::uint32_t column) { return matrix.frequencies[column] == 0; });
  return columns;
}

/// Returns the columns that the pruning keeps, in rising order.
std::vector<std::uint32_t> surviving_columns(const Matrix& matrix, std::size_t documents, const Pruning& pruning,
                                             const SumCounts& sum_counts) {
  if (pruning.choose) return checked_choice(matrix, pruning.choose(matrix, documents, sum_counts));
  std::vector<std::uint32_t> columns;
  for (std::uint32_t column = 0; column < matrix.terms(); ++column) {
    if (has_allowed_frequency(matrix.frequencies[column], documents, pruning)) columns.push_back(column);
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

/// Returns the first of the model's columns from `first` on whose term is not before `term`. The steps double, so that
/// a search takes time by how far it goes.
std::size_t gallop_to(const Model& model, std::size_t first, std::string_view term) {
  std::size_t step = 1;
  for (; first + step < model.terms() && model.term(first + step) < term; step *= 2) first += step;
  const auto columns = std::views::iota(first, std::min(first + step, model.terms()));
  const auto is_before = [&](std::size_t column) { return model.term(column) < term; };
  return first + static_cast<std::size_t>(std::ranges::partition_point(columns, is_before) - columns.begin());
}

}  // namespace

bool has_allowed_frequency(std::uint64_t frequency, std::size_t documents, const Pruning& pruning) {
  // A quotient rounds as the user's decimal does, where 0.29 x 100 would fall short of 29.
  const double share = static_cast<double>(frequency) / static_cast<double>(documents);
  return frequency >= std::max<std::size_t>(1, pruning.min_df) && share <= pruning.max_df;
}

void forget_terms(Matrix& matrix, std::size_t columns) {
  matrix.term_offsets.resize(0);
  matrix.term_text.resize(0);
  matrix.frequencies.resize(0);
  matrix.model_terms = columns;
}

double idf_of(std::uint64_t frequency, std::size_t documents, const Options& options) {
  const auto all = static_cast<double>(documents);
  if (options.weighting == Weighting::paper) return std::log(all / frequency);
  if (options.weighting == Weighting::bm25) return std::log1p((all - frequency + 0.5) / (frequency + 0.5));
  const double smoothing = options.formula.idf == Idf::smooth ? 1 : 0;
  return options.formula.idf == Idf::none ? 1 : std::log((all + smoothing) / (frequency + smoothing)) + 1;
}

std::vector<ColumnOfTerm> prune_terms(Matrix& matrix, std::size_t documents, const Options& options,
                                      const SumCounts& sum_counts) {
  const std::vector<std::uint32_t> survivors = surviving_columns(matrix, documents, options.pruning, sum_counts);
  std::vector<ColumnOfTerm> terms(matrix.terms());
  std::uint64_t text_size = 0;
  for (std::uint32_t column = 0; column < survivors.size(); ++column) {
    const std::string_view term = matrix.term(survivors[column]);
    std::memmove(&matrix.term_text[text_size], term.data(), term.size());
    matrix.term_offsets[column] = std::exchange(text_size, text_size + term.size());
    const std::uint32_t frequency = matrix.frequencies[column] = matrix.frequencies[survivors[column]];
    terms[survivors[column]] = {column, static_cast<float>(idf_of(frequency, documents, options))};
  }
  matrix.term_offsets[survivors.size()] = text_size;
  matrix.term_offsets.resize(survivors.size() + 1);
  matrix.frequencies.resize(survivors.size());
  matrix.term_text.resize(text_size);
  return terms;
}

std::vector<ColumnOfTerm> adopt_terms(Matrix& matrix, const Model& model, int threads) {
  constexpr std::size_t grain = 4096;
  std::vector<ColumnOfTerm> terms(matrix.terms());
  const auto find = [&](std::size_t first, std::size_t count) {
    for (std::size_t own = first, column = 0; own < first + count; ++own) {
      column = gallop_to(model, column, matrix.term(own));
      if (column < model.terms() && model.term(column) == matrix.term(own))
        terms[own] = {static_cast<std::uint32_t>(column), static_cast<float>(model.idf[column])};
    }
  };
  parallel_for(terms.size(), grain, find, threads);
  forget_terms(matrix, model.terms());
  return terms;
}

void Model::check() const {
  bool is_sound = term_offsets.size() == terms() + 1 && terms() <= UINT32_MAX && term_offsets.front() == 0 &&
                  term_offsets.back() == term_text.size() && std::ranges::is_sorted(term_offsets) &&
                  std::ranges::all_of(idf, [](double value) { return std::isfinite(static_cast<float>(value)); }) &&
                  std::isfinite(mean_length) &&
                  (mean_length > 0 || options.weighting != Weighting::bm25 || terms() == 0);
  for (std::size_t column = 1; is_sound && column < terms(); ++column) is_sound = term(column - 1) < term(column);
  if (!is_sound) throw InputError("the model's terms are out of order, or do not fit its numbers");
}

}  // namespace breakeven::tfidf
