#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace breakeven::tfidf {

/// A view of UTF-8 documents that lie end to end: document d is the bytes from offsets[d] to offsets[d + 1] of `text`.
/// Each must be empty or end with an ASCII byte that is no letter or digit, such as a line feed, so that no token spans
/// two. Bytes that are not UTF-8 separate tokens.
struct Corpus {
  const char* text = nullptr;
  const std::uint64_t* offsets = nullptr;
  std::size_t documents = 0;

  /// Returns a view of `count` documents, from the one numbered `first` on.
  Corpus slice(std::size_t first, std::size_t count) const { return {text, offsets + first, count}; }

  /// Returns the size of all documents. Like operator[], it reads the offsets, so they must be in host memory.
  std::uint64_t bytes() const { return documents == 0 ? 0 : offsets[documents] - offsets[0]; }
  std::string_view operator[](std::size_t d) const { return {text + offsets[d], offsets[d + 1] - offsets[d]}; }
};

/// Owns copies of documents, laid out as a Corpus.
class CorpusBuffer {
 public:
  /// Copies a document, and ends it with a line feed.
  void add(std::string_view document) {
    text_.append(document).push_back('\n');
    offsets_.push_back(text_.size());
  }

  void clear() {
    text_.clear();
    offsets_.resize(1);
  }

  /// Returns a view that is valid until the buffer is changed, moved or destroyed.
  Corpus view() const { return {text_.data(), offsets_.data(), offsets_.size() - 1}; }

 private:
  std::string text_;
  std::vector<std::uint64_t> offsets_{0};
};

}  // namespace breakeven::tfidf
