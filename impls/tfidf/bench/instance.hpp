#pragma once

#include "impls/tfidf/bench/check.hpp"
#include "impls/tfidf/tfidf.hpp"

namespace breakeven::tfidf {

inline constexpr const char* documents_folder = "documents";

/// What one case works on, and what must come of it.
struct Job {
  Corpus corpus;
  Options options;
  const Matrix* expected;
  std::size_t repeats;
  /// Null unless the case looks for similar documents.
  const Neighbours* neighbours;
  Work work;
  /// Holds the input files in the files scope, and is empty in the others.
  std::filesystem::path folder;
};

/// Returns whether the case starts from a finished matrix.
bool times_only_similarity(const Case& c);

Search search_of(const Case& c);

/// `terms` sizes the paper's occurrence table.
Options options_of(const Case& c, std::size_t terms);

std::unique_ptr<Instance> make_host_instance(const Case& c, const Job& job);
std::unique_ptr<Instance> make_resident_instance(const Case& c, const Job& job, StreamHandle stream);

/// The paper's variants read a batch at a time on one thread, while the GPU works on the batch before.
Matrix& vectorise_files(Engine& engine, const Options& options, const std::filesystem::path& folder,
                        std::size_t documents, CorpusBuffer& buffer);

}  // namespace breakeven::tfidf
