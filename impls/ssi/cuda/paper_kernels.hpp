#pragma once

#include "harness/runtime/cuda.hpp"
#include "impls/ssi/cuda/model.hpp"
#include "impls/ssi/ssi.hpp"

namespace breakeven::ssi::paper {

inline constexpr std::size_t constant_bytes = std::size_t{64} << 10;
inline constexpr unsigned parts_a_document = 8;  ///< each goes to a block

/// Where a document lies in a package, counted in entries.
struct alignas(Entry) Extent {
  std::uint32_t first;
  std::uint32_t size;
};

/// What the host sends for some iterations: the three documents of each one's triple.
struct Package {
  /// The entries in global memory, or null if they are in constant memory.
  const Entry* global;
  unsigned iterations;
  /// If true, the documents' extents lie at the start of the entries. Otherwise they are in `extents`.
  bool has_header;
  Extent extents[3 * most_paper_relaxation];  // NOLINT(modernize-avoid-c-arrays): kernels index it
};

/// Three gradients for each iteration whose bit is set in `iterations`.
struct Gradients {
  std::uint32_t iterations;
  /// The gradients in global memory, or null if they are in constant memory, from `offset` bytes on.
  const float* global;
  std::uint32_t offset;
};

void copy_to_constant(std::size_t offset, const void* source, std::size_t bytes, cudaStream_t stream);

/// Writes three semantic vectors an iteration. `partial` needs room for parts_a_document times as many.
void forward(const Package& package, DeviceModel model, float* partial, float* semantic, cudaStream_t stream);

/// Adds the gradients to U, and with `bias` to b. Without `atomics`, iterations that share a word may lose an update.
void backward(const Package& package, Gradients gradients, DeviceModel model, bool bias, bool atomics,
              cudaStream_t stream);

}  // namespace breakeven::ssi::paper
