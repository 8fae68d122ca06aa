#include "impls/tfidf/bench/check.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <mutex>

#include "harness/runtime/parallel.hpp"

namespace breakeven::tfidf {
namespace {

constexpr double tolerance = 1e-6;

bool agrees(double actual, double expected) { return std::abs(actual - expected) <= tolerance * expected; }

template <class AnyMatrix, class Visit>
void for_each_array(AnyMatrix& matrix, const Visit& visit) {
  visit("row_offsets", matrix.row_offsets);
  visit("columns", matrix.columns);
  visit("values", matrix.values);
  visit("term_offsets", matrix.term_offsets);
  visit("term_text", matrix.term_text);
  visit("frequencies", matrix.frequencies);
}

std::string compare_terms(const Matrix& actual, const Matrix& expected, std::size_t repeats) {
  if (actual.terms() != expected.terms() || actual.term_offsets.size() != expected.term_offsets.size() ||
      actual.term_text.size() != expected.term_text.size()) {
    return fmt::format("{} terms of {} bytes, not {} of {}", actual.terms(), actual.term_text.size(), expected.terms(),
                       expected.term_text.size());
  }
  for (std::size_t column = 0; column < expected.terms(); ++column) {
    const std::string_view term = expected.term(column).substr(0, 40);
    if (actual.term_offsets[column] != expected.term_offsets[column] ||
        actual.term_offsets[column + 1] != expected.term_offsets[column + 1] ||
        actual.term(column) != expected.term(column)) {
      return fmt::format("term {} is not '{}'", column, term);
    }
    if (actual.frequencies[column] != expected.frequencies[column] * repeats) {
      return fmt::format("'{}' is in {} documents, not {}", term, actual.frequencies[column],
                         expected.frequencies[column] * repeats);
    }
  }
  return "";
}

std::string compare_row(const Matrix& actual, const Matrix& expected, std::size_t row) {
  const std::uint64_t* bounds = &expected.row_offsets[row % expected.documents()];
  const std::uint64_t shift = row / expected.documents() * expected.entries();
  if (actual.row_offsets[row] != bounds[0] + shift || actual.row_offsets[row + 1] != bounds[1] + shift) {
    return fmt::format("row {} is entries {} to {}, not {} to {}", row, actual.row_offsets[row],
                       actual.row_offsets[row + 1], bounds[0] + shift, bounds[1] + shift);
  }
  for (std::uint64_t entry = bounds[0]; entry < bounds[1]; ++entry) {
    const std::uint32_t column = actual.columns[entry + shift];
    const float value = actual.values[entry + shift];
    if (column == expected.columns[entry] && agrees(value, expected.values[entry])) continue;
    return fmt::format("row {} has {} in column {}, not {} in column {}", row, value, column, expected.values[entry],
                       expected.columns[entry]);
  }
  return "";
}

}  // namespace

Check compare(const Matrix& actual, const Matrix& expected, std::size_t repeats) {
  if (const std::string mismatch = compare_terms(actual, expected, repeats); !mismatch.empty())
    return Check::wrong(mismatch);
  return compare_rows(actual, expected, repeats);
}

Check compare_rows(const Matrix& actual, const Matrix& expected, std::size_t repeats) {
  if (actual.documents() != expected.documents() * repeats || actual.entries() != expected.entries() * repeats ||
      actual.values.size() != actual.entries()) {
    return Check::wrong(fmt::format("{} rows with {} entries, not {} with {}", actual.documents(), actual.entries(),
                                    expected.documents() * repeats, expected.entries() * repeats));
  }
  std::mutex mutex;
  std::size_t first_wrong = actual.documents();
  parallel_for(actual.documents(), 256, [&](std::size_t first, std::size_t count) {
    for (std::size_t row = first; row < first + count; ++row) {
      if (compare_row(actual, expected, row).empty()) continue;
      const std::lock_guard lock(mutex);
      first_wrong = std::min(first_wrong, row);
      return;
    }
  });
  return first_wrong == actual.documents() ? Check::done() : Check::wrong(compare_row(actual, expected, first_wrong));
}

Check compare(const Neighbours& actual, const Neighbours& expected) {
  if (actual.counts != expected.counts) return Check::wrong("some document has too many or too few neighbours");
  for (std::size_t document = 0; document < expected.counts.size(); ++document) {
    for (std::size_t rank = 0; rank < expected.counts[document]; ++rank) {
      const Neighbour found = actual.of(document)[rank];
      const Neighbour wanted = expected.of(document)[rank];
      if (found.document == wanted.document && agrees(found.score, wanted.score)) continue;
      return Check::wrong(fmt::format("neighbour {} of document {} is {} at {}, not {} at {}", rank + 1, document,
                                      found.document, found.score, wanted.document, wanted.score));
    }
  }
  return Check::done();
}

void poison(Matrix& matrix) {
  for_each_array(matrix, [](const char* /*name*/, auto& array) {
    auto* bytes = reinterpret_cast<std::byte*>(array.data());
    parallel_for(array.bytes(), 1 << 20,
                 [&](std::size_t first, std::size_t count) { std::memset(bytes + first, 0xff, count); });
  });
}

void write_matrix(const Matrix& matrix, const std::filesystem::path& path) {
  std::map<std::string, datasets::Tensor> tensors;
  for_each_array(matrix, [&](const char* name, const auto& array) { tensors[name] = datasets::tensor_of(array); });
  datasets::write_scratch_tensors(path, tensors);
}

Matrix read_matrix(const datasets::MappedTensors& output) {
  Matrix matrix;
  for_each_array(matrix, [&](const char* name, auto& array) { output.copy_to(name, array); });
  return matrix;
}

}  // namespace breakeven::tfidf
