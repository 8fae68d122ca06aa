#include "impls/ssi/model.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "harness/runtime/parallel.hpp"
#include "impls/ssi/core/simd.hpp"

namespace breakeven::ssi {

Model::Model(std::size_t words, std::size_t dimensions)
    : words_(words), dimensions_(dimensions), memory_((words + 1) * stride() * sizeof(float)) {}

Model::Model(std::span<const float> rows, std::span<const float> bias) : Model(rows.size() / bias.size(), bias.size()) {
  for (std::size_t word = 0; word < words_; ++word) std::copy_n(&rows[word * dimensions_], dimensions_, row(word));
  std::ranges::copy(bias, this->bias());
}

void Model::randomise(float deviation, CounterRandom random, int threads) {
  // The sum of four uniform 16-bit numbers is near enough to normal, and the same on every machine.
  constexpr float deviation_of_sum = 37837.2F;
  const float scale = deviation / deviation_of_sum;
  const auto fill = [&](std::size_t first, std::size_t count) {
    for (std::size_t word = first; word < first + count; ++word) {
      for (std::size_t i = 0; i < dimensions_; ++i) {
        const std::uint64_t bits = random(word * dimensions_ + i);
        const auto sum =
            static_cast<int>((bits & 0xffff) + (bits >> 16 & 0xffff) + (bits >> 32 & 0xffff) + (bits >> 48));
        row(word)[i] = static_cast<float>(sum - 2 * 0xffff) * scale;
      }
      std::fill(row(word) + dimensions_, row(word) + stride(), 0);  // a run that diverged leaves NaN here too
    }
  };
  constexpr std::size_t words_a_task = 256;
  parallel_for(words_, words_a_task, fill, threads);
  std::fill_n(bias(), stride(), 0);
}

void Model::copy_from(const Model& other, int threads) {
  if (words_ != other.words_ || dimensions_ != other.dimensions_) *this = Model(other.words_, other.dimensions_);
  constexpr std::size_t bytes_a_task = std::size_t{1} << 20;
  parallel_for(
      memory_.size(), bytes_a_task,
      [&](std::size_t first, std::size_t count) {
        std::memcpy(memory_.data() + first, other.memory_.data() + first, count);
      },
      threads);
}

void Model::embed(SparseVector document, float* semantic) const {
  std::copy_n(bias(), stride(), semantic);
  add_rows(*this, document, semantic);
}

double distance(const Model& a, const Model& b) {
  double squares = 0;
  for (std::size_t i = 0; i < (a.words() + 1) * a.stride(); ++i) {
    const double difference = a.row(0)[i] - b.row(0)[i];
    squares += difference * difference;
  }
  return std::sqrt(squares);
}

}  // namespace breakeven::ssi
