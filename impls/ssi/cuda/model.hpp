#pragma once

#include <cstddef>
#include <cstdint>

#include "harness/runtime/backend.hpp"

namespace breakeven::ssi {

/// A view of a Model's rows in GPU memory.
struct DeviceModel {
  float* rows;
  std::uint32_t words;
  std::uint32_t dimensions;
  std::uint32_t stride;

  BREAKEVEN_HOST_DEVICE float* row(std::uint32_t word) const { return rows + std::size_t{word} * stride; }
  BREAKEVEN_HOST_DEVICE float* bias() const { return row(words); }
};

/// One element of a sparse vector.
struct alignas(8) Entry {
  std::uint32_t index;
  float weight;
};

}  // namespace breakeven::ssi
