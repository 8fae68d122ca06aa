#include "impls/tfidf/bench/check.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <mutex>

#include "harness/os/files.hpp"
#include "harness/runtime/parallel.hpp"

namespace breakeven::tfidf {
namespace {

constexpr double tolerance = 1e-6;

bool agrees(double actual, double expected) { return std::abs(actual - expected) <= tolerance * expected; }

template <class AnyMatrix, class Visit>
void for_each_array(AnyMatrix& matrix, const Visit& visit) {
  visit(matrix.row_offsets);
  visit(matrix.columns);
  visit(matrix.values);
  visit(matrix.term_offsets);
  visit(matrix.term_text);
  visit(matrix.frequencies);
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
  for_each_array(matrix, [](auto& array) {
    auto* bytes = reinterpret_cast<std::byte*>(array.data());
    parallel_for(array.bytes(), 1 << 20,
                 [&](std::size_t first, std::size_t count) { std::memset(bytes + first, 0xff, count); });
  });
}

void write_matrix(const Matrix& matrix, const std::filesystem::path& path) {
  const Descriptor file = open_file(path, O_WRONLY | O_CREAT | O_TRUNC);
  const auto write = [&](const auto& array) {
    write_all(file, std::as_bytes(std::span(array.data(), array.size())), path);
  };
  write(std::array<std::uint64_t, 4>{matrix.documents(), matrix.entries(), matrix.terms(), matrix.term_text.size()});
  for_each_array(matrix, write);
}

std::optional<Matrix> read_matrix(const std::filesystem::path& path) {
  const MappedFile file(path);
  const std::span sizes = file.as<std::uint64_t>();
  const auto fits = [&](std::uint64_t size) { return size <= file.bytes().size(); };
  if (sizes.size() < 4 || !std::ranges::all_of(sizes.first(4), fits)) return std::nullopt;
  Matrix matrix;
  matrix.row_offsets.resize(sizes[0] + 1);
  matrix.columns.resize(sizes[1]);
  matrix.values.resize(sizes[1]);
  matrix.term_offsets.resize(sizes[2] + 1);
  matrix.term_text.resize(sizes[3]);
  matrix.frequencies.resize(sizes[2]);
  std::span rest = file.bytes().subspan(4 * sizeof(std::uint64_t));
  if (rest.size() != matrix.bytes()) return std::nullopt;
  for_each_array(matrix, [&](auto& array) {
    std::ranges::copy(rest.first(array.bytes()), reinterpret_cast<std::byte*>(array.data()));
    rest = rest.subspan(array.bytes());
  });
  return matrix;
}

}  // namespace breakeven::tfidf
