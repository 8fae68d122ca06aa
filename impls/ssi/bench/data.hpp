#pragma once

#include "datasets/generate/topics.hpp"
#include "harness/measure/workload.hpp"
#include "impls/ssi/evaluate.hpp"

namespace breakeven::ssi {

inline constexpr const char* usual_links_file = "links.tsv";

struct LinkedCorpus {
  Documents documents;
  /// A tenth of the links is held out for testing.
  LinkSplit links;
};

/// The generated corpus.
datasets::Topics topics_of(const Case& c, const Context& context);

/// The file with the links of the user's corpus. It is empty for an export, which has its own.
std::filesystem::path links_file_of(const Case& c, const Context& context);

/// Passes on the text of each of the case's documents, and returns their links.
std::vector<Link> read_corpus(const Case& c, const Context& context, const std::function<void(std::string_view)>& take);

LinkedCorpus load_corpus(const Case& c, const Context& context);

/// What all cases of a group share.
struct Problem {
  Problem(LinkedCorpus loaded, std::uint64_t seed);

  LinkedCorpus corpus;
  HeldOutTriples held_out;
  double cosine_error;
  double entries_a_triple = 0;
};

}  // namespace breakeven::ssi
