#pragma once

#include "datasets/formats/safetensors.hpp"
#include "harness/measure/workload.hpp"
#include "impls/tfidf/similar.hpp"

namespace breakeven::tfidf {

/// Terms, frequencies, offsets and columns must be equal, and weights within a few roundings of a float. A corpus that
/// repeats `expected`'s documents has the same rows each time.
Check compare(const Matrix& actual, const Matrix& expected, std::size_t repeats = 1);
/// The same without the terms and their frequencies.
Check compare_rows(const Matrix& actual, const Matrix& expected, std::size_t repeats);
Check compare(const Neighbours& actual, const Neighbours& expected);

void poison(Matrix& matrix);

/// An outside process leaves each array of its Matrix as a tensor of the same name.
void write_matrix(const Matrix& matrix, const std::filesystem::path& path);
Matrix read_matrix(const datasets::MappedTensors& output);

}  // namespace breakeven::tfidf
