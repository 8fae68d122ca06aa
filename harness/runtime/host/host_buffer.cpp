#include "harness/runtime/host_buffer.hpp"

#include <sys/mman.h>

#include <cstring>
#include <new>

#include "harness/runtime/gpu.hpp"
#include "harness/runtime/parallel.hpp"

namespace breakeven {
namespace {

constexpr std::size_t small_page = 4096;
constexpr std::size_t huge_page = std::size_t{2} << 20;

}  // namespace

HostBuffer::HostBuffer(std::size_t bytes, int threads) : size_(bytes) {
  if (bytes == 0) return;
  const bool huge = bytes >= huge_page;
  const std::size_t mapped_bytes = huge ? (divide_up(bytes, huge_page) + 1) * huge_page : bytes;
  void* mapping = mmap(nullptr, mapped_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();

  void* start = mapping;
  if (huge) {
    std::size_t room = mapped_bytes;
    std::align(huge_page, bytes, start, room);
    madvise(start, room, MADV_HUGEPAGE);
  }
  memory_ = {static_cast<std::byte*>(start), Release{mapping, mapped_bytes, false}};
  const auto touch = [this](std::size_t first, std::size_t count) {
    for (std::size_t offset = 0; offset < count; offset += small_page) data()[first + offset] = std::byte{0};
  };
  parallel_for(bytes, huge_page, touch, threads);
}

void HostBuffer::pin() {
  if (!memory_ || memory_.get_deleter().pinned) return;
  gpu::pin(data(), size_);
  memory_.get_deleter().pinned = true;
}

void HostBuffer::Release::operator()(std::byte* data) const noexcept {
  if (pinned) gpu::unpin(data);
  munmap(mapping, mapped_bytes);
}

HostBuffer pinned_buffer(std::size_t bytes, int threads) {
  HostBuffer buffer(bytes, threads);
  buffer.pin();
  return buffer;
}

HostBuffer copy_of(std::span<const std::byte> bytes) {
  HostBuffer copy(bytes.size());
  parallel_for(bytes.size(), huge_page,
               [&](std::size_t first, std::size_t count) { std::memcpy(copy.data() + first, &bytes[first], count); });
  return copy;
}

}  // namespace breakeven
