#pragma once

#include <algorithm>
#include <cstddef>

namespace breakeven::ssi {

inline void add_scaled(float* to, const float* from, float factor, std::size_t size) {
  for (std::size_t i = 0; i < size; ++i) to[i] += factor * from[i];
}

/// Every triple moves b, so a batch's steps for b overshoot long before those for U do. In a batch of more triples than
/// this, they are scaled down to add up to this many.
inline constexpr float most_bias_steps = 100;

inline float bias_share(std::size_t triples) { return std::min(1.0F, most_bias_steps / static_cast<float>(triples)); }

/// Takes the semantic vectors of the query, the relevant document and the other, `stride` apart. If the relevant one
/// does not lead by the margin, it replaces each with its gradient times the rate, and returns true.
inline bool make_gradients(float* vectors, std::size_t stride, float margin, float rate) {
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
