#pragma once

#include <string>
#include <string_view>

#include "datasets/generate/zipf.hpp"

namespace breakeven::datasets {

/// Distinct words, one a line. Half have two characters, most others three or four, and a few up to twelve. Their 6,500
/// characters follow Zipf's law, and many a longer word goes on from a shorter one.
std::string chinese_words(std::size_t count, CounterRandom random);

/// Text with the statistics of Chinese prose: Zipf words of a dictionary, characters by themselves, punctuation,
/// paragraphs, and a few numbers. No text repeats another.
class ChineseProse {
 public:
  ChineseProse(std::vector<std::string_view> words, CounterRandom random);

  /// Appends words until they reach `bytes`.
  void append(std::uint64_t index, std::size_t bytes, std::string& text) const;

 private:
  std::vector<std::string_view> words_;
  CounterRandom random_;
  Zipf ranks_;
  Zipf characters_;
};

}  // namespace breakeven::datasets
