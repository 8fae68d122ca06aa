#pragma once

#include "harness/runtime/cuda.hpp"
#include "impls/tfidf/core/paper_key.hpp"

/// The paper's kernels and its two table layouts (its Figure 3).
namespace breakeven::tfidf::paper {

/// The buckets of a document's table. The occurrence table, which has all terms of the corpus, has a multiple of them,
/// so each of its buckets is filled from only one bucket here.
inline constexpr std::uint32_t document_buckets = 256;
inline constexpr std::uint32_t occurrence_bucket_size = 32;
inline constexpr std::uint32_t no_entry = UINT32_MAX;

/// One token, in a table that is not yet reduced to distinct terms.
struct Item {
  std::uint64_t key;
  std::uint32_t identity;
  std::uint32_t position;
  std::uint32_t count;
};

/// One term of a document, linked to the next of its bucket.
struct Entry {
  std::uint64_t key;
  std::uint32_t identity;
  std::uint32_t count;
  std::uint32_t next;
  /// Its position in the document at first, and then its place in the occurrence table.
  std::uint32_t term;
};

/// The start of a document's table: its number of entries, and the first entry of each bucket.
struct Header {
  std::uint32_t size;
  std::uint32_t first_entries[document_buckets];
};

/// One term of the corpus.
struct Occurrence {
  std::uint64_t key;
  std::uint32_t identity;
  std::uint32_t frequency;  ///< 0 in a free entry
  std::uint64_t text;       ///< where its term is saved, with a zero after it
};

/// Where one document of a batch lies in each buffer.
struct Layout {
  std::uint64_t raw;
  std::uint64_t words;
  std::uint64_t items;
  std::uint64_t entries;
  std::uint32_t bytes;
  std::uint32_t bucket_size;
};

enum class Fault : std::uint32_t { none, full_document_bucket, full_occurrence_bucket, full_term_text, false_match };

struct Status {
  std::uint64_t term_bytes;
  std::uint32_t fault;
  std::uint32_t document;
};

struct Batch {
  std::uint32_t documents;
  std::uint32_t first_document;
  const Layout* layouts;
  const char* raw;
  /// The folded tokens, each at one and a half times its place in the raw text, with zeros between. In a document where
  /// one of them does not fit so, each is at six times its place.
  char* words;
  std::uint32_t* word_bytes;  ///< how much of its share of `words` each document uses
  Item* items;
  std::uint32_t* bucket_fills;
  Header* headers;
  Entry* entries;
  Status* status;
  int key_bits;
};

struct OccurrenceTable {
  Occurrence* entries;
  std::uint32_t buckets;
  char* text;
  std::uint64_t text_bytes;
};

void launch_tokenize(const Batch& batch, const TermRulesView& rules, unsigned threads, cudaStream_t stream);
void launch_strip_affixes(const Batch& batch, const TermRulesView& rules, unsigned threads, cudaStream_t stream);
void launch_hash_atomic(const Batch& batch, unsigned threads, cudaStream_t stream);
void launch_hash_nonatomic(const Batch& batch, unsigned sub_tables, cudaStream_t stream);
void launch_insert_occurrences(const Batch& batch, OccurrenceTable table, unsigned blocks, cudaStream_t stream);

}  // namespace breakeven::tfidf::paper
