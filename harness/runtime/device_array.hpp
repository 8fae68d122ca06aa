#pragma once

#include <algorithm>

#include "harness/runtime/cuda.hpp"

namespace breakeven {

/// Typed GPU memory that grows on demand, with some slack so that similar demands do not each reallocate.
///
/// Each function returns the first element. That address lasts until the array next grows, or is destroyed. Growing
/// waits for the GPU, and throws a CudaError, or what the caller's allocator throws, if there is no memory.
template <class T>
class DeviceArray {
 public:
  /// Makes room for `count` elements. Growing drops the contents.
  T* reserve(std::size_t count) {
    if (count > capacity()) buffer_.reserve((count + count / 8) * sizeof(T));
    return data();
  }

  /// Makes room for `count` elements, and keeps the first `kept` as `stream` leaves them. Growing waits for it.
  T* grow(std::size_t count, std::size_t kept, cudaStream_t stream) {
    if (kept == 0 || count <= capacity()) return reserve(count);
    DeviceBuffer larger(std::max(count, capacity() + capacity() / 2) * sizeof(T));
    copy_async(larger.data(), data(), kept * sizeof(T), stream);
    synchronize(stream);
    buffer_ = std::move(larger);
    return data();
  }

  /// Reserves `count` elements, and enqueues the setting of each of their bytes to `byte`.
  T* fill(std::size_t count, int byte, cudaStream_t stream) {
    reserve(count);
    if (count > 0) check_cuda(cudaMemsetAsync(data(), byte, count * sizeof(T), stream), "filling GPU memory");
    return data();
  }

  /// Reserves `count` elements, and enqueues a copy of `values`, which must stay valid until `stream` has done it.
  T* assign(const T* values, std::size_t count, cudaStream_t stream) {
    copy_async(reserve(count), values, count * sizeof(T), stream);
    return data();
  }

  T* data() const { return buffer_.data<T>(); }

  /// Returns how many elements fit without growing.
  std::size_t capacity() const { return buffer_.size() / sizeof(T); }

 private:
  DeviceBuffer buffer_;
};

}  // namespace breakeven
