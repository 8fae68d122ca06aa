#include <bit>
#include <utility>

#include "harness/runtime/block.cuh"
#include "harness/runtime/error.hpp"
#include "impls/tfidf/cuda_rows.hpp"
#include "impls/tfidf/weight.hpp"

namespace breakeven::tfidf {
namespace {

constexpr unsigned tokens_per_thread = 4;
constexpr unsigned piece_tokens = 1 << 15;
constexpr std::size_t slot_bytes = 2 * sizeof(std::uint32_t) + sizeof(std::uint16_t);
constexpr std::uint64_t free_key = UINT64_MAX;

struct Plan {
  Piece* pieces[size_classes];
  unsigned most_tokens[size_classes];
  unsigned most_long_pieces;
  bool splits_all;  ///< the chunk is part of a document
};

__device__ std::uint32_t tokens_before(const Tokens& tokens, std::uint32_t position) {
  auto count = static_cast<std::uint32_t>(tokens.tile_starts[position / Tokens::tile_bytes]);
  std::uint32_t word = position / Tokens::tile_bytes * warp_threads;
  std::uint32_t before = word == 0 ? 0 : tokens.marks[word - 1];
  for (; word < position / 32; before = tokens.marks[word++])
    count += __popc(Tokens::starts(tokens.marks[word], before));
  return count + __popc(Tokens::starts(tokens.marks[word], before) & ((1U << position % 32) - 1));
}

/// Checks a document's bounds, and returns all its tokens.
__device__ Piece locate(const Chunk& chunk, const Tokens& tokens, std::uint32_t document, Counters* counters) {
  const std::uint64_t limit = chunk.origin + (chunk.end - chunk.begin);
  const auto position = [&](std::uint64_t offset) {
    return chunk.begin +
           static_cast<std::uint32_t>(offset < chunk.origin ? 0 : (offset < limit ? offset : limit) - chunk.origin);
  };
  const std::uint64_t from = chunk.offsets[document];
  const std::uint64_t to = chunk.offsets[document + 1];
  if (from > to || (!chunk.goes_on && position(from) < position(to) && !ends_document(chunk.text[position(to) - 1]))) {
    atomicMax(&counters->chunk.bad_document_from_end, chunk.documents - document);
  }
  return {document, tokens_before(tokens, position(from)), tokens_before(tokens, position(to)), 1};
}

__global__ void plan_pieces(Chunk chunk, Tokens tokens, Plan plan, RawRows rows, Counters* counters) {
  const auto document = static_cast<std::uint32_t>(thread_index());
  Piece whole{};
  if (document < chunk.documents) {
    whole = locate(chunk, tokens, document, counters);
    rows.starts[document] = rows.lengths[document] = 0;
  }
  const std::uint32_t first = whole.first;
  const std::uint32_t end = whole.end;
  if (document + 1 == chunk.documents) counters->chunk.tokens = end;

  bool is_dealt = first >= end;
#pragma unroll
  for (int size = 0; size + 1 < size_classes; ++size) {
    const bool fits = !is_dealt && !plan.splits_all && end - first <= plan.most_tokens[size];
    const std::uint32_t place = warp_reserve(&counters->chunk.pieces[size], fits ? 1 : 0);
    if (fits) plan.pieces[size][place] = whole;
    is_dealt = is_dealt || fits;
  }
  const std::uint32_t left = is_dealt ? 0 : end - first;
  const std::uint32_t count = (left + piece_tokens - 1) / piece_tokens;
  const std::uint32_t place = warp_reserve(&counters->chunk.pieces[size_classes - 1], count);
  warp_reserve(&counters->chunk.long_document_tokens, left);
  // Offsets that fall make documents overlap, and could overrun the list before they are refused.
  for (std::uint32_t i = 0; i < count && place + i < plan.most_long_pieces; ++i) {
    const std::uint32_t start = first + i * piece_tokens;
    plan.pieces[size_classes - 1][place + i] = {document, start, min(end, start + piece_tokens),
                                                count == 1 && !plan.splits_all};
  }
}

__device__ void store_entry(RawRows rows, Frequencies frequencies, std::uint64_t place, std::uint32_t term,
                            std::uint32_t count) {
  __stcs(rows.terms + place, term);
  __stcs(rows.counts + place, count);
  const std::uint32_t copy = blockIdx.x % Frequencies::copies * Frequencies::common_terms;
  atomicAdd(term < Frequencies::common_terms ? frequencies.common + copy + term : frequencies.rest + term, 1);
}

struct Counting {
  const Piece* pieces;
  const std::uint32_t* spellings;
  const std::uint32_t* term_of_spelling;
  unsigned most_slots;
  Spill* spills;  ///< past those that were carried over
};

__global__ void __launch_bounds__(1024)
    count_terms(Counting job, RawRows rows, Frequencies frequencies, Counters* counters) {
  extern __shared__ uint4 shared_memory[];
  __shared__ std::uint32_t distinct;
  __shared__ std::uint64_t reserved;
  const Piece piece = job.pieces[blockIdx.x];
  const unsigned slots = min(job.most_slots, 64U << (32 - __clz((piece.end - piece.first) / 48)));
  const int shift = __clz(slots) + 1;
  auto* terms = reinterpret_cast<std::uint32_t*>(shared_memory);
  std::uint32_t* counts = terms + slots;
  auto* used_slots = reinterpret_cast<std::uint16_t*>(counts + slots);

  const auto wipe = [&] {
    for (unsigned i = threadIdx.x; i < slots / 4; i += blockDim.x) {
      shared_memory[i] = {none, none, none, none};
      shared_memory[slots / 4 + i] = {0, 0, 0, 0};
    }
    if (threadIdx.x == 0) distinct = 0;
    __syncthreads();
  };
  const auto spill = [&] {
    if (threadIdx.x == 0) reserved = atomicAdd(&counters->chunk.spilled, distinct);
    __syncthreads();
    for (unsigned i = threadIdx.x; i < distinct; i += blockDim.x) {
      job.spills[reserved + i] = {piece.document, terms[used_slots[i]], counts[used_slots[i]]};
    }
    __syncthreads();
  };
  std::uint32_t held[tokens_per_thread];
  const auto fetch = [&](std::uint32_t first) {
#pragma unroll
    for (unsigned k = 0; k < tokens_per_thread; ++k) {
      const std::uint32_t i = first + k * blockDim.x + threadIdx.x;
      held[k] = i < piece.end ? __ldcs(job.spellings + i) : none;
    }
  };

  fetch(piece.first);
  wipe();
  bool is_whole = piece.is_whole != 0;
  std::uint32_t known_distinct = 0;
  const std::uint32_t round = tokens_per_thread * blockDim.x;
  for (std::uint32_t next = piece.first + round; next - round < piece.end; next += round) {
    std::uint32_t found[tokens_per_thread];
#pragma unroll
    for (unsigned k = 0; k < tokens_per_thread; ++k)
      found[k] = held[k] == none ? none : __ldg(job.term_of_spelling + held[k]);
    fetch(next);
#pragma unroll
    for (const std::uint32_t term : found) {
      unsigned slot = term * 0x9e3779b1U >> shift;
      std::uint32_t before = term;
      if (term != none) {
        while ((before = atomicCAS(terms + slot, none, term)) != none && before != term)
          slot = (slot + 1) & (slots - 1);
      }
      __syncwarp();
      if (term == none) continue;
      atomicAdd(counts + slot, 1);
      if (before != none) continue;
      known_distinct = atomicAdd(&distinct, 1) + 1;
      used_slots[known_distinct - 1] = static_cast<std::uint16_t>(slot);
    }
    // Whoever added the last term knows how many there are.
    if (__syncthreads_or(next < piece.end && known_distinct + min(round, piece.end - next) > slots - slots / 16) != 0) {
      spill();
      wipe();
      is_whole = false;
      known_distinct = 0;
    }
  }
  if (!is_whole) return spill();

  if (threadIdx.x == 0) {
    rows.starts[piece.document] = reserved = atomic_add(&counters->entries, distinct);
    rows.lengths[piece.document] = distinct;
  }
  __syncthreads();
  for (unsigned i = threadIdx.x; i < distinct; i += blockDim.x) {
    store_entry(rows, frequencies, reserved + i, terms[used_slots[i]], counts[used_slots[i]]);
  }
}

/// Keyed by document and term.
struct MergeTable {
  std::uint64_t* keys;
  std::uint32_t* counts;
  std::uint32_t* places;  ///< in the row
  int bits;
};

__global__ void merge_spills(const Spill* spills, std::size_t count, MergeTable table, RawRows rows,
                             Counters* counters) {
  if (thread_index() >= count) return;
  const Spill spill = spills[thread_index()];
  const std::uint64_t key = std::uint64_t{spill.document} << 32 | spill.term;
  std::uint64_t slot = key * 0x9e3779b97f4a7c15 >> (64 - table.bits);
  std::uint64_t before = 0;
  while ((before = atomic_swap_if(table.keys + slot, free_key, key)) != free_key && before != key) {
    slot = (slot + 1) & ((std::uint64_t{1} << table.bits) - 1);
  }
  if (before == free_key) table.places[slot] = atomicAdd(rows.lengths + spill.document, 1);
  const std::uint64_t sum = std::uint64_t{atomicAdd(table.counts + slot, spill.count)} + spill.count;
  if (sum > largest_count) counters->chunk.count_too_large = 1;
}

__global__ void reserve_merged(MergeTable table, RawRows rows, Counters* counters) {
  const std::uint64_t key = table.keys[thread_index()];
  if (key == free_key || table.places[thread_index()] != 0) return;
  rows.starts[key >> 32] = atomic_add(&counters->entries, rows.lengths[key >> 32]);
}

__global__ void store_merged(MergeTable table, RawRows rows, Frequencies frequencies) {
  const std::size_t slot = thread_index();
  const std::uint64_t key = table.keys[slot];
  if (key == free_key) return;
  store_entry(rows, frequencies, rows.starts[key >> 32] + table.places[slot], std::uint32_t(key), table.counts[slot]);
}

__global__ void carry_merged(MergeTable table, Spill* spills) {
  const std::size_t slot = thread_index();
  if (table.keys[slot] != free_key)
    spills[table.places[slot]] = {0, std::uint32_t(table.keys[slot]), table.counts[slot]};
}

}  // namespace

RowCounter::RowCounter(Ledger& ledger, unsigned threads, unsigned slots)
    : ledger_(ledger),
      // A document of the first three classes cannot fill its table.
      shapes_{{{32, 256, 240}, {64, 1024, 960}, {256, 2048, 1920}, {threads, slots}}} {
  const unsigned most_slots =
      std::bit_floor((device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) - 64) / slot_bytes);
  CountingShape& last = shapes_.back();
  if (slots == 0) last.slots = std::min(8192U, most_slots);
  if (threads == 0) last.threads = std::clamp(last.slots / (2 * tokens_per_thread), warp_threads, 512U);
  if (!std::has_single_bit(last.slots) || last.slots < 2 * tokens_per_thread * last.threads ||
      last.slots > most_slots) {
    throw InputError("row_slots must be a power of two, from 8 times row_threads up to this GPU's " +
                     std::to_string(most_slots));
  }
}

void RowCounter::plan(const Chunk& chunk, const Tokens& tokens, RawRows rows) {
  Plan plan{.splits_all = chunk.goes_on || carried_ > 0};
  const std::uint32_t most_pieces = chunk.documents + chunk.end / 2 / piece_tokens + 1;
  for (int size = 0; size < size_classes; ++size) {
    plan.pieces[size] = pieces_.at(size).reserve(most_pieces);
    plan.most_tokens[size] = shapes_.at(size).most_tokens;
  }
  plan.most_long_pieces = most_pieces;
  launch("plan_pieces", plan_pieces, threads_for(chunk.documents, 128), ledger_.stream, chunk, tokens, plan, rows,
         ledger_.device());
}

void RowCounter::count(const Tokens& tokens, const std::uint32_t* term_of_spelling, RawRows rows,
                       Frequencies frequencies) {
  Spill* spills = spills_.grow(std::size_t{carried_} + ledger_->chunk.long_document_tokens, carried_, ledger_.stream);
  for (int size = size_classes; size-- > 0;) {
    const CountingShape& shape = shapes_.at(size);
    const Counting job{pieces_.at(size).data(), tokens.spellings, term_of_spelling, shape.slots, spills + carried_};
    launch("count_terms", count_terms, {ledger_->chunk.pieces[size], shape.threads, shape.slots * slot_bytes},
           ledger_.stream, job, rows, frequencies, ledger_.device());
  }
}

bool RowCounter::merge(const Chunk& chunk, RawRows rows, Frequencies frequencies) {
  cudaStream_t stream = ledger_.stream;
  const std::size_t count = std::size_t{std::exchange(carried_, 0)} + ledger_->chunk.spilled;
  if (count == 0) return false;
  const int bits = std::max(8, static_cast<int>(std::bit_width(count + count / 4)));
  const std::size_t slots = std::size_t{1} << bits;
  const MergeTable table{merge_keys_.fill(slots, 0xff, stream), merge_counts_.fill(slots, 0, stream),
                         merge_places_.reserve(slots), bits};
  launch("merge_spills", merge_spills, threads_for(count), stream, spills_.data(), count, table, rows,
         ledger_.device());
  if (chunk.goes_on) {
    launch("carry_merged", carry_merged, threads_for(slots), stream, table, spills_.data());
    copy_async(&carried_, rows.lengths, sizeof(carried_), stream);
    synchronize(stream);
  } else {
    launch("reserve_merged", reserve_merged, threads_for(slots), stream, table, rows, ledger_.device());
    launch("store_merged", store_merged, threads_for(slots), stream, table, rows, frequencies);
  }
  return true;
}

}  // namespace breakeven::tfidf
