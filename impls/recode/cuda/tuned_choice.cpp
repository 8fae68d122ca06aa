#include "impls/recode/cuda/tuned_choice.hpp"

#include <algorithm>

#include "impls/recode/core/locality.hpp"

namespace breakeven::recode {
namespace {

// The references that share one sweep over the map. Their scratch memory is a little over 2 bytes each.
constexpr std::size_t partition_batch = std::size_t{1} << 29;
// Below this, sampling and two more launches cost a noticeable share of the whole.
constexpr std::size_t least_to_partition = std::size_t{1} << 23;
constexpr std::size_t sample_runs = 128;
constexpr std::size_t sample_run_bytes = 128;

bool is_packed(const Task& task) { return task.source.bits != 32 || task.destination.bits != 32; }

bool is_aligned(const Task& task) {
  const auto offset = [](const std::uint32_t* words) { return reinterpret_cast<std::uintptr_t>(words) % 16; };
  return offset(task.source.words) == 0 && offset(task.destination.words) == 0;
}

}  // namespace

KernelChoice::KernelChoice(Lookup lookup)
    : lookup_(lookup),
      multiprocessors_(device_attribute(cudaDevAttrMultiProcessorCount)),
      shared_bytes_(device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin)),
      l2_bytes_(device_attribute(cudaDevAttrL2CacheSize)) {}

void KernelChoice::launch_resident(const Task& task, cudaStream_t stream) {
  const std::size_t tiled = task.source.size - task.source.size % partition_tile;
  const std::size_t batch = std::min(tiled, partition_batch);
  if (tiled == 0 || !may_partition(task)) return launch_chunk(task, stream);
  const std::span<const std::uint32_t> sample = sample_of(task.source, stream);
  if ((lookup_ == Lookup::automatic && !is_scattered(sample)) || !reserve_scratch(partition_scratch_bytes(batch))) {
    return launch_chunk(task, stream);
  }
  const bool spreads_evenly = is_even(sample, partition_shift(task.last_entry));
  scratch_free_.wait();  // the last call may have used another stream
  for (std::size_t first = 0; first < tiled; first += batch) {
    launch_partitioned(task.slice(first, std::min(batch, tiled - first)), spreads_evenly, scratch_.data(), stream);
  }
  scratch_free_.record(stream);
  if (tiled < task.source.size) launch_chunk(task.from(tiled), stream);
}

void KernelChoice::launch_zero_copy(const Task& task, cudaStream_t stream) const {
  // A few blocks fill the bus. More only spread their requests over more pages. Packed tiles hold fewer bytes.
  launch(task, multiprocessors_ * (is_packed(task) ? 8 : 1), stream);
}

void KernelChoice::launch(const Task& task, std::size_t most_blocks, cudaStream_t stream) const {
  if (is_packed(task)) return launch_packed(task, most_blocks, stream);
  if (!is_aligned(task)) return launch_scalar(task, stream);
  if (prefers_shared(task)) return launch_vector_shared(task, multiprocessors_, stream);
  launch_vector_cached(task, most_blocks, stream);
}

bool KernelChoice::prefers_shared(const Task& task) const {
  if (task.map_bytes() > shared_bytes_) return false;
  if (lookup_ != Lookup::automatic) return lookup_ == Lookup::shared;
  // L1 is the same storage and needs no filling, so it wins until the passing column starts to evict the map.
  const bool repays_filling = task.source.bytes().size() >= 4 * multiprocessors_ * task.map_bytes();
  return repays_filling && task.map_bytes() > shared_bytes_ * 2 / 3;
}

bool KernelChoice::may_partition(const Task& task) const {
  if (is_packed(task) || !is_aligned(task)) return false;
  if (lookup_ != Lookup::automatic) return lookup_ == Lookup::partition;
  // Sorting pays only where the map overflows L2 and each burst of it serves several references.
  const std::size_t batch = std::min(task.source.size, partition_batch);
  return task.map_bytes() > l2_bytes_ * 3 / 4 &&
         batch >= std::max<std::size_t>(least_to_partition, task.last_entry / 8);
}

std::span<const std::uint32_t> KernelChoice::sample_of(Source source, cudaStream_t stream) {
  if (sample_.size() == 0) sample_ = pinned_buffer(sample_runs * sample_run_bytes);
  const std::size_t pitch = source.size / sample_runs * sizeof(std::uint32_t);
  check_cuda(cudaMemcpy2DAsync(sample_.data(), sample_run_bytes, source.words, pitch, sample_run_bytes, sample_runs,
                               cudaMemcpyDefault, stream),
             "sampling the column");
  synchronize(stream);
  return sample_.as<const std::uint32_t>();
}

bool KernelChoice::reserve_scratch(std::size_t bytes) {
  try {
    scratch_.reserve(bytes);
    return true;
  } catch (const CudaError&) {
    return false;  // the direct kernel needs none, and a device that has faulted says so again there
  }
}

}  // namespace breakeven::recode
