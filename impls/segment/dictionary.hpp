#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace breakeven::segment {

/// A set of UTF-8 words, sorted by their bytes. It never changes, and copies share it.
class Dictionary {
 public:
  static constexpr std::size_t most_characters = 255;

  /// Takes words in any order, with repeats. Throws an InputError if there is none, or if one has a fault.
  explicit Dictionary(const std::vector<std::string_view>& words);

  /// Why this cannot be a word, or nothing.
  static std::string fault_of(std::string_view word);

  std::size_t size() const { return words_->starts.size() - 1; }
  std::string_view operator[](std::size_t index) const {
    return {words_->text.data() + words_->starts[index], words_->starts[index + 1] - words_->starts[index] - 1};
  }

  /// The characters of its longest word.
  std::size_t longest() const { return words_->longest; }

  /// A word on each line.
  std::string_view lines() const { return words_->text; }

 private:
  struct Words {
    std::string text;
    std::vector<std::size_t> starts{0};
    std::size_t longest = 0;
  };
  std::shared_ptr<const Words> words_;
};

}  // namespace breakeven::segment
