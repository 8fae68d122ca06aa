#pragma once

#include "harness/runtime/device_array.hpp"
#include "impls/xml/core/thinning.hpp"

namespace breakeven::xml {

/// Thins pieces on the GPU, and owns the memory for that.
class Thinner {
 public:
  /// Waits for `stream`. Returns text on the GPU, which lasts until the next call, or is the piece itself.
  std::span<const char> thin(const Thinning& piece, cudaStream_t stream);

 private:
  DeviceArray<std::uint64_t> starts_;
  DeviceArray<std::uint64_t> before_;
  DeviceArray<std::byte> scratch_;
  DeviceArray<char> text_;
};

}  // namespace breakeven::xml
