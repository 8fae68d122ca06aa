#include "harness/runtime/host_array.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <new>

#include "harness/runtime/gpu.hpp"
#include "harness/runtime/parallel.hpp"

namespace breakeven {

GrowingMemory::~GrowingMemory() {
  unpin();
  if (data_ != nullptr) munmap(data_, capacity_);
}

void GrowingMemory::swap(GrowingMemory& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(capacity_, other.capacity_);
  std::swap(pinned_, other.pinned_);
}

void GrowingMemory::reserve(std::size_t bytes) {
  if (bytes <= capacity_) return;
  unpin();
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const std::size_t wanted = std::max(bytes, capacity_ + capacity_ / 2);
  const std::size_t unit = wanted >= huge_page / 2 ? huge_page : std::size_t{64} << 10;
  const std::size_t capacity = divide_up(wanted, unit) * unit;
  void* data = data_ == nullptr ? mmap(nullptr, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                                : mremap(data_, capacity_, capacity, MREMAP_MAYMOVE);
  if (data == MAP_FAILED) throw std::bad_alloc();
  madvise(data, capacity, MADV_HUGEPAGE);
  data_ = data;
  capacity_ = capacity;
}

void GrowingMemory::shrink(std::size_t bytes) {
  unpin();
  // This is a whole number of pages on every processor.
  constexpr std::size_t unit = std::size_t{64} << 10;
  const std::size_t capacity = std::max(unit, divide_up(bytes, unit) * unit);
  if (capacity < capacity_ && mremap(data_, capacity_, capacity, 0) != MAP_FAILED) capacity_ = capacity;
}

void GrowingMemory::pin(std::size_t bytes) {
  if (bytes <= pinned_) return;
  unpin();
  // The driver would fault fresh pages in on one thread. Writing each page's first byte again keeps the contents.
  const auto touch = [this](std::size_t first, std::size_t count) {
    constexpr std::size_t page_bytes = 4096;
    for (std::size_t at = first; at < first + count; at += page_bytes)
      std::atomic_ref(static_cast<char*>(data_)[at]).fetch_add(0, std::memory_order_relaxed);
  };
  constexpr std::size_t bytes_a_task = std::size_t{16} << 20;
  parallel_for(bytes, bytes_a_task, touch);
  gpu::pin(data_, bytes);
  pinned_ = bytes;
}

void GrowingMemory::unpin() noexcept {
  if (std::exchange(pinned_, 0) > 0) gpu::unpin(data_);
}

}  // namespace breakeven
