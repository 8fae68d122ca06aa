// One kernel marks the bytes of tokens, and a second looks each token up in the table of spellings. In both, a warp
// takes a tile of 1 KiB by itself, so neither has a block barrier.
#include <bit>

#include "harness/runtime/cuda/block.cuh"
#include "harness/runtime/cuda/scan.hpp"
#include "harness/runtime/error.hpp"
#include "impls/tfidf/cuda/tuned_tokens.hpp"

namespace breakeven::tfidf {
namespace {

constexpr std::uint32_t tile_bytes = TokenizerView::tile_bytes;
constexpr std::uint32_t inline_bytes = sizeof(Spelling);
constexpr std::uint64_t free_half = UINT64_MAX;
/// A corpus's table starts with a slot for so many bytes of its first chunk, within these limits, and grows fourfold.
constexpr std::size_t text_bytes_a_slot = 16;
constexpr int least_table_bits = 10;
constexpr int most_first_table_bits = 20;
constexpr int most_table_bits = 31;
/// How often a long search asks whether another thread has found the table full.
constexpr unsigned probes_between_checks = 16;
/// A search that gets this far takes the table to be full, as one that is half empty has no run of slots so long.
constexpr unsigned most_probes = 512;

/// Returns the sixteen bytes from `at`, which is a multiple of 16, with zeros for those outside the chunk.
__device__ uint4 load_text(const Chunk& chunk, std::uint32_t at) {
  if (at >= chunk.begin && at + 16 <= chunk.end) return __ldcs(reinterpret_cast<const uint4*>(chunk.text + at));
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  for (std::uint32_t i = max(at, chunk.begin); i < min(at + 16, chunk.end); ++i) {
    const std::uint64_t byte = std::uint64_t{static_cast<std::uint8_t>(chunk.text[i])} << 8 * (i % 8);
    low |= i % 16 < 8 ? byte : 0;
    high |= i % 16 < 8 ? 0 : byte;
  }
  return {std::uint32_t(low), std::uint32_t(low >> 32), std::uint32_t(high), std::uint32_t(high >> 32)};
}

/// Returns a bit for each of 32 bytes: its high bit, after `flag` has been applied to four bytes at a time.
template <class Flag>
__device__ std::uint32_t pack_flags(uint4 first, uint4 second, Flag flag) {
  const auto pack = [&](uint4 bytes) {
    return pack_high_bits(flag(bytes.x)) | pack_high_bits(flag(bytes.y)) << 4 | pack_high_bits(flag(bytes.z)) << 8 |
           pack_high_bits(flag(bytes.w)) << 12;
  };
  return pack(first) | pack(second) << 16;
}

/// A thread marks 32 bytes, and each warp counts the tokens that start in its tile.
__global__ void mark_tokens(Chunk chunk, AlphabetView alphabet, TokenizerView tokens, std::uint32_t tiles) {
  const auto word = static_cast<std::uint32_t>(thread_index());
  if (word / warp_threads >= tiles) return;
  const std::uint32_t at = word * 32;
  const uint4 first = load_text(chunk, at);
  const uint4 second = load_text(chunk, at + 16);
  const bool looks_back = lane_index() == 0 && at > chunk.begin && at <= chunk.end;
  const bool follows_token =
      looks_back && alphabet.covers(chunk.text + chunk.begin, chunk.text + at - 1, chunk.text + chunk.end);

  std::uint32_t marks = pack_flags(first, second, [](std::uint32_t four) { return flag_ascii_word(four); });
  if (alphabet.has_underscore)
    marks |= pack_flags(first, second, [](std::uint32_t four) { return flag_underscore(four); });
  if (((first.x | first.y | first.z | first.w | second.x | second.y | second.z | second.w) & high_bits) != 0) {
    marks |= mark_characters(chunk, alphabet, at, pack_flags(first, second, [](std::uint32_t four) { return four; }));
  }
  tokens.marks[word] = marks;
  std::uint32_t before = __shfl_up_sync(whole_warp, marks, 1);
  if (lane_index() == 0) before = follows_token ? ~0U : 0;
  const int count = warp_inclusive_sum(__popc(token_starts(marks, before)));
  if (lane_index() == warp_threads - 1) tokens.tile_starts[word / warp_threads] = count;
}

/// A warp's shared memory. The text goes on past the tile, as a token that starts in it may.
struct TileScratch {
  uint4 text[tile_bytes / 16 + 2];
  /// Each token's length times tile_bytes, plus its start in the tile. Any length beyond a Spelling's is stored as 17.
  std::uint16_t places[tile_bytes / 2];
};

__device__ uint4 fold_case(const AlphabetView& alphabet, uint4 bytes) {
  return {fold_ascii(alphabet, bytes.x), fold_ascii(alphabet, bytes.y), fold_ascii(alphabet, bytes.z),
          fold_ascii(alphabet, bytes.w)};
}

/// Returns `length` bytes from any `start`, padded with zeros.
__device__ uint4 read_spelling(const TileScratch& tile, std::uint32_t start, int length) {
  const std::uint32_t* words = reinterpret_cast<const std::uint32_t*>(tile.text) + start / 4;
  const auto part = [&](int k) {
    const std::uint32_t four = __funnelshift_r(words[k], words[k + 1], 8 * start);  // the shift wraps at 32
    // For a length of 6, the four masks are 0xffffffff, 0x0000ffff, 0 and 0.
    const std::uint32_t wanted = __funnelshift_lc(~0U, 0, max(0, 8 * length - 32 * k));
    return four & wanted;
  };
  return {part(0), part(1), part(2), part(3)};
}

struct Interned {
  std::uint32_t slot;
  bool is_new;
};

/// Finds a spelling's slot, or takes a free one for it. Each half of a slot is claimed on its own, so no thread waits:
/// any that agrees with the low half may race for the high one. A stale line in L1 at worst shows a half as free, and
/// the atomic then corrects that.
__device__ Interned intern(const TokenizerView& tokens, uint4 key, Counters* counters) {
  const std::uint64_t sum = std::uint64_t{key.x} * 0x9e3779b1U + std::uint64_t{key.y} * 0x85ebca77U +
                            std::uint64_t{key.z} * 0xc2b2ae3dU + std::uint64_t{key.w} * 0x27d4eb2fU;
  std::uint32_t slot = static_cast<std::uint32_t>(sum ^ sum >> 32) * 0x2c1b3c6dU >> (32 - tokens.table_bits);
  const std::uint64_t low = std::uint64_t{key.y} << 32 | key.x;
  const std::uint64_t high = std::uint64_t{key.w} << 32 | key.z;
  volatile std::uint32_t& full = counters->chunk.spellings_full;
  for (unsigned probe = 1;; ++probe, slot = (slot + 1) & (tokens.table_size() - 1)) {
    Spelling held = tokens.table[slot];
    if (held.low == low && held.high == high) return {slot, false};
    if (held.low == free_half) held.low = atomic_swap_if(&tokens.table[slot].low, free_half, low);
    if (held.low == free_half || held.low == low) {
      if (held.high == free_half) held.high = atomic_swap_if(&tokens.table[slot].high, free_half, high);
      if (held.high == high || held.high == free_half) return {slot, held.high == free_half};
    }
    if (probe % probes_between_checks != 0) continue;
    if (probe == most_probes) full = 1;
    if (full != 0) return {0, false};
  }
}

/// A warp takes its tokens in rounds of 32. `rounds` has a bit for each round in which this lane had a new spelling.
__device__ void list_new_spellings(const TokenizerView& tokens, std::uint32_t rounds, const std::uint32_t* spellings,
                                   Counters* counters) {
  std::uint32_t place = warp_reserve(&counters->chunk.new_spellings, __popc(rounds));
  if (rounds != 0 && place + __popc(rounds) > tokens.room) {
    counters->chunk.spellings_full = 1;
    return;
  }
  for (; rounds != 0; rounds &= rounds - 1)
    tokens.new_slots[place++] = spellings[(__ffs(rounds) - 1) * warp_threads + lane_index()];
}

/// `rounds` has a bit for each round in which this lane had a long token.
__device__ void list_long_tokens(const TokenizerView& tokens, std::uint32_t rounds, const TileScratch& tile,
                                 std::uint32_t base, std::uint32_t* spellings, Counters* counters) {
  const auto for_each = [&](auto visit) {
    for (std::uint32_t left = rounds; left != 0; left &= left - 1) {
      const std::uint32_t i = (__ffs(left) - 1) * warp_threads + lane_index();
      const std::uint32_t start = base + tile.places[i] % tile_bytes;
      visit(i, start, token_length(tokens.marks, start));
    }
  };
  // One atomic reserves two things: a place in the list with its high half, and room for the term with its low half.
  const auto share = [](std::uint32_t length) { return (std::uint64_t{1} << 32) + usual_room(length); };
  std::uint64_t amount = 0;
  for_each([&](std::uint32_t, std::uint32_t, std::uint32_t length) { amount += share(length); });
  std::uint64_t place = warp_reserve(&counters->chunk.long_tokens, amount);
  for_each([&](std::uint32_t i, std::uint32_t start, std::uint32_t length) {
    tokens.long_tokens[place >> 32] = {start, length, static_cast<std::uint32_t>(place)};
    spellings[i] = tokens.table_size() + static_cast<std::uint32_t>(place >> 32);
    place += share(length);
  });
}

/// A warp lists the tokens that start in its tile, and then looks them up with a lane for each.
__global__ void intern_spellings(Chunk chunk, AlphabetView alphabet, TokenizerView tokens, std::uint32_t tiles,
                                 Counters* counters) {
  extern __shared__ uint4 shared_memory[];
  TileScratch& tile = reinterpret_cast<TileScratch*>(shared_memory)[threadIdx.x / warp_threads];
  const auto word = static_cast<std::uint32_t>(thread_index());
  const std::uint32_t index = word / warp_threads;
  if (index >= tiles) return;
  const std::uint32_t lane = lane_index();
  const std::uint32_t base = index * tile_bytes;

  const uint4 first_half = load_text(chunk, base + 16 * lane);
  const uint4 second_half = load_text(chunk, base + 16 * (lane + warp_threads));
  const std::uint32_t marks = tokens.marks[word];
  const std::uint32_t before = word == 0 ? 0 : tokens.marks[word - 1];
  const std::uint32_t after = word + 1 == tiles * warp_threads ? 0 : tokens.marks[word + 1];
  std::uint32_t* spellings = tokens.spellings + tokens.tile_starts[index];
  if (lane < 2)
    tile.text[2 * warp_threads + lane] = fold_case(alphabet, load_text(chunk, base + tile_bytes + 16 * lane));
  tile.text[lane] = fold_case(alphabet, first_half);
  tile.text[lane + warp_threads] = fold_case(alphabet, second_half);

  std::uint32_t starts = token_starts(marks, before);
  std::uint32_t place = warp_inclusive_sum(__popc(starts));
  const std::uint32_t count = __shfl_sync(whole_warp, place, warp_threads - 1);
  while (starts != 0) {
    const int bit = 31 - __clz(starts);
    starts ^= 1U << bit;
    // With the first bit on the left, a token of three bytes has the marks 1110..., and its first gap is bit 3.
    const std::uint32_t gaps = ~__funnelshift_r(marks, after, bit);
    constexpr std::uint32_t gap_at_limit = 1U << (inline_bytes + 1);
    const int length = __ffs(gaps | gap_at_limit) - 1;
    tile.places[--place] = static_cast<std::uint16_t>(length * tile_bytes + 32 * lane + bit);
  }
  __syncwarp();

  std::uint32_t new_rounds = 0;
  std::uint32_t long_rounds = 0;
  for (std::uint32_t i = lane, round = 1; i - lane < count; i += warp_threads, round *= 2) {
    Interned interned{};
    if (i < count) {
      const std::uint32_t length = tile.places[i] / tile_bytes;
      if (length <= inline_bytes)
        interned = intern(tokens, read_spelling(tile, tile.places[i] % tile_bytes, length), counters);
      long_rounds |= length <= inline_bytes ? 0 : round;
      new_rounds |= interned.is_new ? round : 0;
    }
    __syncwarp();  // so that the stores leave together
    if (i < count) __stcs(spellings + i, interned.slot);
  }
  list_new_spellings(tokens, new_rounds, spellings, counters);
  list_long_tokens(tokens, long_rounds, tile, base, spellings, counters);
}

}  // namespace

Tokenizer::Tokenizer(EngineState& state, AlphabetView alphabet, unsigned block_threads)
    : state_(state), alphabet_(alphabet), block_threads_(block_threads) {
  const std::size_t room = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  if (const std::size_t most = room / sizeof(TileScratch) * warp_threads; block_threads > most) {
    throw InputError("scan_threads may be at most " + std::to_string(most) + " on this GPU, where a block has " +
                     std::to_string(room) + " bytes of shared memory");
  }
}

void Tokenizer::clear() {
  if (table_bits_ > 0) table_.fill(std::size_t{1} << table_bits_, 0xff, state_.stream);
  is_fresh_ = true;
  used_ = 0;
}

void Tokenizer::enlarge() {
  if (table_bits_ == most_table_bits) throw InputError("the corpus has more than 2^30 distinct spellings");
  table_bits_ = std::min(table_bits_ + 2, most_table_bits);
  clear();
}

TokenizerView Tokenizer::tokenize(const Chunk& chunk) {
  cudaStream_t stream = state_.stream;
  const std::size_t bytes = chunk.end - chunk.begin;
  const int guess =
      std::clamp(static_cast<int>(std::bit_width(bytes / text_bytes_a_slot)), least_table_bits, most_first_table_bits);
  if (is_fresh_ && guess > table_bits_) {
    table_bits_ = guess;
    clear();
  }
  is_fresh_ = false;

  // An empty tile follows the text, so that a gap ends the last token, and the last of the tiles' sums is the total.
  const std::uint32_t tiles = divide_up(chunk.end, tile_bytes) + 1;
  const std::uint32_t most_used = 1U << (table_bits_ - 1);
  const TokenizerView tokens{.marks = marks_.reserve(tiles * warp_threads),
                             .tile_starts = tile_starts_.reserve(tiles),
                             .spellings = spellings_.reserve(bytes / 2 + 1),
                             .table = table_.data(),
                             .table_bits = table_bits_,
                             .new_slots = new_slots_.reserve(most_used),
                             .room = most_used - used_,
                             .long_tokens = long_tokens_.reserve(bytes / (inline_bytes + 1) + 1)};
  launch("mark_tokens", mark_tokens, threads_for(tiles * warp_threads), stream, chunk, alphabet_, tokens, tiles);
  exclusive_sum(tokens.tile_starts, tiles, scratch_, stream);
  Grid grid = threads_for(tiles * warp_threads, block_threads_);
  grid.shared_bytes = block_threads_ / warp_threads * sizeof(TileScratch);
  launch("intern_spellings", intern_spellings, grid, stream, chunk, alphabet_, tokens, tiles, state_.device());
  return tokens;
}

}  // namespace breakeven::tfidf
