// Counts each document's terms in a hash table in shared memory. A short document gets a warp, a longer one a block,
// and a very long one is cut into pieces with a block each.
#include <bit>

#include "harness/runtime/cuda/block.cuh"
#include "harness/runtime/error.hpp"
#include "impls/tfidf/cuda/tuned_rows.hpp"

namespace breakeven::tfidf {
namespace {

/// The tokens that a thread fetches at a time.
constexpr unsigned tokens_per_thread = 4;
constexpr unsigned piece_tokens = 1 << 15;
/// A slot has a term and a count, and a place in the list of the slots in use.
constexpr std::size_t slot_bytes = 2 * sizeof(std::uint32_t) + sizeof(std::uint16_t);
constexpr unsigned short_slots = 256;
constexpr unsigned short_documents_a_block = 8;
constexpr unsigned plan_threads = 128;

/// Returns the most terms that a table may hold. A sixteenth stays free, so that every search ends.
BREAKEVEN_HOST_DEVICE constexpr unsigned capacity_of(unsigned slots) { return slots - slots / 16; }

/// A document of the first three classes has too few tokens to fill its table, so it never spills.
constexpr CountingShape class_with(unsigned threads, unsigned slots) { return {threads, slots, capacity_of(slots)}; }
constexpr CountingShape short_documents = class_with(short_documents_a_block * warp_threads, short_slots);
constexpr CountingShape medium_documents = class_with(64, 1024);
constexpr CountingShape longer_documents = class_with(256, 2048);

/// The defaults for the last class, which has the documents of any greater length.
constexpr unsigned long_slots = 8192;
constexpr unsigned long_threads = 512;

/// The share of a multiprocessor's on-chip memory that the tables get. Fewer blocks fit than with all of it, but the
/// rest is L1, which keeps the terms of the common spellings.
constexpr int shared_memory_percent = 70;
/// Room for count_terms' shared variables, besides its table.
constexpr int static_shared_bytes = 64;

struct Plan {
  Piece* pieces[document_classes];
  unsigned most_tokens[document_classes];
  unsigned most_long_pieces;
  bool splits_all;  ///< the chunk is part of a document
  unsigned places_a_token;
  std::uint32_t* token_ends;
};

/// Returns how many of the chunk's tokens start before the byte at `position`.
__device__ std::uint32_t tokens_before(const TokenizerView& tokens, std::uint32_t position) {
  auto count = static_cast<std::uint32_t>(tokens.tile_starts[position / TokenizerView::tile_bytes]);
  std::uint32_t word = position / TokenizerView::tile_bytes * warp_threads;
  std::uint32_t before = word == 0 ? 0 : tokens.marks[word - 1];
  for (; word < position / 32; before = tokens.marks[word++]) count += __popc(token_starts(tokens.marks[word], before));
  return count + __popc(token_starts(tokens.marks[word], before) & ((1U << position % 32) - 1));
}

/// Checks a document's bounds, and returns all its tokens as one piece.
__device__ Piece locate(const Chunk& chunk, const TokenizerView& tokens, std::uint32_t document, Counters* counters) {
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

/// A thread for each document adds it to the list of its class, or cuts it into pieces for the last list.
__global__ void plan_pieces(Chunk chunk, TokenizerView tokens, Plan plan, RowStoreView rows, Counters* counters) {
  const auto document = static_cast<std::uint32_t>(thread_index());
  Piece whole{};
  if (document < chunk.documents) {
    whole = locate(chunk, tokens, document, counters);
    plan.token_ends[document] = whole.end;
    whole.first *= plan.places_a_token;
    whole.end *= plan.places_a_token;
    rows.starts[document] = rows.lengths[document] = 0;
  }
  const std::uint32_t first = whole.first;
  const std::uint32_t end = whole.end;
  if (document + 1 == chunk.documents) counters->chunk.tokens = end;

  bool is_listed = first >= end;
#pragma unroll
  for (int size = 0; size + 1 < document_classes; ++size) {
    const bool fits = !is_listed && !plan.splits_all && end - first <= plan.most_tokens[size];
    const std::uint32_t place = warp_reserve(&counters->chunk.pieces[size], fits ? 1 : 0);
    if (fits) plan.pieces[size][place] = whole;
    is_listed = is_listed || fits;
  }
  const std::uint32_t left = is_listed ? 0 : end - first;
  const std::uint32_t count = (left + piece_tokens - 1) / piece_tokens;
  const std::uint32_t place = warp_reserve(&counters->chunk.pieces[document_classes - 1], count);
  warp_reserve(&counters->chunk.long_document_tokens, left);
  // Offsets that fall make documents overlap, and could overrun the list before they are refused.
  for (std::uint32_t i = 0; i < count && place + i < plan.most_long_pieces; ++i) {
    const std::uint32_t start = first + i * piece_tokens;
    plan.pieces[document_classes - 1][place + i] = {document, start, min(end, start + piece_tokens),
                                                    count == 1 && !plan.splits_all};
  }
}

struct Counting {
  const Piece* pieces;
  std::uint32_t piece_count;
  const std::uint32_t* spellings;
  const std::uint32_t* term_of_spelling;
  unsigned most_slots;
  SpillList spills;

  /// Returns the smallest table that the piece cannot fill to three quarters, if the block has room for that: 64 slots
  /// for up to 47 tokens, 128 for up to 95, and so on.
  __device__ unsigned slots_for(Piece piece) const {
    constexpr unsigned least_slots = 64;
    const int doublings = 32 - __clz((piece.end - piece.first) / (least_slots * 3 / 4));
    return min(most_slots, least_slots << doublings);
  }
};

/// A hash table in shared memory, with the counts after the terms.
struct Table {
  std::uint32_t* terms;
  unsigned slots;

  __device__ std::uint32_t* counts() const { return terms + slots; }

  __device__ void wipe(unsigned thread, unsigned threads) const {
#pragma unroll 1
    for (unsigned i = thread; i < slots / 4; i += threads) {
      reinterpret_cast<uint4*>(terms)[i] = {absent, absent, absent, absent};
      reinterpret_cast<uint4*>(counts())[i] = {0, 0, 0, 0};
    }
  }

  /// Counts one term, unless it is `absent`. The whole warp calls it. Returns the slot of a new term, or else `absent`.
  __device__ std::uint32_t add(std::uint32_t term) const {
    // The product's top bits are the hash. For 256 slots, __clz is 23, and the shift by 24 leaves 8 of them.
    unsigned slot = term * 0x9e3779b1U >> (__clz(slots) + 1);
    std::uint32_t before = term;
    if (term != absent) {
      while ((before = atomicCAS(terms + slot, absent, term)) != absent && before != term)
        slot = (slot + 1) & (slots - 1);
    }
    __syncwarp();
    if (term == absent) return absent;
    atomicAdd(counts() + slot, 1);
    return before == absent ? slot : absent;
  }
};

/// A warp counts each document. Blocks of their own would queue to start, and then again to reserve their rows.
__global__ void count_short_documents(Counting job, RowStoreView rows, Counters* counters) {
  __shared__ uint4 memory[short_documents_a_block][short_slots / 2];
  __shared__ std::uint8_t used_slots[short_documents_a_block][short_slots];
  __shared__ std::uint32_t row_lengths[short_documents_a_block];
  __shared__ std::uint64_t row_starts[short_documents_a_block];
  const unsigned warp = threadIdx.x / warp_threads;
  const std::size_t index = thread_index() / warp_threads;
  const Piece piece = index < job.piece_count ? job.pieces[index] : Piece{};
  const Table table{reinterpret_cast<std::uint32_t*>(memory[warp]), job.slots_for(piece)};
  table.wipe(lane_index(), warp_threads);
  __syncwarp();

  unsigned distinct = 0;
  for (std::uint32_t first = piece.first; first < piece.end; first += 2 * warp_threads) {
    const auto term_at = [&](std::uint32_t i) {
      return i < piece.end ? __ldg(job.term_of_spelling + __ldcs(job.spellings + i)) : absent;
    };
    const std::uint32_t found[]{term_at(first + lane_index()), term_at(first + warp_threads + lane_index())};
#pragma unroll
    for (const std::uint32_t term : found) {
      const std::uint32_t slot = table.add(term);
      const unsigned new_lanes = __ballot_sync(whole_warp, slot != absent);
      if (slot != absent) used_slots[warp][distinct + rank_among(new_lanes)] = static_cast<std::uint8_t>(slot);
      distinct += __popc(new_lanes);
    }
  }

  if (lane_index() == 0) row_lengths[warp] = distinct;
  __syncthreads();
  if (warp == 0) {
    const bool has_row = lane_index() < short_documents_a_block;
    const std::uint64_t start = warp_reserve(&counters->entries, has_row ? row_lengths[lane_index()] : 0);
    if (has_row) row_starts[lane_index()] = start;
  }
  __syncthreads();
  const std::uint64_t start = row_starts[warp];
  if (lane_index() == 0 && distinct > 0) {
    rows.starts[piece.document] = start;
    rows.lengths[piece.document] = distinct;
  }
#pragma unroll 1
  for (unsigned i = lane_index(); i < distinct; i += warp_threads)
    rows.store(start + i, table.terms[used_slots[warp][i]], table.counts()[used_slots[warp][i]]);
}

/// A block counts one piece. It stores a row if that is a whole document and fits the table, and otherwise spills.
__global__ void __launch_bounds__(most_block_threads) count_terms(Counting job, RowStoreView rows, Counters* counters) {
  extern __shared__ uint4 shared_memory[];
  __shared__ std::uint32_t distinct;
  __shared__ std::uint64_t reserved;
  const Piece piece = job.pieces[blockIdx.x];
  const unsigned slots = job.slots_for(piece);
  const Table table{reinterpret_cast<std::uint32_t*>(shared_memory), slots};
  const std::uint32_t* terms = table.terms;
  const std::uint32_t* counts = table.counts();
  auto* used_slots = reinterpret_cast<std::uint16_t*>(table.counts() + slots);

  const auto wipe = [&] {
    table.wipe(threadIdx.x, blockDim.x);
    if (threadIdx.x == 0) distinct = 0;
    __syncthreads();
  };
  const auto spill = [&] {
    if (threadIdx.x == 0) {
      atomicAdd(job.spills.by_document + piece.document, distinct);
      reserved = atomicAdd(&counters->chunk.spilled, distinct);
    }
    __syncthreads();
    for (unsigned i = threadIdx.x; i < distinct; i += blockDim.x) {
      job.spills.spills[reserved + i] = {piece.document, terms[used_slots[i]], counts[used_slots[i]]};
    }
    __syncthreads();
  };
  std::uint32_t held[tokens_per_thread];
  const auto fetch = [&](std::uint32_t first) {
#pragma unroll
    for (unsigned k = 0; k < tokens_per_thread; ++k) {
      const std::uint32_t i = first + k * blockDim.x + threadIdx.x;
      held[k] = i < piece.end ? __ldcs(job.spellings + i) : absent;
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
      found[k] = held[k] == absent ? absent : __ldg(job.term_of_spelling + held[k]);
    fetch(next);
#pragma unroll
    for (const std::uint32_t term : found) {
      const std::uint32_t slot = table.add(term);
      if (slot == absent) continue;
      known_distinct = atomicAdd(&distinct, 1) + 1;
      used_slots[known_distinct - 1] = static_cast<std::uint16_t>(slot);
    }
    // Spill if the next round could overfill the table. The thread that added the last term knows how many there are.
    if (__syncthreads_or(next < piece.end && known_distinct + min(round, piece.end - next) > capacity_of(slots)) != 0) {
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
    rows.store(reserved + i, terms[used_slots[i]], counts[used_slots[i]]);
  }
}

}  // namespace

RowCounter::RowCounter(EngineState& state, unsigned threads, unsigned slots, unsigned places_a_token)
    : state_(state),
      shapes_{{short_documents, medium_documents, longer_documents, {threads, slots}}},
      places_a_token_(places_a_token),
      merger_(state) {
  const unsigned most_slots =
      std::bit_floor((device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) - static_shared_bytes) / slot_bytes);
  prefer_shared_percent("count_terms", count_terms, shared_memory_percent);
  CountingShape& last = shapes_.back();
  if (slots == 0) last.slots = std::min(long_slots, most_slots);
  if (threads == 0) last.threads = std::clamp(last.slots / (2 * tokens_per_thread), warp_threads, long_threads);
  if (!std::has_single_bit(last.slots) || last.slots < 2 * tokens_per_thread * last.threads ||
      last.slots > most_slots) {
    throw InputError("row_slots must be a power of two, from 8 times row_threads up to this GPU's " +
                     std::to_string(most_slots));
  }
}

void RowCounter::plan(const Chunk& chunk, const TokenizerView& tokens, RowStoreView rows) {
  Plan plan{.splits_all = chunk.goes_on || merger_.carried() > 0,
            .places_a_token = places_a_token_,
            .token_ends = token_ends_.reserve(chunk.documents)};
  const std::uint32_t most_pieces = chunk.documents + chunk.end / 2 * places_a_token_ / piece_tokens + 1;
  for (int size = 0; size < document_classes; ++size) {
    plan.pieces[size] = pieces_.at(size).reserve(most_pieces);
    plan.most_tokens[size] = shapes_.at(size).most_tokens;
  }
  plan.most_long_pieces = most_pieces;
  launch("plan_pieces", plan_pieces, threads_for(chunk.documents, plan_threads), state_.stream, chunk, tokens, plan,
         rows, state_.device());
}

void RowCounter::count(const Chunk& chunk, const TokenizerView& tokens, const std::uint32_t* term_of_spelling,
                       RowStoreView rows) {
  const SpillList spills = merger_.open(chunk, state_->chunk.long_document_tokens);
  state_.side_by_side(state_->chunk.pieces, [&](std::size_t size, cudaStream_t stream) {
    const CountingShape& shape = shapes_.at(size);
    const std::uint32_t pieces = state_->chunk.pieces[size];
    const Counting job{pieces_.at(size).data(), pieces, tokens.spellings, term_of_spelling, shape.slots, spills};
    if (size > 0) {
      launch("count_terms", count_terms, {pieces, shape.threads, shape.slots * slot_bytes}, stream, job, rows,
             state_.device());
    } else {
      launch("count_short_documents", count_short_documents,
             {divide_up(pieces, short_documents_a_block), shape.threads}, stream, job, rows, state_.device());
    }
  });
}

}  // namespace breakeven::tfidf
