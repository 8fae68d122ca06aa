#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "harness/runtime/system.hpp"

namespace breakeven {

/// Zeroed, page-aligned host memory, on huge pages where the kernel offers them. Its pages are faulted in by
/// `threads` threads, so that no measurement pays for a first touch.
class HostBuffer {
 public:
  HostBuffer() = default;

  /// Throws std::bad_alloc if the system refuses the memory.
  explicit HostBuffer(std::size_t bytes, int threads = usable_threads());

  /// Locks the pages and maps them for the GPU, unless that is done already. This is many times quicker than
  /// cudaMallocHost. Throws as gpu::pin does.
  void pin();

  /// These views last as long as the buffer. Moving the buffer does not move its memory.
  std::byte* data() const { return memory_.get(); }
  std::size_t size() const { return size_; }
  std::span<std::byte> bytes() const { return {data(), size_}; }

  /// Views the memory as the whole elements of type `T` that fit.
  template <class T>
  std::span<T> as() const {
    return {reinterpret_cast<T*>(data()), size_ / sizeof(T)};
  }

 private:
  struct Release {
    void* mapping;
    std::size_t mapped_bytes;
    bool pinned;
    void operator()(std::byte* data) const noexcept;
  };
  std::unique_ptr<std::byte, Release> memory_;
  std::size_t size_ = 0;
};

/// Returns a new buffer that is pinned. Throws as the constructor and pin() do.
HostBuffer pinned_buffer(std::size_t bytes, int threads = usable_threads());

/// Returns a pageable copy of `bytes`, made on all threads. Throws std::bad_alloc.
HostBuffer copy_of(std::span<const std::byte> bytes);

}  // namespace breakeven
