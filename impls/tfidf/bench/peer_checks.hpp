#pragma once

#include "impls/tfidf/bench/check.hpp"

/// Checks of the peers whose output differs from ours by design.
namespace breakeven::tfidf {

/// Judges the rows of a hashing vectoriser against a matrix of the same documents' counts. Terms whose hashes collide
/// share a column.
Check check_hashed_rows(const datasets::MappedTensors& output, const Matrix& counts);

/// Judges neighbours that were found in single precision, where a near tie may fall the other way. Each must have the
/// score that it claims, and that must be the expected one of its rank.
Check check_rounded_neighbours(const datasets::MappedTensors& output, const Matrix& matrix, Score score,
                               const Neighbours& expected);

}  // namespace breakeven::tfidf
