#pragma once

#include "harness/runtime/cuda.hpp"
#include "impls/recode/column.hpp"
#include "impls/recode/fault.hpp"

namespace breakeven::recode {

/// What every kernel is handed: two columns and the map at device addresses, and where to report a fault.
struct Task {
  Source source;
  Destination destination;
  const std::uint32_t* map;
  std::uint32_t last_entry;
  std::uint64_t first_position;
  Fault* fault;
  int* faulted;  ///< in pinned memory, so that a call without faults needs no copy to learn that

  Task slice(std::size_t first, std::size_t count) const {
    Task part = *this;
    part.source = source.slice(first, count);
    part.destination = destination.slice(first, count);
    part.first_position += first;
    return part;
  }
  Task from(std::size_t first) const { return slice(first, source.size - first); }
  std::size_t map_bytes() const { return (std::size_t{last_entry} + 1) * sizeof(std::uint32_t); }
};

/// The largest grid: one block for each piece of work.
inline constexpr std::size_t any_blocks = 0x7fffffff;

/// The post's kernel: a thread for each 32-bit reference.
void launch_scalar(const Task& task, cudaStream_t stream);

/// 32-bit references, four to a load; both columns must be 16-byte aligned. The first reads the map through L1 and
/// L2, and the second from a copy in each block's shared memory.
void launch_vector_cached(const Task& task, std::size_t most_blocks, cudaStream_t stream);
void launch_vector_shared(const Task& task, std::size_t blocks, cudaStream_t stream);

/// Unpacks, looks up and packs in one pass, at any two widths.
void launch_packed(const Task& task, std::size_t most_blocks, cudaStream_t stream);

/// Sorts tiles of the column by the part of the map that they need, and visits the map one L2-sized part at a time.
/// It takes aligned 32-bit columns of whole tiles.
inline constexpr std::size_t partition_tile = 8192;
std::size_t partition_scratch_bytes(std::size_t references);
/// A reference's bucket is its bits from this one up.
int partition_shift(std::uint32_t last_entry);
/// `is_even` says that no bucket has far more than its share of the references.
void launch_partitioned(const Task& task, bool is_even, std::byte* scratch, cudaStream_t stream);

}  // namespace breakeven::recode
