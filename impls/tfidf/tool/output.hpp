#pragma once

#include "harness/os/files.hpp"
#include "harness/runtime/names.hpp"
#include "impls/tfidf/similar.hpp"

/// The files that the tool writes.
namespace breakeven::tfidf {

void write_matrix_market(AtomicFile& file, const Matrix& matrix, int threads);
void write_scipy_npz(AtomicFile& file, const Matrix& matrix, int threads);
void write_terms(AtomicFile& file, const Matrix& matrix, int threads);
void write_neighbours(AtomicFile& file, const Neighbours& neighbours, const Names& names, int threads);

}  // namespace breakeven::tfidf
