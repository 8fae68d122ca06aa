#pragma once

#include "harness/runtime/host_buffer.hpp"
#include "impls/ssi/data.hpp"

namespace breakeven::ssi {

/// The matrix U, with a row for each word, and the bias b. A document's semantic vector is its weights times U, plus b.
/// The learnt score of two documents is the dot product of their semantic vectors.
///
/// A model can be moved, and is copied only by copy_from(). Pointers into it last until it is assigned to or destroyed,
/// or until copy_from() changes its shape.
class Model {
 public:
  Model() = default;
  /// Makes a model of zeros.
  Model(std::size_t words, std::size_t dimensions);

  /// Makes a model of U, whose rows follow each other without padding, and b, which gives their length.
  Model(std::span<const float> rows, std::span<const float> bias);

  /// Fills U with nearly normal numbers around zero, and b with zeros. The result does not depend on `threads`.
  void randomise(float deviation, CounterRandom random, int threads);

  /// Takes the shape and the values of `other`.
  void copy_from(const Model& other, int threads = 1);

  /// Pins the memory, for quick copies to and from a GPU. Throws if there is no GPU.
  void pin() { memory_.pin(); }

  /// Returns the rows of U, and b as one more row after them.
  std::span<const std::byte> memory() const { return memory_.bytes(); }
  std::size_t words() const { return words_; }
  std::size_t dimensions() const { return dimensions_; }
  /// Returns the floats from one row to the next. Rows are padded with zeros to whole cache lines.
  std::size_t stride() const { return (dimensions_ + 15) / 16 * 16; }

  float* row(std::size_t word) { return memory_.as<float>().data() + word * stride(); }
  const float* row(std::size_t word) const { return memory_.as<float>().data() + word * stride(); }
  float* bias() { return row(words_); }
  const float* bias() const { return row(words_); }

  /// Writes the document's semantic vector to `semantic`, which needs room for stride() floats.
  void embed(SparseVector document, float* semantic) const;

 private:
  std::size_t words_ = 0;
  std::size_t dimensions_ = 0;
  HostBuffer memory_;
};

/// Returns the Euclidean distance between two models, over U and b. They must have the same shape.
double distance(const Model& a, const Model& b);

}  // namespace breakeven::ssi
