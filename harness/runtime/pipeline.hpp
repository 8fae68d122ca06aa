#pragma once

#include <atomic>
#include <functional>
#include <span>
#include <vector>

#include "harness/runtime/cuda.hpp"
#include "harness/runtime/host_buffer.hpp"

namespace breakeven {

/// Streams host data through the GPU in chunks, so that staging, upload, kernels and download overlap.
/// A chunk travels along one lane: a stream, a device buffer and, where needed, pinned buffers.
///
/// Call it with the GPU selected that was current at its creation. It throws a CudaError if CUDA fails, and passes on
/// what the caller's functions throw. No copy is under way once a call has ended, and the pipeline stays usable.
class StagedPipeline {
 public:
  struct Shape {
    std::size_t input_bytes;   ///< the most that a chunk uploads
    std::size_t output_bytes;  ///< the most that a chunk downloads
    std::size_t device_bytes;  ///< a lane's device buffer; the upload lands at its start
    int lanes;                 ///< for each host thread
    int threads;
  };

  /// The phases under which the four steps are timed. They must outlive the pipeline.
  struct Labels {
    const PhaseLabel& stage;
    const PhaseLabel& upload;
    const PhaseLabel& download;
    const PhaseLabel& unstage;
  };

  struct Chunk {
    std::span<const std::byte> input;
    std::span<std::byte> output;
  };

  /// With more than one thread, both functions are called from all of them, and chunks start in no fixed order.
  struct Job {
    std::size_t chunks;
    bool stage_input;   ///< copy input into a pinned buffer first, as pageable memory needs
    bool stage_output;  ///< download into a pinned buffer and copy from there
    std::function<Chunk(std::size_t index)> locate;
    /// Enqueues a chunk's kernels, and returns where in the lane's device buffer its output will be.
    std::function<const std::byte*(std::size_t index, std::byte* device, cudaStream_t stream)> process;
  };

  /// Allocates the lanes' device buffers. Pinned buffers wait for the first job that needs them.
  StagedPipeline(const Shape& shape, const Labels& labels);

  /// Returns once all output is in place. Throws a std::logic_error if a chunk is larger than the Shape allows.
  void run(const Job& job);

  /// Returns the size of its device and pinned memory together.
  std::size_t working_bytes() const;

 private:
  struct Lane {
    Stream stream{"lane"};
    Event uploaded{cudaEventDisableTiming};
    std::byte* staged_input = nullptr;
    std::byte* staged_output = nullptr;
    std::byte* device = nullptr;
    std::span<std::byte> awaited_output;
    std::size_t awaited_batch = 0;
  };

  void allocate_staging(const Job& job);
  void drive(const Job& job, std::span<Lane> lanes, std::atomic<std::size_t>& next);
  void send(const Job& job, std::size_t index, Lane& lane) const;
  void collect(Lane& lane) const;

  Shape shape_;
  Labels labels_;
  DeviceBuffer device_;
  HostBuffer staged_input_;
  HostBuffer staged_output_;
  std::vector<Lane> lanes_;
};

}  // namespace breakeven
