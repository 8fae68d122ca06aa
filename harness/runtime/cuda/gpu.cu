#include <array>

#include "harness/runtime/cuda.hpp"
#include "harness/runtime/gpu.hpp"

namespace breakeven::gpu {
namespace {

__global__ void probe_kernel() {}

std::string version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

}  // namespace

bool built() { return true; }

int count() {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) == cudaSuccess) return devices;
  cudaGetLastError();
  return 0;
}

std::string select(int device) {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) return "no NVIDIA driver was found";
  int devices = 0;
  cudaError_t status = cudaGetDeviceCount(&devices);
  if (status == cudaSuccess && device >= devices) {
    return "there is no GPU " + std::to_string(device) + ": this process sees " + std::to_string(devices);
  }
  if (status == cudaSuccess) status = cudaSetDevice(device);
  cudaFuncAttributes attributes{};
  if (status == cudaSuccess) status = cudaFuncGetAttributes(&attributes, probe_kernel);
  if (status == cudaSuccess) return "";
  cudaGetLastError();
  return std::string("the GPU cannot be used: ") + cudaGetErrorString(status);
}

int current() { return current_device(); }

Properties properties() {
  cudaDeviceProp device{};
  check_cuda(cudaGetDeviceProperties(&device, current_device()), "reading the GPU's properties");
  std::array<char, 32> address{};
  check_cuda(cudaDeviceGetPCIBusId(address.data(), address.size(), current_device()), "reading the GPU's address");
  int driver = 0;
  check_cuda(cudaDriverGetVersion(&driver), "reading the driver's version");
  Properties result{.name = device.name,
                    .pci_address = address.data(),
                    .compute_capability = std::to_string(device.major) + "." + std::to_string(device.minor),
                    .driver_version = version_text(driver),
                    .runtime_version = version_text(CUDART_VERSION),
                    .multiprocessors = device.multiProcessorCount,
                    .l2_bytes = static_cast<std::size_t>(device.l2CacheSize)};
  check_cuda(cudaMemGetInfo(&result.free_bytes, &result.memory_bytes), "reading the GPU's free memory");
  return result;
}

void synchronize() { check_cuda(cudaDeviceSynchronize(), "waiting for the GPU"); }

std::shared_ptr<char> allocate(std::size_t bytes) {
  const auto buffer = std::make_shared<DeviceBuffer>(bytes);
  return {buffer, buffer->data<char>()};
}

std::string fetch(std::span<const char> bytes) {
  std::string copy(bytes.size(), '\0');
  const Stream stream;
  copy_async(copy.data(), bytes.data(), bytes.size(), stream.get());
  breakeven::synchronize(stream.get());
  return copy;
}

void pin(void* data, std::size_t bytes) {
  // Portable memory is pinned for every GPU, so a thread with another GPU may use a result and free it.
  check_cuda(cudaHostRegister(data, bytes, cudaHostRegisterMapped | cudaHostRegisterPortable), "pinning host memory");
}

void unpin(void* data) noexcept { check_cuda_quietly(cudaHostUnregister(data), "unpinning host memory"); }

}  // namespace breakeven::gpu
