#include "tests/simulated_gpu.hpp"

#include <atomic>
#include <boost/test/unit_test.hpp>
#include <future>
#include <optional>
#include <set>

#include "harness/runtime/cuda.hpp"

namespace {

constexpr int real_gpu = 0;
constexpr int other_gpu = 1;

/// What one thread is made to see. It is empty outside the functions of simulated_gpu.hpp.
struct Simulation {
  std::optional<int> current_gpu;
  std::optional<int> shared_bytes;
  std::optional<std::size_t> allocations_left;
  std::size_t calls_on_other_gpu = 0;
  std::set<cudaStream_t> copying_streams;
};
thread_local Simulation* active = nullptr;

std::atomic<std::size_t> cuda_mallocs{0};

void simulate(Simulation& simulation, const std::function<void()>& work) try {
  active = &simulation;
  work();
  active = nullptr;
} catch (...) {
  active = nullptr;
  throw;
}

void note_use_of_gpu() {
  if (active != nullptr && active->current_gpu == other_gpu) ++active->calls_on_other_gpu;
}

}  // namespace

// With --wrap=NAME, the linker gives callers __wrap_NAME, and calls the library's own function __real_NAME.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {

decltype(cudaGetDevice) __real_cudaGetDevice;
decltype(cudaSetDevice) __real_cudaSetDevice;
decltype(cudaDeviceGetAttribute) __real_cudaDeviceGetAttribute;
decltype(cudaMalloc) __real_cudaMalloc;
decltype(cudaMemcpyAsync) __real_cudaMemcpyAsync;
decltype(cudaStreamSynchronize) __real_cudaStreamSynchronize;
decltype(cudaGetLastError) __real_cudaGetLastError;

cudaError_t __wrap_cudaGetDevice(int* device) {
  if (active == nullptr || !active->current_gpu) return __real_cudaGetDevice(device);
  *device = *active->current_gpu;
  return cudaSuccess;
}

cudaError_t __wrap_cudaSetDevice(int device) {
  if (active == nullptr || !active->current_gpu) return __real_cudaSetDevice(device);
  active->current_gpu = device;
  return __real_cudaSetDevice(real_gpu);
}

cudaError_t __wrap_cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  if (active == nullptr || !active->shared_bytes || attribute != cudaDevAttrMaxSharedMemoryPerBlockOptin)
    return __real_cudaDeviceGetAttribute(value, attribute, device);
  *value = *active->shared_bytes;
  return cudaSuccess;
}

cudaError_t __wrap_cudaMalloc(void** memory, std::size_t bytes) {
  note_use_of_gpu();
  ++cuda_mallocs;
  if (active != nullptr && active->allocations_left) {
    if (*active->allocations_left == 0) return cudaErrorMemoryAllocation;
    --*active->allocations_left;
  }
  return __real_cudaMalloc(memory, bytes);
}

cudaError_t __wrap_cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                                   cudaStream_t stream) {
  note_use_of_gpu();
  if (active != nullptr) active->copying_streams.insert(stream);
  return __real_cudaMemcpyAsync(to, from, bytes, kind, stream);
}

cudaError_t __wrap_cudaStreamSynchronize(cudaStream_t stream) {
  note_use_of_gpu();
  if (active != nullptr) active->copying_streams.erase(stream);
  return __real_cudaStreamSynchronize(stream);
}

/// Every launch is followed by this call.
cudaError_t __wrap_cudaGetLastError() {
  note_use_of_gpu();
  return __real_cudaGetLastError();
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace breakeven::testing {

void call_from_another_gpu(const std::function<void()>& work) {
  Simulation simulation{.current_gpu = other_gpu};
  std::async(std::launch::async, [&] { simulate(simulation, work); }).get();
  BOOST_TEST(simulation.calls_on_other_gpu == 0U);
  BOOST_TEST((simulation.current_gpu == other_gpu));
}

void with_shared_memory(int bytes, const std::function<void()>& work) {
  Simulation simulation{.shared_bytes = bytes};
  simulate(simulation, work);
}

bool runs_out_of_memory_after(std::size_t allocations, const std::function<void()>& work) {
  Simulation simulation{.allocations_left = allocations};
  try {
    simulate(simulation, work);
    return false;
  } catch (const CudaError&) {
    BOOST_TEST(simulation.copying_streams.empty(),
               "a copy may still be running, after " << allocations << " allocations");
    return true;
  }
}

std::size_t calls_of_cuda_malloc() { return cuda_mallocs; }

}  // namespace breakeven::testing
