#pragma once

#include "harness/os/files.hpp"
#include "harness/runtime/names.hpp"
#include "impls/tfidf/similar.hpp"
#include "impls/tfidf/tfidf.hpp"

/// The files that the tool writes.
namespace breakeven::tfidf {

void write_matrix_market(AtomicFile& file, const Matrix& matrix, int threads);
void write_scipy_npz(AtomicFile& file, const Matrix& matrix, int threads);
void write_terms(AtomicFile& file, const Model& model, int threads);
void write_neighbours(AtomicFile& file, const Neighbours& neighbours, const Names& names, const Names& others,
                      int threads);

}  // namespace breakeven::tfidf
