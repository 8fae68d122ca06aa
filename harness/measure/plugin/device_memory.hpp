#pragma once

#include <memory>
#include <vector>

#include "harness/runtime/backend.hpp"

namespace breakeven {

/// Owns a resident case's arrays in GPU memory, which last as long as it does. Every call waits for the stream, so none
/// belongs on the clock. Code that uses it also builds without CUDA, where every call throws an InputError.
class DeviceMemory {
 public:
  explicit DeviceMemory(StreamHandle stream) : stream_(stream) {}

  /// Returns room for `count` uninitialised elements.
  template <class T>
  T* allocate(std::size_t count) {
    return static_cast<T*>(allocate_bytes(count * sizeof(T)));
  }

  /// Returns a copy of a host array in GPU memory.
  template <class T>
  T* upload(const T* values, std::size_t count) {
    T* array = allocate<T>(count);
    copy(array, values, count);
    return array;
  }

  /// Copies in whichever direction the two addresses imply.
  template <class T>
  void copy(T* to, const T* from, std::size_t count) const {
    copy_bytes(to, from, count * sizeof(T));
  }

  /// Sets every bit of an output in GPU memory, so that whatever the next step leaves unwritten shows. A null array is
  /// left alone, since an engine has no output before its first step.
  template <class T>
  void poison(T* array, std::size_t count) const {
    if (array != nullptr && count > 0) poison_bytes(array, count * sizeof(T));
  }

 private:
  void* allocate_bytes(std::size_t bytes);
  void copy_bytes(void* to, const void* from, std::size_t bytes) const;
  void poison_bytes(void* array, std::size_t bytes) const;

  StreamHandle stream_;
  /// Each is a DeviceBuffer, whose header needs the CUDA toolkit.
  std::vector<std::shared_ptr<void>> buffers_;
};

}  // namespace breakeven
