#pragma once

#include "impls/ssi/model.hpp"

/// Dense vectors have the model's stride.
namespace breakeven::ssi {

/// sums += vector x U
void add_rows(const Model& model, SparseVector vector, float* sums);

/// U += vector x gradient
void add_to_rows(Model& model, SparseVector vector, const float* gradient);

float dot(const float* a, const float* b, std::size_t stride);

}  // namespace breakeven::ssi
