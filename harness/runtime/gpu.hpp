#pragma once

#include <cstddef>
#include <string>

/// What code that also builds without CUDA may ask of the GPU.
namespace breakeven::gpu {

/// Whether this build has CUDA. The only call here that leaves the driver alone.
bool built();

/// The GPUs that this process sees.
int count();

/// Makes `device` this thread's GPU. Returns why it cannot run this build's kernels, or nothing if it can.
std::string select(int device);

struct Properties {
  std::string name;
  std::string pci_address;
  std::string compute_capability;
  std::string driver_version;
  std::string runtime_version;
  int multiprocessors = 0;
  std::size_t memory_bytes = 0;
  std::size_t free_bytes = 0;
  std::size_t l2_bytes = 0;
};
Properties properties();

/// Waits for all work on the device, and throws if any of it faulted.
void synchronize();

void pin(void* data, std::size_t bytes);
void unpin(void* data) noexcept;

}  // namespace breakeven::gpu
