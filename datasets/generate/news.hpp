#pragma once

#include <string>

#include "datasets/generate/zipf.hpp"

namespace breakeven::datasets {

struct NewsShape {
  /// The distinct words to draw from, apart from their endings.
  std::uint64_t vocabulary;
  /// The mean number of words in a document that are no stop words. They range evenly from 2/21 to 40/21 of it, so 525
  /// gives 50 to 1,000.
  std::size_t length;
  /// Makes each doubling of the length half as common instead, over twelve doublings, at the same mean.
  bool skewed = false;
};

/// Text with the statistics of English news: Zipf words that recur within a document, stop words, endings, capitals,
/// numbers, and a few accents. No document repeats another.
class News {
 public:
  News(NewsShape shape, CounterRandom random);

  void append(std::uint64_t document, std::string& text) const;

  /// Roughly, for planning.
  static constexpr double bytes_a_word = 11;

 private:
  std::size_t length_of(CounterRandom random) const;

  NewsShape shape_;
  CounterRandom random_;
  Zipf words_;
  Zipf stop_words_;
};

}  // namespace breakeven::datasets
