#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "harness/runtime/names.hpp"

/// The words of one dictionary, which may come from several word lists.
namespace breakeven::datasets {

/// A word list as UTF-8.
struct WordList {
  std::string name;
  std::string text;
  /// Each line is a word, whatever it holds.
  bool is_exact = false;
};

/// `encoding` is the value of `flag`, which messages name.
std::vector<WordList> read_word_lists(const Names& paths, const std::string& encoding, Names& notes,
                                      std::string_view flag = "--dict-encoding");

/// Returns an entry's word, which is empty for a blank entry, or nothing if it has white space inside. It may throw an
/// InputError with a cause alone.
using WordOfEntry = std::function<std::optional<std::string_view>(std::string_view entry)>;

struct DictionaryWords {
  /// They point into the lists, or into `unescaped`.
  std::vector<std::string_view> words;
  std::deque<std::string> unescaped;
  /// They count the entries that were skipped for their white space.
  Names notes;
};

/// Throws an InputError with the file and the line of a fault, or if there are no words.
DictionaryWords words_in(const std::vector<WordList>& lists, const WordOfEntry& word_of);

}  // namespace breakeven::datasets
