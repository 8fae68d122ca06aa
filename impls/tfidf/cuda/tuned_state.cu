// Kernels write these few words to pinned memory. A copy between two kernels would leave the GPU idle for longer, while
// the stream changes engines.
#include "harness/runtime/kernel.cuh"
#include "impls/tfidf/cuda/tuned_state.hpp"

namespace breakeven::tfidf {
namespace {

__global__ void send_counters(const std::uint64_t* counters, std::uint64_t* host) {
  host[threadIdx.x] = counters[threadIdx.x];
}

__global__ void send_two(const std::uint64_t* first, const std::uint64_t* second, std::uint64_t* host) {
  host[threadIdx.x] = *(threadIdx.x == 0 ? first : second);
}

}  // namespace

void EngineState::request() {
  launch("send_counters", send_counters, {1, sizeof(Counters) / sizeof(std::uint64_t)}, stream,
         device_.data<std::uint64_t>(), arriving_on_gpu_);
  arrived_.record(stream);
}

std::pair<std::uint64_t, std::uint64_t> EngineState::fetch(const std::uint64_t* first, const std::uint64_t* second) {
  launch("send_two", send_two, {1, 2}, stream, first, second, arriving_on_gpu_);
  synchronize(stream);
  return {arriving_.as<std::uint64_t>()[0], arriving_.as<std::uint64_t>()[1]};
}

}  // namespace breakeven::tfidf
