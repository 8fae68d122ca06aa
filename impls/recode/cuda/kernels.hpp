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
  int* faulted;  ///< a flag in pinned memory, so that the host copies `fault` only if there is one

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

/// CUDA's largest grid. As a limit, it gives each piece of work a block of its own.
inline constexpr std::size_t any_blocks = 0x7fffffff;

/// Launches the published kernel, which has a thread for each 32-bit reference.
void launch_scalar(const Task& task, cudaStream_t stream);

/// These take 32-bit references four to a load, so both columns must be aligned to 16 bytes. The first reads the map
/// through L1 and L2, and the second from a copy in each block's shared memory.
void launch_vector_cached(const Task& task, std::size_t most_blocks, cudaStream_t stream);
void launch_vector_shared(const Task& task, std::size_t blocks, cudaStream_t stream);

/// Unpacks, looks up and packs in one pass, at any two widths.
void launch_packed(const Task& task, std::size_t most_blocks, cudaStream_t stream);

/// The references that one block sorts.
inline constexpr std::size_t partition_tile = 8192;

/// Returns the size of the scratch memory that launch_partitioned() needs.
std::size_t partition_scratch_bytes(std::size_t references);

/// Returns how far a reference is shifted right to give its bucket.
int partition_shift(std::uint32_t last_entry);

/// Sorts each tile by the bucket of the map that its references need, and then goes through the map a part at a time.
/// It takes aligned 32-bit columns of whole tiles. `is_even` says that no bucket has far more than its share.
void launch_partitioned(const Task& task, bool is_even, std::byte* scratch, cudaStream_t stream);

}  // namespace breakeven::recode
