#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

/// What code that also builds without CUDA may ask of the GPU. A function here that can throw does so with a CudaError
/// if CUDA fails, and with an InputError in a build without CUDA.
namespace breakeven::gpu {

/// Returns whether this build has CUDA. It is the only call here that leaves the driver alone, and it does not throw.
bool built();

/// Returns how many GPUs this process sees, or 0 if CUDA cannot start. It does not throw.
int count();

/// Makes `device` this thread's GPU. Returns why it cannot run this build's kernels, or an empty string if it can.
/// It does not throw.
std::string select(int device);

/// Returns the number of this thread's GPU.
int current();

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

/// Describes this thread's GPU, with the memory that is free now.
Properties properties();

/// Selects `device` for a user who has not asked for a GPU. Returns false if it cannot be used or has little room.
inline bool select_unasked(int device) {
  constexpr std::size_t least_free_bytes = std::size_t{2} << 30;
  return select(device).empty() && properties().free_bytes >= least_free_bytes;
}

/// Waits for all work on this thread's GPU, and throws if any of it faulted.
void synchronize();

/// Returns uninitialised memory on this thread's GPU.
std::shared_ptr<char> allocate(std::size_t bytes);

/// Returns a copy of bytes in GPU memory, which no kernel may still be writing.
std::string fetch(std::span<const char> bytes);

/// Locks host memory and maps it for every GPU, until unpin(). Throws if any of it is pinned already.
void pin(void* data, std::size_t bytes);

/// Undoes pin(), given the same address. Call it before the memory is freed.
void unpin(void* data) noexcept;

}  // namespace breakeven::gpu
