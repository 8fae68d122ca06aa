#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "harness/runtime/cuda.hpp"
#include "harness/runtime/host_buffer.hpp"

namespace breakeven {

/// Streams host data through the GPU in chunks, so that staging, upload, kernels and download overlap. To *stage* is to
/// copy into pinned memory, from which alone the GPU uploads at full speed.
///
/// Chunks take turns on a ring of *lanes*. A lane is a device buffer and, where needed, pinned buffers. run() takes
/// chunks that are independent of each other. run_in_order() takes chunks that each depend on the one before.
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

  /// A chunk for run_in_order().
  struct Input {
    std::span<const std::byte> bytes;
    /// A small array that travels with them, such as the offsets of their documents. It is always staged.
    std::span<const std::byte> table;
  };

  struct Sequence {
    cudaStream_t stream;  ///< the one on which `process` works
    bool stage_input;     ///< as in a Job
    /// Returns a chunk in host memory, or nothing at the end. Chunk `index - lanes` is done with by then, so a reader
    /// can fill as many pinned buffers of its own in turn, and leave staging off.
    std::function<std::optional<Input>(std::size_t index)> next;
    /// Works on a chunk's copy in GPU memory, which `stream` waits for. It must have finished with the copy when it
    /// returns. Returning false ends the sequence early.
    std::function<bool(std::size_t index, const Input& on_device)> process;
    std::size_t first_index = 0;
  };

  /// Makes a pipeline for run(). Each lane has a stream of its own.
  StagedPipeline(const Shape& shape, const Labels& labels);

  /// Makes a pipeline for run_in_order(). Its lanes share one stream for uploads, and grow to fit their chunks.
  /// `threads` threads stage each chunk together. That is timed only if there is a `stage` label. Throws a
  /// std::logic_error unless there is a lane and a thread.
  StagedPipeline(int lanes, int threads, const PhaseLabel& upload, const PhaseLabel* stage = nullptr);

  /// Returns once all output is in place. Throws a std::logic_error if a chunk is larger than the Shape allows.
  void run(const Job& job);

  /// Processes one chunk after another on the calling thread, while the next ones travel on the other lanes.
  void run_in_order(const Sequence& sequence);

  /// Returns the size of its device and pinned memory together.
  std::size_t working_bytes() const;

 private:
  struct Lane {
    cudaStream_t stream = nullptr;
    Event uploaded{cudaEventDisableTiming};
    /// These are parts of the pipeline's buffers, or the lane's own once it has grown.
    std::span<std::byte> staged_input;
    std::span<std::byte> staged_output;
    std::span<std::byte> device;
    HostBuffer grown_input;
    DeviceBuffer grown_device;
    Input on_device;
    std::span<std::byte> awaited_output;
    std::size_t awaited_batch = 0;
  };

  Input stage(Input input, bool stages_bytes, std::size_t index, Lane& lane) const;
  void upload(const Input& input, std::size_t index, Lane& lane) const;
  void drain() noexcept;

  void allocate_staging(const Job& job);
  void drive(const Job& job, std::span<Lane> lanes, std::atomic<std::size_t>& next);
  void send(const Job& job, std::size_t index, Lane& lane) const;
  void collect(Lane& lane) const;

  Shape shape_;
  int threads_a_chunk_ = 1;
  const PhaseLabel* stage_label_;
  const PhaseLabel* upload_label_;
  const PhaseLabel* download_label_ = nullptr;
  const PhaseLabel* unstage_label_ = nullptr;
  DeviceBuffer device_;
  HostBuffer staged_input_;
  HostBuffer staged_output_;
  std::vector<Stream> streams_;
  std::vector<Lane> lanes_;
};

}  // namespace breakeven
