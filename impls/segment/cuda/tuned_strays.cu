// Counts strays, which are runs and characters beyond the basic plane, in a hash table. A match is proved byte by byte.
#include "harness/runtime/cuda/block.cuh"
#include "impls/segment/core/stray_key.hpp"
#include "impls/segment/cuda/tuned_kernels.hpp"

namespace breakeven::segment {
namespace {

/// The share of the bitmap of strays that one thread goes through.
constexpr unsigned bit_words_a_thread = 4;

__device__ std::size_t length_of(const Plan& plan, std::size_t start) {
  return plan.trie.stray_end({plan.chunk.text, plan.chunk.readable, start}, plan.chunk.size) - start;
}

__device__ Span span_of(const Plan& plan, std::uint64_t key) {
  return stray_key::span_of(key, [&](std::size_t start) { return length_of(plan, start); });
}

__device__ void count_stray(const Plan& plan, StrayTable table, std::size_t start) {
  const Chunk& chunk = plan.chunk;
  const Span span{start, length_of(plan, start)};
  if (start + span.bytes >= chunk.size && chunk.readable > chunk.size) {
    // The run may go on into the next chunk, so the host counts it.
    table.status->open_run = start + 1;
    return;
  }
  const std::uint64_t hash = stray_key::hash_of(chunk.text, span);
  const std::uint64_t key = stray_key::make(span, hash);
  for (std::size_t probe = hash ^ hash >> 32;; ++probe) {
    StraySlot& slot = table.slots[probe & (table.size - 1)];
    std::uint64_t owner = slot.key;
    if (owner == 0) owner = atomic_swap_if(&slot.key, 0, key);
    const bool is_new = owner == 0;
    if (is_new) atomic_add(&table.status->distinct, std::uint64_t{1});
    if (is_new ||
        (stray_key::may_match(owner, key) && stray_key::is_same_spelling(chunk.text, span, span_of(plan, owner)))) {
      atomic_add(&slot.count, std::uint64_t{1});
      return;
    }
    // Once the table is over half full, the host will count again with a larger one.
    if (*static_cast<volatile std::uint64_t*>(&table.status->distinct) > table.size / 2) return;
  }
}

__global__ void segment_count_strays(Plan plan, const std::uint64_t* bits, StrayTable table) {
  const std::size_t words = (plan.chunk.size + 63) / 64;
  std::size_t word = thread_index() * bit_words_a_thread;
  const std::size_t end = min(word + bit_words_a_thread, words);
  // Each lane first finds its next stray, so that the lanes then count together.
  for (std::uint64_t rest = 0;; rest &= rest - 1) {
    while (rest == 0 && word < end) rest = bits[word++];
    if (rest == 0) return;
    count_stray(plan, table, (word - 1) * 64 + __ffsll(static_cast<long long>(rest)) - 1);
  }
}

__global__ void segment_list_strays(Plan plan, StrayTable table, StrayCount* list) {
  if (table.status->distinct > table.size / 2) return;
  const StraySlot slot = thread_index() < table.size ? table.slots[thread_index()] : StraySlot{};
  const std::uint64_t place = warp_reserve(&table.status->listed, slot.key != 0 ? 1 : 0);
  if (slot.key == 0) return;
  const Span span = span_of(plan, slot.key);
  list[place] = {{plan.chunk.origin + span.start, span.bytes}, slot.count};
}

}  // namespace

void count_strays(const Plan& plan, const std::uint64_t* stray_bits, StrayTable table, StrayCount* list,
                  cudaStream_t stream) {
  launch("counting strays", segment_count_strays, threads_for(divide_up(plan.chunk.size, 64 * bit_words_a_thread)),
         stream, plan, stray_bits, table);
  launch("listing strays", segment_list_strays, threads_for(table.size), stream, plan, table, list);
}

}  // namespace breakeven::segment
