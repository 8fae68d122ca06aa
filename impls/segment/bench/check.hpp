#pragma once

#include "datasets/formats/safetensors.hpp"
#include "harness/measure/workload.hpp"
#include "impls/segment/core/paper_stages.hpp"

namespace breakeven::segment {

/// Holds the words and counts that some texts must give, and judges a variant's output against them.
class Reference {
 public:
  /// The words come from the paper's code on all threads. The counts are taken from those words, not from its tables.
  Reference(const Dictionary& dictionary, Rules rules, Texts texts, std::size_t repeats);

  Check judge(const Boundaries& boundaries) const;
  Check judge(const Tally& tally) const { return judge(tally.sorted()); }
  Check judge(const std::vector<WordCount>& counts) const;
  Check judge(const TextCounts& counts) const;
  /// The lines of the texts, with a space between the words of each.
  Check judge_printed(std::string_view printed) const;

  /// For a peer with another algorithm: every word must be a character, ASCII, or in the dictionary.
  Check judge_plausible(const Boundaries& boundaries) const;

  std::uint64_t words() const { return words_; }
  std::size_t boundary_bytes() const { return boundaries_.bits.bytes() + boundaries_.matches.bytes(); }

 private:
  using Counts = std::unordered_map<std::string_view, std::uint64_t>;
  void add_counts(std::size_t text, Counts& counts) const;

  Dictionary dictionary_;
  Texts texts_;
  Boundaries boundaries_;
  std::vector<WordCount> counts_;
  std::uint64_t words_ = 0;
};

void poison(Boundaries& boundaries);
void poison(Tally& tally);
void poison(TextCounts& counts);

/// An outside process leaves the tensors `bits` and `matches`, or else `words`, one a line, and their `counts`.
void write_output(const Boundaries& boundaries, const std::filesystem::path& path);
void write_output(const Tally& tally, const std::filesystem::path& path);
Boundaries read_boundaries(const datasets::MappedTensors& output);
std::vector<WordCount> read_counts(const datasets::MappedTensors& output);

}  // namespace breakeven::segment
