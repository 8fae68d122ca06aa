#pragma once

#include "harness/runtime/host_buffer.hpp"
#include "impls/ssi/data.hpp"

namespace breakeven::ssi {

/// U, with b as one more row. A document's semantic vector is its row of weights times U, plus b.
class Model {
 public:
  Model() = default;
  /// All zeros.
  Model(std::size_t words, std::size_t dimensions);

  /// U becomes about normal around zero, and b zero.
  void randomise(float deviation, CounterRandom random, int threads);
  void copy_from(const Model& other);

  void pin() { memory_.pin(); }

  std::span<const std::byte> memory() const { return memory_.bytes(); }
  std::size_t words() const { return words_; }
  std::size_t dimensions() const { return dimensions_; }
  /// Rows are padded with zeros to whole cache lines.
  std::size_t stride() const { return (dimensions_ + 15) / 16 * 16; }

  float* row(std::size_t word) { return memory_.as<float>().data() + word * stride(); }
  const float* row(std::size_t word) const { return memory_.as<float>().data() + word * stride(); }
  float* bias() { return row(words_); }
  const float* bias() const { return row(words_); }

  /// Writes stride() values.
  void embed(SparseVector document, float* semantic) const;

 private:
  std::size_t words_ = 0;
  std::size_t dimensions_ = 0;
  HostBuffer memory_;
};

/// Euclidean, over U and b of two models of one shape.
double distance(const Model& a, const Model& b);

}  // namespace breakeven::ssi
