#pragma once

#include <algorithm>

#include "harness/runtime/cuda.hpp"

namespace breakeven {

/// Typed GPU memory that grows on demand, with some slack so that similar demands do not each reallocate.
template <class T>
class DeviceArray {
 public:
  /// Makes room for `count` elements. Growing drops the contents.
  T* reserve(std::size_t count) {
    if (count > capacity()) buffer_.reserve((count + count / 8) * sizeof(T));
    return data();
  }

  /// Makes room for `count` elements, and keeps the first `kept` as `stream` leaves them.
  T* grow(std::size_t count, std::size_t kept, cudaStream_t stream) {
    if (kept == 0 || count <= capacity()) return reserve(count);
    DeviceBuffer larger(std::max(count, capacity() + capacity() / 2) * sizeof(T));
    copy_async(larger.data(), data(), kept * sizeof(T), stream);
    synchronize(stream);
    buffer_ = std::move(larger);
    return data();
  }

  /// Sets every byte of the first `count` elements.
  T* fill(std::size_t count, int byte, cudaStream_t stream) {
    reserve(count);
    if (count > 0) check_cuda(cudaMemsetAsync(data(), byte, count * sizeof(T), stream), "filling GPU memory");
    return data();
  }

  T* assign(const T* values, std::size_t count, cudaStream_t stream) {
    copy_async(reserve(count), values, count * sizeof(T), stream);
    return data();
  }

  T* data() const { return buffer_.data<T>(); }
  std::size_t capacity() const { return buffer_.size() / sizeof(T); }

 private:
  DeviceBuffer buffer_;
};

}  // namespace breakeven
