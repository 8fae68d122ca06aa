// A sample sort. Some of the keys are sorted first, and split all into small buckets. A key's place in its bucket is
// the number of smaller keys there.
#include "harness/runtime/cuda/block.cuh"
#include "harness/runtime/cuda/scan.hpp"
#include "impls/tfidf/cuda/tuned_sort.hpp"

namespace breakeven::tfidf {
namespace {

constexpr std::uint32_t keys_a_sample = 16;
/// Up to this many keys are each compared with all, which takes no longer than another level's launches.
constexpr std::uint32_t most_keys_to_rank = 2048;

/// The order of the terms' bytes. No two keys are equal in it.
struct ByBytes {
  VocabularyView terms;

  __device__ bool operator()(TermKey a, TermKey b) const {
    if (a.prefix == b.prefix && a.more == b.more && a.term != b.term) return by_text(terms, a.term, b.term);
    return a.prefix == b.prefix ? a.more < b.more : a.prefix < b.prefix;
  }

  __device__ __noinline__ static bool by_text(VocabularyView terms, std::uint32_t a, std::uint32_t b) {
    const auto* first = reinterpret_cast<const std::uint8_t*>(terms.text + terms.starts[a]);
    const auto* second = reinterpret_cast<const std::uint8_t*>(terms.text + terms.starts[b]);
    const std::uint32_t shared = min(terms.lengths[a], terms.lengths[b]);
    for (std::uint32_t i = sizeof(TermKey::prefix) + sizeof(TermKey::more); i < shared; ++i) {
      if (first[i] != second[i]) return first[i] < second[i];
    }
    return terms.lengths[a] < terms.lengths[b];
  }
};

/// Keys beyond the last term sort behind all others, as no term has the byte 0xff.
__global__ void make_keys(VocabularyView terms, std::uint32_t count, const Counters* counters, TermKey* keys) {
  const auto term = static_cast<std::uint32_t>(thread_index());
  if (term >= counters->terms) {
    if (term < count) keys[term] = {UINT64_MAX, term, absent};
    return;
  }
  const char* text = terms.text + terms.starts[term];
  const auto byte = [&](std::uint32_t i) { return i < terms.lengths[term] ? static_cast<std::uint8_t>(text[i]) : 0; };
  TermKey key{0, 0, term};
  for (std::uint32_t i = 0; i < sizeof(key.prefix); ++i) key.prefix = key.prefix << 8 | byte(i);
  for (std::uint32_t i = 0; i < sizeof(key.more); ++i) key.more = key.more << 8 | byte(sizeof(key.prefix) + i);
  keys[term] = key;
}

/// A warp counts the keys that are smaller than its own.
__global__ void rank_among_all(const TermKey* keys, std::uint32_t count, ByBytes is_less, TermKey* sorted) {
  if (thread_index() / warp_threads >= count) return;
  const TermKey own = keys[thread_index() / warp_threads];
  std::uint32_t smaller = 0;
#pragma unroll 4
  for (std::uint32_t i = lane_index(); i < count; i += warp_threads) smaller += is_less(keys[i], own) ? 1 : 0;
  const std::uint32_t rank = warp_inclusive_sum(smaller);
  if (lane_index() == warp_threads - 1) sorted[rank] = own;
}

/// Bucket b has the keys from splitter b - 1 on that are smaller than splitter b.
struct Buckets {
  std::uint32_t splitters;
  /// First the size of each, with a zero after the last. An exclusive sum turns those into the starts.
  std::uint64_t* starts;
  std::uint32_t* of_key;
  std::uint32_t* place_of_key;  ///< within its bucket, in no order
  std::uint32_t* of_spread_key;
};

/// Takes one of each run of keys, and empties the buckets. A hash picks it, so that no period in the terms matters.
__global__ void pick_samples(const TermKey* keys, Buckets buckets, TermKey* samples) {
  const auto run = static_cast<std::uint32_t>(thread_index());
  if (run < buckets.splitters + 2) buckets.starts[run] = 0;
  const std::uint32_t mixed = run * 0x9e3779b1U;
  const std::uint32_t pick = __umulhi((mixed ^ mixed >> 15) * 0x85ebca77U, keys_a_sample);
  if (run < buckets.splitters) samples[run] = keys[run * keys_a_sample + pick];
}

__global__ void find_buckets(const TermKey* keys, std::uint32_t count, const TermKey* splitters, ByBytes is_less,
                             Buckets buckets) {
  const std::size_t i = thread_index();
  if (i >= count) return;
  const TermKey own = keys[i];
  std::uint32_t low = 0;
  for (std::uint32_t high = buckets.splitters; low < high;) {
    const std::uint32_t middle = (low + high) / 2;
    if (is_less(own, splitters[middle]))
      high = middle;
    else
      low = middle + 1;
  }
  buckets.of_key[i] = low;
  buckets.place_of_key[i] = static_cast<std::uint32_t>(atomic_add(buckets.starts + low, 1));
}

__global__ void spread_keys(const TermKey* keys, std::uint32_t count, Buckets buckets, TermKey* spread) {
  const std::size_t i = thread_index();
  if (i >= count) return;
  const std::uint64_t place = buckets.starts[buckets.of_key[i]] + buckets.place_of_key[i];
  spread[place] = keys[i];
  buckets.of_spread_key[place] = buckets.of_key[i];
}

__global__ void rank_in_buckets(const TermKey* spread, std::uint32_t count, ByBytes is_less, Buckets buckets,
                                TermKey* sorted) {
  const std::size_t i = thread_index();
  if (i >= count) return;
  const TermKey own = spread[i];
  const std::uint64_t* bounds = buckets.starts + buckets.of_spread_key[i];
  const auto end = static_cast<std::uint32_t>(bounds[1]);
  auto rank = static_cast<std::uint32_t>(bounds[0]);
#pragma unroll 4
  for (std::uint32_t other = rank; other < end; ++other) rank += is_less(spread[other], own) ? 1 : 0;
  sorted[rank] = own;
}

/// Writes each column's length of text, with a zero after the last, for an exclusive sum to follow.
__global__ void measure_text(VocabularyView terms, std::uint32_t count, SortedTerms sorted) {
  const std::size_t column = thread_index();
  if (column <= count) sorted.offsets[column] = column < count ? terms.lengths[sorted.keys[column].term] : 0;
}

__global__ void copy_text(VocabularyView terms, std::uint32_t count, SortedTerms sorted) {
  const std::size_t column = thread_index();
  if (column >= count) return;
  const std::uint32_t term = sorted.keys[column].term;
  const char* __restrict__ from = terms.text + terms.starts[term];
  char* __restrict__ to = sorted.text + sorted.offsets[column];
  for (std::uint32_t i = 0, length = terms.lengths[term]; i < length; ++i) to[i] = from[i];
}

}  // namespace

const TermKey* VocabularySorter::sort_level(std::size_t depth, std::uint32_t count, VocabularyView terms,
                                            cudaStream_t stream) {
  Level& level = levels_[depth];
  TermKey* keys = level.keys.data();
  TermKey* spare = level.spare.reserve(count);
  const ByBytes is_less{terms};
  if (count <= most_keys_to_rank) {
    launch("rank_among_all", rank_among_all, threads_for(count * warp_threads), stream, keys, count, is_less, spare);
    return spare;
  }

  const std::uint32_t samples = count / keys_a_sample;
  std::uint32_t* words = level.words.reserve(std::size_t{3} * count);
  const Buckets buckets{samples, level.bucket_starts.reserve(samples + 2), words, words + count,
                        words + std::size_t{2} * count};
  if (levels_.size() == depth + 1) levels_.emplace_back();
  launch("pick_samples", pick_samples, threads_for(samples + 2), stream, keys, buckets,
         levels_[depth + 1].keys.reserve(samples));
  const TermKey* splitters = sort_level(depth + 1, samples, terms, stream);
  const Grid by_key = threads_for(count);
  launch("find_buckets", find_buckets, by_key, stream, keys, count, splitters, is_less, buckets);
  exclusive_sum(buckets.starts, samples + 2, scratch_, stream);
  launch("spread_keys", spread_keys, by_key, stream, keys, count, buckets, spare);
  launch("rank_in_buckets", rank_in_buckets, by_key, stream, spare, count, is_less, buckets, keys);
  return keys;
}

void VocabularySorter::sort(VocabularyView terms, const Counters* counters, std::size_t most_terms,
                            cudaStream_t stream) {
  const auto count = static_cast<std::uint32_t>(most_terms);
  launch("make_keys", make_keys, threads_for(count), stream, terms, count, counters,
         levels_.front().keys.reserve(count));
  sorted_keys_ = sort_level(0, count, terms, stream);
}

SortedTerms VocabularySorter::spell_out(VocabularyView terms, std::uint32_t count, std::size_t bytes,
                                        cudaStream_t stream) {
  const SortedTerms sorted{sorted_keys_, offsets_.reserve(count + 1), text_.reserve(bytes)};
  launch("measure_text", measure_text, threads_for(count + 1), stream, terms, count, sorted);
  exclusive_sum(sorted.offsets, count + 1, scratch_, stream);
  launch("copy_text", copy_text, threads_for(count), stream, terms, count, sorted);
  return sorted;
}

}  // namespace breakeven::tfidf
