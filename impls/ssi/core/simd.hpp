#pragma once

#include "impls/ssi/model.hpp"

/// The products of the tuned CPU code. Every dense vector is as long as the model's stride.
namespace breakeven::ssi {

/// Adds weight x the word's row of U to `sums`, for each word of `vector`.
void add_rows(const Model& model, SparseVector vector, float* sums);

/// Adds weight x `gradient` to the word's row of U, for each word of `vector`.
void add_to_rows(Model& model, SparseVector vector, const float* gradient);

float dot(const float* a, const float* b, std::size_t stride);

}  // namespace breakeven::ssi
