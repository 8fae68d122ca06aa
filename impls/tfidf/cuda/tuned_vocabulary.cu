// A draft is the term of one new spelling, before it is known whether the vocabulary has that term. There are three
// kernels, so that each reads only what the one before has finished: the first makes the drafts, the second lets equal
// ones meet in the table, and the third hands out their numbers.
#include <bit>
#include <utility>

#include "harness/runtime/cuda/block.cuh"
#include "harness/runtime/cuda/block_counters.cuh"
#include "harness/runtime/cuda/scan.hpp"
#include "harness/runtime/error.hpp"
#include "impls/tfidf/core/ngram_places.hpp"
#include "impls/tfidf/cuda/tuned_vocabulary.hpp"

namespace breakeven::tfidf {
namespace {

constexpr std::uint64_t free_slot = UINT64_MAX;
/// Marks a number as a draft's, until that draft's term has one of its own.
constexpr std::uint32_t draft_mark = 1U << 31;
constexpr unsigned block_threads = 128;
/// A thread's room for a draft in shared memory. It is an odd number of words, so that threads use different banks.
constexpr std::size_t shared_draft_bytes = 60;
constexpr std::size_t short_draft_bytes = usual_room(sizeof(Spelling));
/// Each slot of a block's counters costs a global atomic in the end, so there are far fewer slots than entries.
constexpr std::size_t entries_a_slot = 4;

/// The new short spellings, and then the long tokens. Each has the usual room for its term in `text`. The rare term
/// that outgrows that room is written to `spare` instead, and its room then holds its place there.
struct Drafts {
  std::uint32_t short_count;
  std::uint32_t count;
  const LongToken* long_tokens;
  char* text;
  char* spare;
  std::uint64_t spare_bytes;
  std::uint32_t* lengths;
  std::uint32_t* outcomes;  ///< a term, the marked draft that it equals, or `absent`
  std::uint32_t* won_slots;

  __device__ char* room_of(std::uint32_t draft) const {
    if (draft < short_count) return text + draft * short_draft_bytes;
    return text + short_count * short_draft_bytes + long_tokens[draft - short_count].term_offset;
  }

  /// For a draft whose length is not zero.
  __device__ const char* text_of(std::uint32_t draft) const {
    const char* room = room_of(draft);
    if (*room != 0) return room;
    std::uint64_t place = 0;
    memcpy(&place, room + 1, sizeof(place));
    return spare + place;
  }

  /// No term starts with a zero byte, so one can announce that a place follows.
  __device__ void point_to_spare(std::uint32_t draft, std::uint64_t place) const {
    char* room = room_of(draft);
    *room = 0;
    memcpy(room + 1, &place, sizeof(place));
  }
};

struct TermTable {
  std::uint64_t* slots;
  int bits;

  __device__ std::uint32_t home(std::uint32_t hash) const { return hash * 0x9e3779b1U >> (32 - bits); }
  __device__ std::uint32_t next(std::uint32_t slot) const { return (slot + 1) & ((1U << bits) - 1); }
};

/// Returns room in `spare` for a token that folds to `length` bytes, or null if there is too little. The host then sees
/// so in the counters, and takes the chunk again with more.
__device__ char* reserve_spare(std::size_t length, const Drafts& drafts, std::uint32_t draft, Counters* counters) {
  if (length > UINT32_MAX) counters->chunk.term_too_long = 1;
  const std::uint64_t place = atomic_add(&counters->chunk.spare_bytes, length);
  if (place + length > drafts.spare_bytes) return nullptr;
  drafts.point_to_spare(draft, place);
  return drafts.spare + place;
}

/// Works in shared memory, as the stemmer reads what it has just written, which in global memory is a trip to L2. The
/// lanes leave each step at different times, and wait for each other so that they take the next together.
__global__ void draft_terms(Chunk chunk, TokenizerView tokens, TermRulesView rules, Drafts drafts, Counters* counters) {
  __shared__ Spelling spellings[block_threads];
  __shared__ char workspaces[block_threads][shared_draft_bytes];
  // Long or unusual tokens come in runs, and a warp would fold them one by one. So neighbours go to different warps.
  const auto draft = static_cast<std::uint32_t>((thread_count() * lane_index() + thread_index()) / warp_threads);
  if (draft >= drafts.count) return;
  const char* token = reinterpret_cast<const char*>(&spellings[threadIdx.x]);
  std::size_t length = sizeof(Spelling);  // a shorter one ends at its padding
  if (draft < drafts.short_count) {
    spellings[threadIdx.x] = tokens.table[tokens.new_slots[draft]];
  } else {
    token = chunk.text + tokens.long_tokens[draft - drafts.short_count].start;
    length = tokens.long_tokens[draft - drafts.short_count].length;
  }
  char* room = drafts.room_of(draft);
  char* word = usual_room(length) <= shared_draft_bytes ? workspaces[threadIdx.x] : room;
  const char* at = token;
  length = take_token(rules.alphabet, at, token + length, word);
  if (length > usual_room(at - token)) {
    word = reserve_spare(length, drafts, draft, counters);
    length = word == nullptr ? 0 : fold_token(rules.alphabet, token, at, word, length);
  }
  __syncwarp();
  if (length > 0 && rules.is_stop_word(word, length)) length = 0;
  __syncwarp();
  length = rules.strip_affixes(word, length);
  __syncwarp();
  drafts.lengths[draft] = static_cast<std::uint32_t>(length);
  if (word != workspaces[threadIdx.x]) return;
  for (unsigned i = 0; i < length; ++i) room[i] = workspaces[threadIdx.x][i];
}

/// Returns the slot that the draft has won. If an equal term or draft was there first, that becomes the draft's
/// outcome, and it returns `absent`.
__device__ std::uint32_t claim(const Drafts& drafts, std::uint32_t draft, TermTable table,
                               const VocabularyView& terms) {
  const std::uint32_t length = drafts.lengths[draft];
  drafts.outcomes[draft] = absent;
  if (length == 0) return absent;
  const char* text = drafts.text_of(draft);
  const auto hash = static_cast<std::uint32_t>(hash_text(text, length));
  for (std::uint32_t slot = table.home(hash);; slot = table.next(slot)) {
    // Reading first keeps the occurrences of a common long word from queueing at one atomic.
    std::uint64_t held = table.slots[slot];
    if (held == free_slot)
      held = atomic_swap_if(&table.slots[slot], free_slot, std::uint64_t{hash} << 32 | draft_mark | draft);
    if (held == free_slot) return slot;
    if (held >> 32 != hash) continue;
    const auto number = static_cast<std::uint32_t>(held);
    const bool is_draft = number >= draft_mark;
    if (length == (is_draft ? drafts.lengths[number - draft_mark] : terms.lengths[number]) &&
        same_text(text, is_draft ? drafts.text_of(number - draft_mark) : terms.text + terms.starts[number], length)) {
      drafts.outcomes[draft] = number;
      return absent;
    }
  }
}

__global__ void claim_terms(Drafts drafts, TermTable table, VocabularyView terms, Counters* counters) {
  __shared__ std::uint32_t first_term;
  __shared__ std::uint64_t first_byte;
  const auto draft = static_cast<std::uint32_t>(thread_index());
  const bool has_won = draft < drafts.count && (drafts.won_slots[draft] = claim(drafts, draft, table, terms)) != absent;
  const std::uint32_t length = has_won ? drafts.lengths[draft] : 0;
  // One sum has the block's new terms in its low byte, and their bytes above.
  static_assert(block_threads < 256);
  const auto [before, total] = block_sum(has_won ? std::uint64_t{length} << 8 | 1 : 0);
  if (threadIdx.x == 0) first_term = atomic_add(&counters->terms, static_cast<std::uint8_t>(total));
  if (threadIdx.x == warp_threads) first_byte = atomic_add(&counters->term_bytes, total >> 8);
  __syncthreads();
  if (!has_won) return;
  const std::uint32_t term = first_term + static_cast<std::uint8_t>(before);
  const std::uint64_t start = first_byte + (before >> 8);
  const char* text = drafts.text_of(draft);
  for (std::uint32_t i = 0; i < length; ++i) terms.text[start + i] = text[i];
  terms.starts[term] = start;
  terms.lengths[term] = length;
  terms.frequencies[term] = 0;
  drafts.outcomes[draft] = term;
}

__global__ void publish_terms(TokenizerView tokens, Drafts drafts, TermTable table, std::uint32_t* term_of_spelling) {
  const auto draft = static_cast<std::uint32_t>(thread_index());
  if (draft >= drafts.count) return;
  std::uint32_t term = drafts.outcomes[draft];
  if (term != absent && term >= draft_mark) term = drafts.outcomes[term - draft_mark];
  if (const std::uint32_t slot = drafts.won_slots[draft]; slot != absent) {
    const std::uint64_t hash = table.slots[slot] >> 32;
    table.slots[slot] = hash << 32 | term;
  }
  const bool is_short = draft < drafts.short_count;
  term_of_spelling[is_short ? tokens.new_slots[draft] : tokens.table_size() + draft - drafts.short_count] = term;
}

/// Writes the bytes of each place's n-gram, with a zero after the last, for an exclusive sum to follow.
__global__ void measure_ngrams(NgramPlaces places, VocabularyView terms, std::uint32_t count, std::uint64_t* bytes) {
  const auto place = static_cast<std::uint32_t>(thread_index());
  if (place > count) return;
  std::uint32_t words[Ngrams::longest];
  const unsigned found = place < count ? places.words_at(place, words) : 0;
  std::uint64_t sum = 0;
  for (unsigned i = 0; i < found; ++i) sum += terms.lengths[words[i]] + (i > 0 ? 1 : 0);
  bytes[place] = sum;
}

/// Makes a draft of each place's n-gram, as draft_terms() does of a long token.
__global__ void draft_ngrams(NgramPlaces places, VocabularyView terms, const std::uint64_t* starts, Drafts drafts,
                             TokenizerView ngrams) {
  const auto place = static_cast<std::uint32_t>(thread_index());
  if (place >= drafts.count) return;
  ngrams.long_tokens[place].term_offset = static_cast<std::uint32_t>(starts[place]);
  ngrams.spellings[place] = ngrams.table_size() + place;
  drafts.lengths[place] = static_cast<std::uint32_t>(starts[place + 1] - starts[place]);
  std::uint32_t words[Ngrams::longest];
  const unsigned found = places.words_at(place, words);
  char* text = drafts.text + starts[place];
  for (unsigned i = 0; i < found; ++i) {
    if (i > 0) *text++ = ' ';
    memcpy(text, terms.text + terms.starts[words[i]], terms.lengths[words[i]]);
    text += terms.lengths[words[i]];
  }
}

__global__ void move_terms(TermTable from, TermTable to) {
  const std::uint64_t held = from.slots[thread_index()];
  if (held == free_slot) return;
  std::uint32_t slot = to.home(static_cast<std::uint32_t>(held >> 32));
  while (atomic_swap_if(&to.slots[slot], free_slot, held) != free_slot) slot = to.next(slot);
}

/// Takes the stored entries from `first_entry` on, as far as the counters say that they go.
__global__ void __launch_bounds__(most_block_threads)
    count_frequencies(const std::uint32_t* stored, std::size_t first_entry, const Counters* counts,
                      std::uint32_t most_slots, std::uint32_t* frequencies) {
  extern __shared__ std::uint32_t shared[];
  const std::uint32_t* entries = stored + first_entry;
  const std::size_t count = counts->entries - first_entry;
  const std::size_t wanted_slots = count / (entries_a_slot * gridDim.x) + 1;
  const BlockCounters counters(shared, wanted_slots < most_slots ? wanted_slots : most_slots, frequencies);
  constexpr unsigned depth = 8;  // the loads that a thread has under way
  for (std::size_t first = thread_index(); first < count; first += depth * thread_count()) {
    std::uint32_t terms[depth];
#pragma unroll
    for (unsigned k = 0; k < depth; ++k) {
      const std::size_t i = first + k * thread_count();
      terms[k] = i < count ? __ldcs(entries + i) : absent;
    }
#pragma unroll
    for (const std::uint32_t term : terms) {
      if (term != absent) counters.add(term);
    }
  }
  counters.flush();
}

}  // namespace

void Vocabulary::count_documents(const std::uint32_t* stored, std::size_t first_entry, std::size_t most) {
  constexpr std::size_t least_entries_a_block = 8192;
  constexpr std::size_t slot_bytes = 2 * sizeof(std::uint32_t);
  if (most == 0) return;
  const std::size_t blocks =
      std::min<std::size_t>(divide_up(most, least_entries_a_block), device_attribute(cudaDevAttrMultiProcessorCount));
  const std::size_t slots = std::min(divide_up(most, entries_a_slot * blocks),
                                     device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) / slot_bytes);
  launch("count_frequencies", count_frequencies, {blocks, most_block_threads, slots * slot_bytes}, state_.stream,
         stored, first_entry, state_.device(), static_cast<std::uint32_t>(slots), frequencies_.data());
}

void Vocabulary::clear() {
  slots_.fill(std::size_t{1} << slot_bits_, 0xff, state_.stream);
  spellings_known_ = 0;
}

void Vocabulary::make_room(std::size_t terms, std::size_t bytes) {
  if (terms > draft_mark / 2) throw InputError("the corpus has more than 2^30 terms");
  cudaStream_t stream = state_.stream;
  text_.grow(bytes, state_->term_bytes, stream);
  starts_.grow(terms, state_->terms, stream);
  lengths_.grow(terms, state_->terms, stream);
  frequencies_.grow(terms, state_->terms, stream);

  const int bits = static_cast<int>(std::bit_width(2 * terms - 1));
  if (bits <= slot_bits_) return;
  DeviceArray<std::uint64_t> larger;
  const TermTable to{larger.fill(std::size_t{1} << bits, 0xff, stream), bits};
  launch("move_terms", move_terms, threads_for(std::size_t{1} << slot_bits_), stream,
         TermTable{slots_.data(), slot_bits_}, to);
  synchronize(stream);
  slots_ = std::move(larger);
  slot_bits_ = bits;
}

bool Vocabulary::grow_if_lacking() {
  if (state_->chunk.term_too_long != 0) throw InputError("the corpus has a token that folds to more than 4 GiB");
  const std::size_t wanted = state_->chunk.spare_bytes;
  if (wanted <= spare_bytes_) return false;
  spare_bytes_ = wanted + wanted / 2;
  return true;
}

const std::uint32_t* Vocabulary::add(const Chunk& chunk, const TokenizerView& tokens) {
  cudaStream_t stream = state_.stream;
  const std::uint32_t short_count = state_->chunk.new_spellings;
  const auto long_count = static_cast<std::uint32_t>(state_->chunk.long_tokens >> 32);
  const std::size_t count = short_count + long_count;
  const std::size_t bytes = short_count * short_draft_bytes + static_cast<std::uint32_t>(state_->chunk.long_tokens);
  const std::size_t spellings = std::size_t{tokens.table_size()} + long_count;
  if (std::exchange(spellings_known_, tokens.table_size()) == tokens.table_size()) {
    term_of_spelling_.grow(spellings, tokens.table_size(), stream);
  } else {
    term_of_spelling_.fill(spellings, 0, stream);
  }
  if (count == 0) {
    state_.request();
    return term_of_spelling_.data();
  }

  make_room(state_->terms + count, state_->term_bytes + bytes + spare_bytes_);
  std::uint32_t* words = draft_words_.reserve(3 * count);
  const Drafts drafts{.short_count = short_count,
                      .count = short_count + long_count,
                      .long_tokens = tokens.long_tokens,
                      .text = draft_text_.reserve(bytes),
                      .spare = spare_text_.reserve(spare_bytes_),
                      .spare_bytes = spare_bytes_,
                      .lengths = words,
                      .outcomes = words + count,
                      .won_slots = words + 2 * count};
  const TermTable table{slots_.data(), slot_bits_};
  const Grid grid = threads_for(count, block_threads);
  launch("draft_terms", draft_terms, grid, stream, chunk, tokens, rules_, drafts, state_.device());
  state_.request();
  launch("claim_terms", claim_terms, grid, stream, drafts, table, terms(), state_.device());
  launch("publish_terms", publish_terms, grid, stream, tokens, drafts, table, term_of_spelling_.data());
  return term_of_spelling_.data();
}

const std::uint32_t* Vocabulary::add_ngrams(Ngrams ngrams, const std::uint32_t* token_ends, std::uint32_t documents,
                                            TokenizerView& tokens) {
  cudaStream_t stream = state_.stream;
  const std::uint32_t count = state_->chunk.tokens;
  if (count == 0) return term_of_spelling_.data();
  const NgramPlaces places{ngrams, tokens.spellings, term_of_spelling_.data(), token_ends, documents};
  std::uint64_t* starts = ngram_starts_.reserve(count + 1);
  launch("measure_ngrams", measure_ngrams, threads_for(count + 1), stream, places, terms(), count, starts);
  exclusive_sum(starts, count + 1, scratch_, stream);
  std::uint64_t bytes = 0;
  copy_async(&bytes, starts + count, sizeof(bytes), stream);
  state_.read();
  if (bytes > UINT32_MAX) throw InputError("one document's n-grams take more than 4 GiB, which only the CPU can count");

  make_room(state_->terms + std::size_t{count}, state_->term_bytes + bytes);
  tokens.spellings = ngram_spellings_.reserve(count);
  tokens.long_tokens = ngram_rooms_.reserve(count);
  std::uint32_t* words = draft_words_.reserve(std::size_t{3} * count);
  const Drafts drafts{.count = count,
                      .long_tokens = tokens.long_tokens,
                      .text = draft_text_.reserve(bytes),
                      .lengths = words,
                      .outcomes = words + count,
                      .won_slots = words + std::size_t{2} * count};
  const TermTable table{slots_.data(), slot_bits_};
  const Grid grid = threads_for(count, block_threads);
  launch("draft_ngrams", draft_ngrams, grid, stream, places, terms(), starts, drafts, tokens);
  launch("claim_terms", claim_terms, grid, stream, drafts, table, terms(), state_.device());
  // The n-grams take the numbers of the chunk's long tokens, which are done with.
  term_of_spelling_.grow(std::size_t{tokens.table_size()} + count, tokens.table_size(), stream);
  launch("publish_terms", publish_terms, grid, stream, tokens, drafts, table, term_of_spelling_.data());
  return term_of_spelling_.data();
}

}  // namespace breakeven::tfidf
