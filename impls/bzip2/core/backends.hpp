#pragma once

#include <vector>

#include "impls/bzip2/core/block.hpp"

namespace breakeven::bzip2 {

/// Where the text of a decoded block goes.
struct Placement {
  /// Its place among the marks of the last decode().
  std::uint32_t block;
  std::size_t offset;
};

/// What a backend does: it decodes whatever starts at some marks, side by side. The engine knows which of those are
/// blocks, and checks them.
class BlockDecoder {
 public:
  virtual ~BlockDecoder() = default;

  /// The most marks that decode() takes.
  virtual std::size_t batch_blocks() const = 0;

  /// Makes these bytes the window of the next three functions. They must last until then.
  virtual void load(std::span<const std::byte> window, StreamHandle stream) = 0;

  virtual Gap gap_at(std::uint64_t bit, bool is_in_stream) = 0;

  /// The first bit of each block mark, in order.
  virtual std::vector<std::uint64_t> marks() = 0;

  /// Keeps the packed text of each block, until the next call.
  virtual std::vector<Block> decode(std::span<const std::uint64_t> marks) = 0;

  /// Expands blocks into `output`, which they fill, and returns the CRC of each.
  virtual std::vector<std::uint32_t> write(std::span<const Placement> placements, std::span<char> output,
                                           StreamHandle stream) = 0;
};

/// In both, a batch of zero lets the backend choose.
std::unique_ptr<BlockDecoder> make_cpu_decoder(int threads, std::size_t batch_blocks);
std::unique_ptr<BlockDecoder> make_cuda_decoder(std::size_t batch_blocks);

/// Tests give it the GPU's decoder, run on the host.
std::unique_ptr<Engine> make_engine_on(std::unique_ptr<BlockDecoder> decoder);

}  // namespace breakeven::bzip2
