#pragma once

#include <cstddef>
#include <functional>

/// Brings about, on any one GPU, what otherwise takes a second GPU, an older one or a full one. The linker sends the
/// program's calls of a few CUDA functions through simulated_gpu.cpp, which passes them on unless a test asks for more.
namespace breakeven::testing {

/// Runs `work` on a new thread that seems to have another GPU selected. Checks that it selects the real one whenever it
/// allocates, copies, launches or waits, and that it ends with the other one.
void call_from_another_gpu(const std::function<void()>& work);

/// Runs `work` as if a block could have only so much shared memory.
void with_shared_memory(int bytes, const std::function<void()>& work);

/// Runs `work` with GPU memory running out after so many allocations. If that makes it throw, checks that it has waited
/// for each stream on which it started a copy, and returns true.
bool runs_out_of_memory_after(std::size_t allocations, const std::function<void()>& work);

/// Returns how often this process has called cudaMalloc, on all threads.
std::size_t calls_of_cuda_malloc();

}  // namespace breakeven::testing
