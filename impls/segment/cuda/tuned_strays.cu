// Counts runs, and characters beyond the basic plane, in a hash table. A slot's key names a place in the text that has
// the same spelling, so one exchange publishes it, and a match is proved byte by byte.
#include "harness/runtime/cuda/block.cuh"
#include "impls/segment/cuda/tuned_kernels.hpp"

namespace breakeven::segment {
namespace {

/// A key is the start, above part of the hash, above the length, which saturates.
constexpr int start_shift = 24;
constexpr std::uint32_t long_stray = 0xff;
constexpr unsigned bit_words_a_thread = 4;

__device__ std::size_t length_of(const Plan& plan, std::size_t start) {
  return plan.trie.stray_end({plan.chunk.text, plan.chunk.readable, start}, plan.chunk.size) - start;
}

__device__ Span span_of(const Plan& plan, std::uint64_t key) {
  const std::size_t start = key >> start_shift;
  return {start, (key & long_stray) == long_stray ? length_of(plan, start) : key & long_stray};
}

__device__ bool is_same(const char* text, Span a, Span b) {
  std::size_t same = 0;
  while (same < a.bytes && same < b.bytes && text[a.start + same] == text[b.start + same]) ++same;
  return same == a.bytes && same == b.bytes;
}

__device__ void count_stray(const Plan& plan, StrayTable table, std::size_t start) {
  const Chunk& chunk = plan.chunk;
  const Span span{start, length_of(plan, start)};
  if (start + span.bytes >= chunk.size && chunk.readable > chunk.size) return void(table.status->open_run = start + 1);
  std::uint64_t hash = 0;
  for (std::size_t i = 0; i < span.bytes; ++i) {
    hash = (hash ^ hash >> 29 ^ static_cast<std::uint8_t>(chunk.text[start + i])) * 0x9e3779b97f4a7c15;
  }
  const std::uint64_t key = start << start_shift | hash >> 48 << 8 | min(span.bytes, std::uint64_t{long_stray});
  for (std::size_t probe = hash ^ hash >> 32;; ++probe) {
    StraySlot& slot = table.slots[probe & (table.size - 1)];
    std::uint64_t owner = slot.key;
    if (owner == 0) owner = atomic_swap_if(&slot.key, 0, key);
    if (owner == 0) atomic_add(&table.status->distinct, std::uint64_t{1});
    if (owner == 0 || ((owner ^ key) << (64 - start_shift) == 0 && is_same(chunk.text, span, span_of(plan, owner))))
      return void(atomic_add(&slot.count, std::uint64_t{1}));
    if (*static_cast<volatile std::uint64_t*>(&table.status->distinct) > table.size / 2) return;
  }
}

__global__ void segment_count_strays(Plan plan, const std::uint64_t* bits, StrayTable table) {
  const std::size_t words = (plan.chunk.size + 63) / 64;
  std::size_t word = thread_index() * bit_words_a_thread;
  const std::size_t end = min(word + bit_words_a_thread, words);
  // Lanes look for their next stray first, so that they then count together.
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
