#pragma once

#include <cstddef>

#include "harness/runtime/backend.hpp"

namespace breakeven::ssi {

/// Takes the semantic vectors of the query, the relevant document and the other, `stride` apart. If the relevant one
/// does not lead by the margin, it replaces each with its gradient times the rate, and returns true.
BREAKEVEN_HOST_DEVICE inline bool make_gradients(float* vectors, std::size_t stride, float margin, float rate) {
  float* query = vectors;
  float* relevant = vectors + stride;
  float* other = vectors + 2 * stride;
  float lead = 0;
  for (std::size_t i = 0; i < stride; ++i) lead += query[i] * (relevant[i] - other[i]);
  if (lead >= margin) return false;
  for (std::size_t i = 0; i < stride; ++i) {
    const float difference = relevant[i] - other[i];
    relevant[i] = rate * query[i];
    other[i] = -relevant[i];
    query[i] = rate * difference;
  }
  return true;
}

}  // namespace breakeven::ssi
