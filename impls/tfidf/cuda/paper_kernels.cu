// The paper's kernels. All but the last have a block for each document, whose bytes its threads share evenly.
#include "harness/runtime/cuda/block.cuh"
#include "impls/tfidf/cuda/paper_kernels.hpp"

namespace breakeven::tfidf::paper {
namespace {

constexpr unsigned most_document_threads = 1024;

struct Part {
  std::uint32_t begin;
  std::uint32_t end;
};

__device__ Part own_part(std::uint32_t size, unsigned parts) {
  const std::uint32_t share = (size + parts - 1) / parts;
  return {min(size, threadIdx.x * share), min(size, (threadIdx.x + 1) * share)};
}

/// Returns this thread's part of the block's document, without the end of a word that starts in the part before.
__device__ Part own_words(const Batch& batch, const char* words, unsigned parts) {
  Part part = own_part(batch.word_bytes[blockIdx.x], parts);
  while (part.begin > 0 && part.begin < part.end && words[part.begin - 1] != 0) ++part.begin;
  return part;
}

/// Calls `visit(start, length)` for each word that starts in the part.
template <class Visit>
__device__ void for_each_word(const char* words, Part part, Visit visit) {
  for (std::uint32_t at = part.begin; at < part.end; ++at) {
    std::uint32_t length = 0;
    while (words[at + length] != 0) ++length;
    if (length > 0) visit(at, length);
    at += length;
  }
}

__device__ void report(const Batch& batch, Fault fault, std::uint32_t document) {
  if (atomicCAS(&batch.status->fault, 0, static_cast<std::uint32_t>(fault)) == 0) {
    batch.status->document = batch.first_document + document;
  }
}

/// Returns whether two terms have the same key and identity, which the paper takes as proof that they are equal. It
/// compares their text as well, and reports a fault if the proof was false.
template <class A, class B>
__device__ bool matches(const Batch& batch, std::uint32_t document, const A& a, const char* a_text, const B& b,
                        const char* b_text) {
  if (a.key != b.key || a.identity != b.identity) return false;
  for (; *a_text == *b_text; ++a_text, ++b_text) {
    if (*a_text == 0) return true;
  }
  report(batch, Fault::false_match, document);
  return true;
}

/// Writes the block's document as folded words, spaced widely or as usual. Returns whether this thread's words all fit.
__device__ bool write_words(const Batch& batch, const TermRulesView& rules, bool widely) {
  const auto room = [widely](std::size_t bytes) { return widely ? most_room(bytes) : usual_room(bytes); };
  const Layout layout = batch.layouts[blockIdx.x];
  const char* raw = batch.raw + layout.raw;
  const char* end = raw + layout.bytes;
  char* words = batch.words + layout.words;
  const auto word_bytes = static_cast<std::uint32_t>(room(layout.bytes));
  if (threadIdx.x == 0) batch.word_bytes[blockIdx.x] = word_bytes;
  for (std::uint32_t i = threadIdx.x; i <= word_bytes; i += blockDim.x) words[i] = 0;
  __syncthreads();

  bool all_fit = true;
  for (std::uint32_t i = threadIdx.x; i < layout.bytes; i += blockDim.x) {
    const char* token = raw + i;
    if (rules.alphabet.read(token, end).folded == 0 || (i > 0 && rules.alphabet.covers(raw, token - 1, end))) continue;
    char* word = words + room(i);
    const char* at = token;
    std::size_t length = take_token(rules.alphabet, at, end, word);
    if (length > usual_room(at - token)) {
      all_fit = widely;
      if (!widely) continue;
      fold_token(rules.alphabet, token, at, word, length);
    }
    if (length > 0 && rules.is_stop_word(word, length)) length = 0;
    // This wipes a stop word, and whatever take_token() wrote before it found the token unusual.
    while (word[length] != 0) word[length++] = 0;
  }
  return all_fit;
}

__global__ void __launch_bounds__(most_document_threads) tokenize(Batch batch, TermRulesView rules) {
  bool widely = false;
  while (__syncthreads_and(write_words(batch, rules, widely)) == 0) widely = true;
}

__global__ void __launch_bounds__(most_document_threads) strip_affixes(Batch batch, TermRulesView rules) {
  const Layout layout = batch.layouts[blockIdx.x];
  char* words = batch.words + layout.words;
  const Part part = own_words(batch, words, blockDim.x);
  __syncthreads();  // before a neighbour shortens the word that this part starts in
  for_each_word(words, part, [&](std::uint32_t at, std::uint32_t length) {
    for (auto i = static_cast<std::uint32_t>(rules.strip_affixes(words + at, length)); i < length; ++i)
      words[at + i] = 0;
  });
}

/// Figure 4: sort the tokens into buckets with atomic increments, then let a thread reduce each bucket.
__global__ void __launch_bounds__(most_document_threads) hash_atomic(Batch batch) {
  __shared__ std::uint32_t fills[document_buckets];
  const Layout layout = batch.layouts[blockIdx.x];
  const char* words = batch.words + layout.words;
  Item* items = batch.items + layout.items;
  Entry* entries = batch.entries + layout.entries;
  Header& header = batch.headers[blockIdx.x];
  for (unsigned bucket = threadIdx.x; bucket < document_buckets; bucket += blockDim.x) fills[bucket] = 0;
  if (threadIdx.x == 0) header.size = 0;
  __syncthreads();

  for_each_word(words, own_words(batch, words, blockDim.x), [&](std::uint32_t at, std::uint32_t length) {
    const PaperKey id = PaperKey::of(words + at, length, batch.key_bits);
    const std::size_t bucket = id.key % document_buckets;
    const std::uint32_t place = atomicAdd(fills + bucket, 1);
    if (place >= layout.bucket_size) return report(batch, Fault::full_document_bucket, blockIdx.x);
    items[bucket * layout.bucket_size + place] = {id.key, id.identity, at, 1};
  });
  __syncthreads();

  for (std::size_t bucket = threadIdx.x; bucket < document_buckets; bucket += blockDim.x) {
    std::uint32_t first = no_entry;
    for (std::uint32_t place = 0; place < min(fills[bucket], layout.bucket_size); ++place) {
      const Item item = items[bucket * layout.bucket_size + place];
      std::uint32_t i = first;
      while (i != no_entry &&
             !matches(batch, blockIdx.x, item, words + item.position, entries[i], words + entries[i].term)) {
        i = entries[i].next;
      }
      if (i != no_entry) {
        ++entries[i].count;
        continue;
      }
      i = atomicAdd(&header.size, 1);
      entries[i] = {item.key, item.identity, 1, first, item.position};
      first = i;
    }
    header.first_entries[bucket] = first;
  }
}

/// Figure 5: a few threads fill a sub-table each, a thread for each bucket finds equal terms, and the buckets' sizes
/// say where each goes.
__global__ void __launch_bounds__(document_buckets) hash_nonatomic(Batch batch, unsigned sub_tables) {
  const Layout layout = batch.layouts[blockIdx.x];
  const char* words = batch.words + layout.words;
  std::uint32_t* fills = batch.bucket_fills + std::size_t{blockIdx.x} * sub_tables * document_buckets;
  const auto bucket_at = [&](std::size_t index) { return batch.items + layout.items + index * layout.bucket_size; };
  const unsigned all_buckets = sub_tables * document_buckets;
  for (unsigned index = threadIdx.x; index < all_buckets; index += document_buckets) fills[index] = 0;
  __syncthreads();

  if (threadIdx.x < sub_tables) {
    for_each_word(words, own_words(batch, words, sub_tables), [&](std::uint32_t at, std::uint32_t length) {
      const PaperKey id = PaperKey::of(words + at, length, batch.key_bits);
      const std::size_t index = threadIdx.x * document_buckets + id.key % document_buckets;
      if (fills[index] == layout.bucket_size) return report(batch, Fault::full_document_bucket, blockIdx.x);
      bucket_at(index)[fills[index]++] = {id.key, id.identity, at, 1};
    });
  }
  __syncthreads();

  // Visits the items of this thread's bucket that still count, from one place in one sub-table on.
  const auto for_each_item = [&](unsigned index, std::uint32_t place, auto visit) {
    for (; index < all_buckets; index += document_buckets, place = 0) {
      for (; place < fills[index]; ++place) {
        if (bucket_at(index)[place].count > 0) visit(bucket_at(index)[place], index, place);
      }
    }
  };
  std::uint32_t distinct = 0;
  for_each_item(threadIdx.x, 0, [&](Item& item, unsigned index, std::uint32_t place) {
    ++distinct;
    for_each_item(index, place + 1, [&](Item& later, unsigned, std::uint32_t) {
      if (!matches(batch, blockIdx.x, item, words + item.position, later, words + later.position)) return;
      ++item.count;
      later.count = 0;
    });
  });

  const BlockSum<std::uint32_t> sum = block_sum(distinct);
  std::uint32_t next_free = sum.before;
  std::uint32_t first = no_entry;
  for_each_item(threadIdx.x, 0, [&](const Item& item, unsigned, std::uint32_t) {
    batch.entries[layout.entries + next_free] = {item.key, item.identity, item.count, first, item.position};
    first = next_free++;
  });
  batch.headers[blockIdx.x].first_entries[threadIdx.x] = first;
  if (threadIdx.x == 0) batch.headers[blockIdx.x].size = sum.total;
}

/// Counts one more document for a term in the occurrence table, and returns the term's place there.
__device__ std::uint32_t insert(const Batch& batch, std::uint32_t document, const Entry& entry, const char* word,
                                OccurrenceTable table) {
  const std::uint32_t first = entry.key % table.buckets * occurrence_bucket_size;
  for (std::uint32_t i = first; i < first + occurrence_bucket_size; ++i) {
    Occurrence& held = table.entries[i];
    if (held.frequency == 0) {
      std::uint32_t size = 1;
      while (word[size - 1] != 0) ++size;
      const std::uint64_t text = atomic_add(&batch.status->term_bytes, size);
      if (text + size > table.text_bytes) return report(batch, Fault::full_term_text, document), 0;
      for (std::uint32_t k = 0; k < size; ++k) table.text[text + k] = word[k];
      held = {entry.key, entry.identity, 1, text};
      return i;
    }
    if (!matches(batch, document, entry, word, held, table.text + held.text)) continue;
    ++held.frequency;
    return i;
  }
  return report(batch, Fault::full_occurrence_bucket, document), 0;
}

/// Each bucket has a thread, which goes through the documents in turn, so no two threads write to one bucket. The
/// threads of a block keep in step, and so wait in each document for the one with the most terms.
__global__ void __launch_bounds__(document_buckets) insert_occurrences(Batch batch, OccurrenceTable table) {
  const std::size_t bucket = thread_index();
  for (std::uint32_t document = 0; document < batch.documents; ++document) {
    const Layout layout = batch.layouts[document];
    Entry* entries = batch.entries + layout.entries;
    const std::uint32_t first = bucket < document_buckets ? batch.headers[document].first_entries[bucket] : no_entry;
    for (std::uint32_t i = first; i != no_entry; i = entries[i].next) {
      entries[i].term = insert(batch, document, entries[i], batch.words + layout.words + entries[i].term, table);
    }
    __syncthreads();
  }
}

}  // namespace

void launch_tokenize(const Batch& batch, const TermRulesView& rules, unsigned threads, cudaStream_t stream) {
  launch("tokenize", tokenize, {batch.documents, threads}, stream, batch, rules);
}

void launch_strip_affixes(const Batch& batch, const TermRulesView& rules, unsigned threads, cudaStream_t stream) {
  launch("strip_affixes", strip_affixes, {batch.documents, threads}, stream, batch, rules);
}

void launch_hash_atomic(const Batch& batch, unsigned threads, cudaStream_t stream) {
  launch("hash_atomic", hash_atomic, {batch.documents, threads}, stream, batch);
}

void launch_hash_nonatomic(const Batch& batch, unsigned sub_tables, cudaStream_t stream) {
  launch("hash_nonatomic", hash_nonatomic, {batch.documents, document_buckets}, stream, batch, sub_tables);
}

void launch_insert_occurrences(const Batch& batch, OccurrenceTable table, unsigned blocks, cudaStream_t stream) {
  const auto threads = static_cast<unsigned>(divide_up(document_buckets, blocks));
  launch("insert_occurrences", insert_occurrences, {blocks, threads}, stream, batch, table);
}

}  // namespace breakeven::tfidf::paper
