#pragma once

#include "harness/runtime/names.hpp"
#include "impls/segment/dictionary.hpp"

namespace breakeven::segment {

/// A word list as UTF-8.
struct WordList {
  std::string name;
  std::string text;
  /// Each line is a word, whatever it holds.
  bool is_exact = false;
};

/// `encoding` is the value of --dict-encoding.
std::vector<WordList> read_word_lists(const Names& paths, const std::string& encoding);

/// An entry with white space inside can match no word, so it is skipped, and counted in `notes` if those are given.
/// A fault is reported with its file and line.
Dictionary parse_word_lists(const std::vector<WordList>& lists, Names* notes = nullptr);

}  // namespace breakeven::segment
