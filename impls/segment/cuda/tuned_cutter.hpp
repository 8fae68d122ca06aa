#pragma once

#include "harness/runtime/device_array.hpp"
#include "impls/segment/core/trie.hpp"
#include "impls/segment/cuda/tuned_kernels.hpp"

namespace breakeven::segment {

/// The tuned kernels with their GPU memory. A text comes as chunks, in order and on one stream; one whose origin is
/// zero starts it. A result lasts until the next chunk.
class DeviceCutter {
 public:
  DeviceCutter(const Trie& trie, const TunedOptions& options);

  DeviceBoundaries segment(const Chunk& chunk, cudaStream_t stream);

  struct Strays {
    StrayCount* list;
    StrayStatus status;
  };

  /// Waits for the stream. The strays are this chunk's; the other counts add up until `finish_counts`.
  Strays count(const Chunk& chunk, cudaStream_t stream);
  std::uint64_t* finish_counts(cudaStream_t stream);

  /// The number of the latest chunk in its text.
  std::size_t batch() const { return batch_; }

 private:
  Plan plan_for(const Chunk& chunk, bool counts) const;
  const std::uint8_t* entries_for(const Plan& plan, cudaStream_t stream);

  template <class T>
  T fetch(const T* value, cudaStream_t stream);

  TunedOptions options_;
  std::size_t words_;
  std::size_t counter_count_;
  TrieView trie_;
  DeviceArray<std::uint32_t> firsts_;
  DeviceArray<Unit> units_;
  DeviceArray<Prefixes> prefixes_;
  DeviceArray<std::uint32_t> slots_;

  DeviceArray<std::uint16_t> settled_;
  DeviceArray<std::uint8_t> exits_;
  DeviceArray<std::uint8_t> entries_;
  /// The states before and after a chunk, which swap places.
  DeviceArray<std::uint8_t> carried_;
  std::size_t batch_ = 0;

  DeviceArray<std::uint64_t> bits_;
  DeviceArray<std::uint64_t> first_matches_;
  DeviceArray<std::byte> scan_scratch_;
  DeviceArray<Match> matches_;
  DeviceArray<std::uint64_t> counters_;
  DeviceArray<std::uint64_t> counts_;
  std::size_t stray_slot_count_ = std::size_t{1} << 15;
  DeviceArray<StraySlot> stray_slots_;
  DeviceArray<StrayStatus> stray_status_;
  DeviceArray<StrayCount> strays_;
  HostArray<std::byte> fetched_;
};

}  // namespace breakeven::segment
