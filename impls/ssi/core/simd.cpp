// The dense side of each product stays in registers, while the rows of U stream past it.
#include "impls/ssi/core/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "impls/ssi/core/simd.cpp"
#include <hwy/foreach_target.h>  // must precede highway.h

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace breakeven::ssi::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, 16> tag;
constexpr std::size_t lanes = hn::MaxLanes(tag);

/// Works on `count` registers' worth of columns. It adds rows into `dense`, or else `dense` into the rows.
template <std::size_t count, class Row, class Dense>
HWY_INLINE void sweep(Row* rows, std::size_t stride, SparseVector vector, Dense* dense) {
  constexpr bool reads = std::is_const_v<Row>;
  hn::Vec<decltype(tag)> held[count];
#pragma GCC unroll 16
  for (std::size_t k = 0; k < count; ++k) held[k] = hn::LoadU(tag, dense + k * lanes);
  for (std::size_t i = 0; i < vector.size; ++i) {
    Row* row = rows + vector.words[i] * stride;
    const auto weight = hn::Set(tag, vector.weights[i]);
#pragma GCC unroll 16
    for (std::size_t k = 0; k < count; ++k) {
      if constexpr (reads) {
        held[k] = hn::MulAdd(weight, hn::Load(tag, row + k * lanes), held[k]);
      } else {
        hn::Store(hn::MulAdd(weight, held[k], hn::Load(tag, row + k * lanes)), tag, row + k * lanes);
      }
    }
  }
  if constexpr (reads) {
#pragma GCC unroll 16
    for (std::size_t k = 0; k < count; ++k) hn::StoreU(held[k], tag, dense + k * lanes);
  }
}

/// Thirteen registers fit every instruction set, and divide the paper's 200 dimensions once they are padded to 208.
constexpr std::size_t wide = 13;
constexpr std::size_t narrow = 4;

/// Goes through all columns, in the widest sweeps that fit.
template <class Row, class Dense>
HWY_INLINE void sweep_all(Row* rows, std::size_t stride, SparseVector vector, Dense* dense) {
  std::size_t done = 0;
  for (; done + wide * lanes <= stride; done += wide * lanes) sweep<wide>(rows + done, stride, vector, dense + done);
  for (; done + narrow * lanes <= stride; done += narrow * lanes)
    sweep<narrow>(rows + done, stride, vector, dense + done);
  for (; done < stride; done += lanes) sweep<1>(rows + done, stride, vector, dense + done);
}

void read_rows(const Model& model, SparseVector vector, float* sums) {
  sweep_all(model.row(0), model.stride(), vector, sums);
}

void write_rows(Model& model, SparseVector vector, const float* gradient) {
  sweep_all(model.row(0), model.stride(), vector, gradient);
}

float dense_dot(const float* a, const float* b, std::size_t stride) {
  auto sum = hn::Zero(tag);
  for (std::size_t i = 0; i < stride; i += lanes) sum = hn::MulAdd(hn::LoadU(tag, a + i), hn::LoadU(tag, b + i), sum);
  return hn::GetLane(hn::SumOfLanes(tag, sum));
}

}  // namespace breakeven::ssi::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace breakeven::ssi {

HWY_EXPORT(read_rows);
HWY_EXPORT(write_rows);
HWY_EXPORT(dense_dot);

void add_rows(const Model& model, SparseVector vector, float* sums) {
  HWY_DYNAMIC_DISPATCH(read_rows)(model, vector, sums);
}

void add_to_rows(Model& model, SparseVector vector, const float* gradient) {
  HWY_DYNAMIC_DISPATCH(write_rows)(model, vector, gradient);
}

float dot(const float* a, const float* b, std::size_t stride) { return HWY_DYNAMIC_DISPATCH(dense_dot)(a, b, stride); }

}  // namespace breakeven::ssi
#endif
