#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>

namespace breakeven {

/// Anonymous memory that grows by remapping, so growth never holds two copies. Pages cost nothing until touched.
class GrowingMemory {
 public:
  GrowingMemory() = default;
  GrowingMemory(GrowingMemory&& other) noexcept { swap(other); }
  GrowingMemory& operator=(GrowingMemory&& other) noexcept {
    swap(other);
    return *this;
  }
  ~GrowingMemory();

  /// Makes room for `bytes`. Growing keeps the contents, but unpins them and may move them. Throws std::bad_alloc.
  void reserve(std::size_t bytes);

  /// Gives back the pages after the first `bytes`, and unpins all.
  void shrink(std::size_t bytes);

  /// Locks the first `bytes` for the GPU, until unpin() or until the memory next grows. Throws as gpu::pin does.
  void pin(std::size_t bytes);
  void unpin() noexcept;

  /// Returns the memory, which lasts until it next grows or is destroyed.
  void* data() const { return data_; }

 private:
  void swap(GrowingMemory& other) noexcept;

  void* data_ = nullptr;
  std::size_t capacity_ = 0;
  std::size_t pinned_ = 0;
};

/// A vector for large results: resizing neither copies nor initialises, so `T` must be a plain type. Pointers and
/// references into it last until a resize() goes beyond every earlier size. Indexes are not checked.
template <class T>
class HostArray {
 public:
  HostArray() = default;
  HostArray(HostArray&& other) noexcept : memory_(std::move(other.memory_)), size_(std::exchange(other.size_, 0)) {}
  HostArray& operator=(HostArray&& other) noexcept {
    memory_ = std::move(other.memory_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~HostArray() = default;

  /// Keeps the elements that remain. Shrinking frees no memory. Throws std::bad_alloc.
  void resize(std::size_t size) {
    memory_.reserve(size * sizeof(T));
    size_ = size;
  }

  /// Gives back the memory beyond the present elements, and unpins them.
  void shrink_to_fit() { memory_.shrink(bytes()); }

  /// Copies elements to the end. They must not lie in this array. Throws std::bad_alloc.
  void append(std::span<const T> more) {
    resize(size_ + more.size());
    std::copy(more.begin(), more.end(), end() - more.size());
  }

  /// Locks the present elements for the GPU, until unpin() or until the array next grows. Throws as gpu::pin does.
  void pin() { memory_.pin(bytes()); }
  void unpin() { memory_.unpin(); }

  T* data() { return static_cast<T*>(memory_.data()); }
  const T* data() const { return static_cast<const T*>(memory_.data()); }
  std::size_t size() const { return size_; }
  std::size_t bytes() const { return size_ * sizeof(T); }

  T& operator[](std::size_t index) { return data()[index]; }
  const T& operator[](std::size_t index) const { return data()[index]; }
  T* begin() { return data(); }
  T* end() { return data() + size_; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }

 private:
  GrowingMemory memory_;
  std::size_t size_ = 0;
};

}  // namespace breakeven
