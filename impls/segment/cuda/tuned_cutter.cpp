#include "impls/segment/cuda/tuned_cutter.hpp"

#include <fmt/format.h>

#include <cstring>

#include "harness/runtime/cuda/scan.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/parallel.hpp"
#include "impls/segment/core/phases.hpp"

namespace breakeven::segment {
namespace {

constexpr std::size_t warp_size = 32;
constexpr std::size_t default_counter_slots = 2048;
constexpr std::size_t most_stretch_bytes = std::size_t{1} << 20;
/// A seam costs a tile or two, and the last stretches leave part of the GPU idle.
constexpr std::size_t preferred_stretch_bytes = std::size_t{48} << 10;

std::size_t or_default(std::size_t chosen, std::size_t otherwise) { return chosen > 0 ? chosen : otherwise; }

std::size_t bit_room(const Chunk& chunk) { return divide_up(chunk.size, tile_bytes) * tile_bytes / 64; }

}  // namespace

DeviceCutter::DeviceCutter(const Trie& trie, const TunedOptions& options)
    : options_(options), words_(trie.slots.size()), counter_count_(trie.counters()), trie_(trie.view()) {
  if (options.block_threads % warp_size != 0 || options.block_threads < 0 || options.block_threads > 1024)
    throw InputError("a block takes a multiple of 32 threads, up to 1024");
  const Stream stream;
  trie_.firsts = firsts_.assign(trie.firsts.data(), trie.firsts.size(), stream.get());
  trie_.units = units_.assign(trie.units.data(), trie.units.size(), stream.get());
  trie_.prefixes = prefixes_.assign(trie.prefixes.data(), trie.prefixes.size(), stream.get());
  slots_.assign(trie.slots.data(), trie.slots.size(), stream.get());
  synchronize(stream.get());
  if (trie_.is_full) counter_count_ += trie.units.size();
  fetched_.resize(sizeof(StrayStatus));
  fetched_.pin();
}

template <class T>
T DeviceCutter::fetch(const T* value, cudaStream_t stream) {
  copy_async(fetched_.data(), value, sizeof(T), stream);
  synchronize(stream);
  T copy;
  std::memcpy(&copy, fetched_.data(), sizeof(T));
  return copy;
}

Plan DeviceCutter::plan_for(const Chunk& chunk, bool counts) const {
  const std::size_t slots = counts ? divide_up(or_default(options_.counter_slots, default_counter_slots), 2) * 2 : 0;
  const std::size_t room = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  const std::size_t counter_bytes = slots * 2 * sizeof(std::uint32_t);
  const std::size_t fitting = (room - std::min(room, counter_bytes)) / shared_bytes_a_warp(trie_);
  // Two blocks fill a multiprocessor, unless one does.
  const std::size_t resident = device_attribute(cudaDevAttrMaxThreadsPerMultiProcessor) / warp_size;
  const std::size_t filling = resident > 32 ? resident / 2 : resident;
  const std::size_t warps =
      or_default(options_.block_threads / warp_size, std::clamp<std::size_t>(fitting, 1, filling));
  if (warps > fitting) {
    throw InputError(fmt::format("{} threads and {} counters need more than this GPU's {} bytes of shared memory",
                                 warps * warp_size, slots, room));
  }
  const std::size_t block_bytes = counter_bytes + warps * shared_bytes_a_warp(trie_) + reserved_shared_bytes;
  const std::size_t together = std::clamp<std::size_t>(
      device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor) / block_bytes, 1, resident / warps);
  const std::size_t blocks =
      device_attribute(cudaDevAttrMultiProcessorCount) * or_default(options_.blocks_a_multiprocessor, together);
  const std::size_t turns = divide_up(chunk.size + 1, blocks * warps * preferred_stretch_bytes);
  const std::size_t wanted = or_default(options_.stretch_bytes, divide_up(chunk.size + 1, blocks * warps * turns));
  const std::size_t stretch = divide_up(std::min(wanted, most_stretch_bytes), tile_bytes) * tile_bytes;
  const std::size_t stretches = divide_up(chunk.size, stretch);
  // More blocks, if that is what keeps each one's counts within 32 bits.
  const std::size_t launched = std::max(std::min(blocks, stretches), chunk.size >> 30);
  return {chunk,
          trie_,
          static_cast<std::uint32_t>(stretch),
          static_cast<std::uint32_t>(stretches),
          static_cast<unsigned>(launched),
          static_cast<unsigned>(warps * warp_size),
          static_cast<std::uint32_t>(slots)};
}

const std::uint8_t* DeviceCutter::entries_for(const Plan& plan, cudaStream_t stream) {
  batch_ = plan.chunk.origin == 0 ? 0 : batch_ + 1;
  if (batch_ == 0) carried_.fill(2, 0, stream);
  const std::uint32_t row_size = trie_.longest + 1;
  const Seams seams{settled_.reserve(plan.stretches), exits_.reserve(std::size_t{plan.stretches} * row_size), row_size,
                    entries_.reserve(plan.stretches)};
  const std::size_t turn = batch_ % 2;
  device_phase(phases::seams, stream, batch_,
               [&] { find_entries(plan, seams, carried_.data() + turn, carried_.data() + 1 - turn, stream); });
  return seams.entries;
}

DeviceBoundaries DeviceCutter::segment(const Chunk& chunk, cudaStream_t stream) {
  const Plan plan = plan_for(chunk, false);
  const std::uint8_t* entries = entries_for(plan, stream);
  DeviceBoundaries result{.bits = bits_.reserve(bit_room(chunk)), .bit_words = divide_up(chunk.size, 64)};
  std::uint64_t* const first_matches = first_matches_.reserve(plan.stretches + 1);
  device_phase(phases::segmentation, stream, batch_, [&] {
    mark_starts(plan, entries, result.bits, first_matches, stream);
    if (!trie_.is_full || plan.stretches == 0) return;
    // This turns the stretches' counts into their first matches, and the zero after them into the total.
    exclusive_sum(first_matches, plan.stretches + 1, scan_scratch_, stream);
    result.match_count = fetch(first_matches + plan.stretches, stream);
    result.matches = matches_.reserve(result.match_count);
    list_matches(plan, first_matches, result.matches, stream);
  });
  return result;
}

DeviceCutter::Strays DeviceCutter::count(const Chunk& chunk, cudaStream_t stream) {
  const Plan plan = plan_for(chunk, true);
  if (chunk.origin == 0) counters_.fill(counter_count_, 0, stream);
  const std::uint8_t* entries = entries_for(plan, stream);
  std::uint64_t* const stray_bits = bits_.reserve(bit_room(chunk));
  device_phase(phases::combined, stream, batch_,
               [&] { count_words(plan, entries, counters_.data(), stray_bits, stream); });
  for (;; stray_slot_count_ *= 4) {
    strays_.reserve(stray_slot_count_ / 2);
    device_phase(phases::strays, stream, batch_, [&] {
      const StrayTable table{stray_slots_.fill(stray_slot_count_, 0, stream), stray_slot_count_,
                             stray_status_.fill(1, 0, stream)};
      count_strays(plan, stray_bits, table, strays_.data(), stream);
    });
    const StrayStatus status = fetch(stray_status_.data(), stream);
    if (status.distinct <= stray_slot_count_ / 2) return {strays_.data(), status};
  }
}

std::uint64_t* DeviceCutter::finish_counts(cudaStream_t stream) {
  counts_.reserve(plane_size + words_);
  device_phase(phases::collect, stream, 0,
               [&] { gather_counts(trie_, counters_.data(), slots_.data(), words_, counts_.data(), stream); });
  return counts_.data();
}

}  // namespace breakeven::segment
