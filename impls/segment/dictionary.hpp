#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace breakeven::segment {

struct Trie;

/// A set of UTF-8 words, sorted by their bytes. It never changes, so copies are cheap and share the words. A view of a
/// word is valid as long as any copy lives.
class Dictionary {
 public:
  static constexpr std::size_t most_characters = 255;

  /// Copies the words, which may come in any order and repeat. Throws an InputError if there is none, or if fault_of()
  /// objects to one.
  explicit Dictionary(const std::vector<std::string_view>& words);

  /// Returns why `word` cannot be in a dictionary, or an empty string if it can. A word is valid UTF-8 of 1 to
  /// `most_characters` characters, none of which is white space or zero.
  static std::string fault_of(std::string_view word);

  std::size_t size() const { return words_->starts.size() - 1; }
  std::string_view operator[](std::size_t index) const {
    return {words_->text.data() + words_->starts[index], words_->starts[index + 1] - words_->starts[index] - 1};
  }

  /// Returns the number of characters in the longest word.
  std::size_t longest() const { return words_->longest; }

  /// Returns all words in order, each with a line feed after it.
  std::string_view lines() const { return words_->text; }

 private:
  friend struct Compiler;
  friend struct Trie;

  struct Words {
    std::string text;
    std::vector<std::size_t> starts{0};
    std::size_t longest = 0;
  };

  Dictionary(std::shared_ptr<const Words> words, std::shared_ptr<const Trie> compiled)
      : words_(std::move(words)), compiled_(std::move(compiled)) {}

  std::shared_ptr<const Words> words_;
  /// Null unless a Compiler has loaded it.
  std::shared_ptr<const Trie> compiled_;
};

}  // namespace breakeven::segment
