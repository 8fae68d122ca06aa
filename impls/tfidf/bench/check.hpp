#pragma once

#include "harness/measure/workload.hpp"
#include "impls/tfidf/similar.hpp"

namespace breakeven::tfidf {

/// Terms, frequencies, offsets and columns must be equal, and weights within a few roundings of a float. A corpus that
/// repeats `expected`'s documents has the same rows each time.
Check compare(const Matrix& actual, const Matrix& expected, std::size_t repeats = 1);
Check compare(const Neighbours& actual, const Neighbours& expected);

void poison(Matrix& matrix);

/// What outside processes leave: four 64-bit sizes (documents, entries, terms, bytes of terms), and then the row
/// offsets, columns, values, term offsets, term text and frequencies.
void write_matrix(const Matrix& matrix, const std::filesystem::path& path);
std::optional<Matrix> read_matrix(const std::filesystem::path& path);

}  // namespace breakeven::tfidf
