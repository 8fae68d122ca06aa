// The steps are in core/grid. This file launches them.
#include "harness/runtime/cuda/scopes.hpp"
#include "harness/runtime/device_array.hpp"
#include "harness/runtime/kernel.cuh"
#include "impls/bzip2/core/grid/decoder.hpp"

namespace breakeven::bzip2 {
namespace {

template <class Step>
__global__ void run_step(std::size_t threads, Step step) {
  if (thread_index() < threads) step(thread_index());
}

template <class Kind, class Step>
__global__ void run_step_with_scratch(std::size_t threads, Step step) {
  __shared__ typename Kind::Scratch scratch[Kind::threads_together];
  if (thread_index() < threads) step(thread_index(), scratch[threadIdx.x]);
}

class Gpu {
 public:
  template <class T>
  using Array = DeviceArray<T>;

  struct Guard {
    DeviceScope scope;
    DrainOnException<1> drain;
  };

  Guard enter(StreamHandle stream) {
    stream_ = stream != nullptr ? stream : own_stream_.get();
    return {DeviceScope(device_), DrainOnException<1>({stream_})};
  }

  bool holds(const void* address) const {
    cudaPointerAttributes attributes{};
    if (address != nullptr) check_cuda(cudaPointerGetAttributes(&attributes, address), "locating a buffer");
    return attributes.type == cudaMemoryTypeDevice && attributes.device == device_;
  }

  void copy(void* to, const void* from, std::size_t bytes) const {
    if (bytes > 0) copy_async(to, from, bytes, stream_);
    synchronize(stream_);
  }

  template <class Work>
  void phase(const PhaseLabel& label, const Work& work) const {
    device_phase(label, stream_, 0, work);
  }

  template <class Step>
  void run(const char* name, std::size_t threads, const Step& step) const {
    // A step with a thread for each bzip2 block should spread over the multiprocessors.
    constexpr std::size_t few_threads = 1 << 14;
    launch(name, run_step<Step>, threads_for(threads, threads < few_threads ? warp_threads : 256), stream_, threads,
           step);
  }

  template <class Kind, class Step>
  void run_with_scratch(const char* name, std::size_t threads, const Step& step) const {
    launch(name, run_step_with_scratch<Kind, Step>, threads_for(threads, Kind::threads_together), stream_, threads,
           step);
  }

 private:
  int device_ = current_device();
  Stream own_stream_{"bzip2"};
  cudaStream_t stream_ = nullptr;
};

/// Enough blocks to fill each multiprocessor while the symbols are read, in at most half of the memory.
std::size_t usual_batch_blocks() {
  const std::size_t blocks_a_multiprocessor =
      device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor) /
      (sizeof(grid::ReadSymbols::Scratch) + device_attribute(cudaDevAttrReservedSharedMemoryPerBlock));
  constexpr std::size_t input_and_text_bytes = std::size_t{2} << 20;
  const std::size_t fitting = available_device_bytes() / 2 / (sizeof(grid::Workspace) + input_and_text_bytes);
  return std::clamp<std::size_t>(fitting, 1,
                                 blocks_a_multiprocessor * device_attribute(cudaDevAttrMultiProcessorCount));
}

}  // namespace

std::unique_ptr<BlockDecoder> make_cuda_decoder(std::size_t batch_blocks) {
  return std::make_unique<grid::Decoder<Gpu>>(batch_blocks > 0 ? batch_blocks : usual_batch_blocks());
}

}  // namespace breakeven::bzip2
