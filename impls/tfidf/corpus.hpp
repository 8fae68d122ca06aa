#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace breakeven::tfidf {

/// A view of UTF-8 documents that lie end to end: document d is the bytes from offsets[d] to offsets[d + 1] of `text`.
/// Each is empty or ends with an ASCII byte that is no letter or digit, such as a line feed, so no token spans two.
struct Corpus {
  const char* text = nullptr;
  const std::uint64_t* offsets = nullptr;
  std::size_t documents = 0;

  Corpus slice(std::size_t first, std::size_t count) const { return {text, offsets + first, count}; }

  /// For a corpus in host memory.
  std::uint64_t bytes() const { return documents == 0 ? 0 : offsets[documents] - offsets[0]; }
  std::string_view operator[](std::size_t d) const { return {text + offsets[d], offsets[d + 1] - offsets[d]}; }
};

/// Collects documents into a Corpus.
class CorpusBuffer {
 public:
  void add(std::string_view document) {
    text_.append(document).push_back('\n');
    offsets_.push_back(text_.size());
  }

  void clear() {
    text_.clear();
    offsets_.resize(1);
  }

  Corpus view() const { return {text_.data(), offsets_.data(), offsets_.size() - 1}; }

 private:
  std::string text_;
  std::vector<std::uint64_t> offsets_{0};
};

}  // namespace breakeven::tfidf
