#include "harness/runtime/cuda.hpp"

#include <fmt/format.h>
#include <nvtx3/nvToolsExtCudaRt.h>

#include <cstdio>

namespace breakeven {
namespace {

struct LiveStreams {
  std::mutex mutex;
  std::map<cudaStream_t, std::string> names;
};

LiveStreams& live_streams() {
  static auto* const streams = new LiveStreams;  // never destroyed, since a static engine's streams may outlast it
  return *streams;
}

}  // namespace

void check_cuda(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the next launch would be blamed for it
  throw CudaError(fmt::format("CUDA error in {}: {}", doing, cudaGetErrorString(status)));
}

void check_cuda_quietly(cudaError_t status, const char* doing) noexcept {
  // After a fault every call fails, and the fault is already on its way up.
  if (status == cudaSuccess || status == cudaErrorCudartUnloading || std::uncaught_exceptions() > 0) return;
  std::fprintf(stderr, "CUDA error in %s: %s\n", doing, cudaGetErrorString(status));
}

int current_device() {
  int device = 0;
  check_cuda(cudaGetDevice(&device), "finding the current GPU");
  return device;
}

int device_attribute(cudaDeviceAttr attribute) {
  int value = 0;
  check_cuda(cudaDeviceGetAttribute(&value, attribute, current_device()), "reading a GPU attribute");
  return value;
}

std::byte* pinned_address(std::span<const std::byte> bytes) {
  if (bytes.empty()) return nullptr;
  const auto address_of = [](const std::byte& byte) {
    cudaPointerAttributes attributes{};
    check_cuda(cudaPointerGetAttributes(&attributes, &byte), "classifying an address");
    return attributes.type == cudaMemoryTypeHost ? static_cast<std::byte*>(attributes.devicePointer) : nullptr;
  };
  return address_of(bytes.back()) == nullptr ? nullptr : address_of(bytes.front());
}

void copy_async(void* destination, const void* source, std::size_t bytes, cudaStream_t stream) {
  if (bytes > 0) check_cuda(cudaMemcpyAsync(destination, source, bytes, cudaMemcpyDefault, stream), "a copy");
}

void synchronize(cudaStream_t stream) { check_cuda(cudaStreamSynchronize(stream), "waiting for a stream"); }

void CudaRelease::operator()(cudaStream_t stream) const noexcept {
  const std::lock_guard lock(live_streams().mutex);
  live_streams().names.erase(stream);
  check_cuda_quietly(cudaStreamDestroy(stream), "destroying a stream");
}

Stream::Stream(const std::string& name, Priority priority) {
  cudaStream_t stream = nullptr;
  check_cuda(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, priority == Priority::high ? -1 : 0),
             "creating a stream");
  stream_.reset(stream);
  nvtxNameCudaStreamA(stream, name.c_str());
  const std::lock_guard lock(live_streams().mutex);
  live_streams().names[stream] = name;
}

std::map<cudaStream_t, std::string> stream_names() {
  const std::lock_guard lock(live_streams().mutex);
  return live_streams().names;
}

Event::Event(unsigned flags) {
  cudaEvent_t event = nullptr;
  check_cuda(cudaEventCreateWithFlags(&event, flags), "creating an event");
  event_.reset(event);
}

void Event::record(cudaStream_t stream) { check_cuda(cudaEventRecord(event_.get(), stream), "recording an event"); }

void Event::wait() const { check_cuda(cudaEventSynchronize(event_.get()), "waiting for an event"); }

void Event::hold_up(cudaStream_t stream) const {
  check_cuda(cudaStreamWaitEvent(stream, event_.get()), "making a stream wait");
}

double Event::seconds_since(const Event& start) const {
  wait();
  float milliseconds = 0;
  check_cuda(cudaEventElapsedTime(&milliseconds, start.event_.get(), event_.get()), "timing events");
  return static_cast<double>(milliseconds) / 1000;
}

}  // namespace breakeven
