#pragma once

#include "harness/runtime/cuda.hpp"

namespace breakeven {

/// Sets every bit of an output in GPU memory, so that whatever the next step leaves unwritten shows. The array is null
/// before the first step.
template <class T>
void poison_on_device(T* array, std::size_t count, cudaStream_t stream) {
  if (array != nullptr && count > 0)
    check_cuda(cudaMemsetAsync(array, 0xff, count * sizeof(T), stream), "poisoning the output");
}

}  // namespace breakeven
