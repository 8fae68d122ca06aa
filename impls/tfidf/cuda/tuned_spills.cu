// Merges the partial counts of documents that were not counted in one go.
#include <utility>

#include "harness/runtime/cuda/block.cuh"
#include "impls/tfidf/core/weight.hpp"
#include "impls/tfidf/cuda/tuned_spills.hpp"

namespace breakeven::tfidf {
namespace {

/// A slot has a term in its high half and a count in its low half. A count is never zero, so zero marks a free slot.
constexpr std::uint64_t free_spill_slot = 0;

/// The documents' tables, end to end.
struct Tables {
  std::uint64_t* slots;
  std::uint32_t* firsts;
  std::uint32_t* sizes;
};

/// Gives each document a table with half as many slots again as it has spills. `sizes` comes in as those spills.
__global__ void place_tables(Tables tables, std::uint32_t documents, std::uint32_t carried, Counters* counters) {
  const std::size_t document = thread_index();
  const std::uint32_t spills = document < documents ? tables.sizes[document] + (document == 0 ? carried : 0) : 0;
  const std::uint32_t size = spills + spills / 2;
  const std::uint32_t first = warp_reserve(&counters->chunk.merge_slots, size);
  if (size == 0) return;
  tables.firsts[document] = first;
  tables.sizes[document] = size;
}

/// Adds a spill to its term's count. Returns the slot if the spill is the term's first, or else `absent`.
__device__ std::uint32_t add_to_table(Spill spill, Tables tables, Counters* counters) {
  const std::uint32_t first = tables.firsts[spill.document];
  const std::uint32_t size = tables.sizes[spill.document];
  for (std::uint32_t i = __umulhi(spill.term * 0x85ebca6bU, size);; i = i + 1 == size ? 0 : i + 1) {
    std::uint64_t* slot = tables.slots + first + i;
    const std::uint64_t held = atomic_swap_if(slot, free_spill_slot, std::uint64_t{spill.term} << 32 | spill.count);
    if (held == free_spill_slot) return first + i;
    if (held >> 32 != spill.term) continue;
    const auto before = static_cast<std::uint32_t>(atomic_add(slot, spill.count));
    if (before + spill.count > largest_count) counters->chunk.count_too_large = 1;
    return absent;
  }
}

__global__ void merge_spills(const Spill* spills, std::size_t count, Tables tables, RowStoreView rows, Claim* claims,
                             Counters* counters) {
  const std::size_t i = thread_index();
  const Spill spill = i < count ? spills[i] : Spill{};
  const std::uint32_t slot = i < count ? add_to_table(spill, tables, counters) : absent;
  // All the warps under way add to the lengths of the same few rows, so the lanes of one row share one atomic.
  const unsigned peers = __match_any_sync(whole_warp, slot == absent ? absent : spill.document);
  const unsigned rank = rank_among(peers);
  const std::uint32_t start = slot != absent && rank == 0 ? atomicAdd(rows.lengths + spill.document, __popc(peers)) : 0;
  const std::uint32_t place = __shfl_sync(whole_warp, start, __ffs(peers) - 1) + rank;
  if (i < count) claims[i] = {slot, place};
}

__global__ void reserve_merged(Tables tables, std::uint32_t documents, RowStoreView rows, Counters* counters) {
  const std::size_t document = thread_index();
  const bool is_merged = document < documents && tables.sizes[document] > 0;
  const std::uint64_t start = warp_reserve(&counters->entries, is_merged ? rows.lengths[document] : 0);
  if (is_merged) rows.starts[document] = start;
}

__global__ void store_merged(const Spill* spills, const Claim* claims, std::size_t count, Tables tables,
                             RowStoreView rows) {
  const std::size_t i = thread_index();
  if (i >= count || claims[i].slot == absent) return;
  const std::uint64_t held = tables.slots[claims[i].slot];
  rows.store(rows.starts[spills[i].document] + claims[i].place, held >> 32, std::uint32_t(held));
}

/// Writes the merged counts back as spills, for a document that goes on in the next chunk.
__global__ void carry_merged(const Claim* claims, std::size_t count, Tables tables, Spill* spills) {
  const std::size_t i = thread_index();
  if (i >= count || claims[i].slot == absent) return;
  const std::uint64_t held = tables.slots[claims[i].slot];
  spills[claims[i].place] = {0, std::uint32_t(held >> 32), std::uint32_t(held)};
}

}  // namespace

SpillList SpillMerger::open(const Chunk& chunk, std::size_t most) {
  if (carried_ + most == 0) return {};
  return {spills_.grow(carried_ + most, carried_, state_.stream) + carried_,
          sizes_.fill(chunk.documents, 0, state_.stream)};
}

std::size_t SpillMerger::merge(const Chunk& chunk, RowStoreView rows) {
  cudaStream_t stream = state_.stream;
  const std::uint32_t carried = std::exchange(carried_, 0);
  const std::size_t count = std::size_t{carried} + state_->chunk.spilled;
  if (count == 0) return 0;
  const Tables tables{slots_.fill(count + count / 2, 0, stream), firsts_.reserve(chunk.documents), sizes_.data()};
  Claim* claims = claims_.reserve(count);
  const Grid by_document = threads_for(chunk.documents);
  const Grid by_spill = threads_for(count);
  launch("place_tables", place_tables, by_document, stream, tables, chunk.documents, carried, state_.device());
  launch("merge_spills", merge_spills, by_spill, stream, spills_.data(), count, tables, rows, claims, state_.device());
  if (chunk.goes_on) {
    launch("carry_merged", carry_merged, by_spill, stream, claims, count, tables, spills_.data());
    copy_async(&carried_, rows.lengths, sizeof(carried_), stream);
    synchronize(stream);
  } else {
    launch("reserve_merged", reserve_merged, by_document, stream, tables, chunk.documents, rows, state_.device());
    launch("store_merged", store_merged, by_spill, stream, spills_.data(), claims, count, tables, rows);
  }
  return count;
}

}  // namespace breakeven::tfidf
