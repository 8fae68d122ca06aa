#pragma once

#include "datasets/formats/dictionary.hpp"
#include "impls/segment/bench/check.hpp"

namespace breakeven::segment {

inline constexpr const char* text_file = "text.txt";

/// What one case works on, and what must come of it.
struct Job {
  const std::vector<datasets::WordList>* lists;
  /// The dictionary of those lists, for a case that does not time their loading.
  const Dictionary* dictionary;
  Texts texts;
  Options options;
  bool counts;
  const Reference* reference;
  Work work;
  /// Holds the input files in the files scope, and is empty in the others.
  std::filesystem::path folder;
};

Options options_of(const Case& c);
inline bool counts_words(const Case& c) { return c.word("count") == "fused" || c.word("count") == "separate"; }

std::unique_ptr<Instance> make_host_instance(const Case& c, const Job& job);
std::unique_ptr<Instance> make_resident_instance(const Case& c, const Job& job, StreamHandle stream);

/// Makes an engine for longest match over darts' double array of bytes. In a build without darts, the obstacle says so.
std::unique_ptr<Engine> make_darts_engine(const Dictionary& dictionary);
std::string darts_obstacle();

}  // namespace breakeven::segment
