#pragma once

#include "harness/measure/workload.hpp"
#include "harness/runtime/host_buffer.hpp"
#include "impls/tfidf/corpus.hpp"

namespace breakeven::tfidf {

inline constexpr const char* paragraphs_set = "wikispeedia/paragraphs";

struct CorpusData {
  HostBuffer text;
  std::vector<std::uint64_t> offsets{0};
  /// How often the same documents follow each other.
  std::size_t repeats = 1;

  Corpus view() const { return {text.as<const char>().data(), offsets.data(), offsets.size() - 1}; }
};

CorpusData load_corpus(const Case& c, const Context& context);

/// Estimates the size of the corpus, without loading anything.
double forecast_bytes(const Case& c, const Context& context);

/// The files and cold scopes read each document from a file of its own.
void write_documents(Corpus corpus, const std::filesystem::path& folder);
void read_documents(const std::filesystem::path& folder, std::size_t first, std::size_t count, int threads,
                    CorpusBuffer& buffer);

}  // namespace breakeven::tfidf
