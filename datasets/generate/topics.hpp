#pragma once

#include <string>

#include "datasets/generate/zipf.hpp"

namespace breakeven::datasets {

/// Linked documents of about 250 distinct words. Each is on one topic, and links to others on it. A topic has several
/// dialects, whose words are synonyms of each other's, and a document uses only one. So linked documents rarely share a
/// word of their topic, and only the links tell which words belong together.
class Topics {
 public:
  static constexpr std::size_t links_a_document = 10;

  Topics(std::uint64_t documents, std::uint64_t vocabulary, CounterRandom random);

  void append(std::uint64_t document, std::string& text) const;
  std::uint64_t link(std::uint64_t document, std::size_t index) const;

 private:
  std::uint64_t documents_;
  std::uint64_t vocabulary_;
  std::uint64_t topics_;
  CounterRandom random_;
  Zipf common_words_;
  Zipf topic_words_;
};

}  // namespace breakeven::datasets
