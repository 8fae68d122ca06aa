#pragma once

#include "datasets/text_stream.hpp"
#include "impls/segment/dictionary.hpp"

namespace breakeven::segment {

/// A word list as UTF-8.
struct WordList {
  std::string name;
  std::string text;
  /// Each line is a word, whatever it holds.
  bool is_exact = false;
};

std::vector<WordList> read_word_lists(const Names& paths, const datasets::Encoding& encoding);

/// A line's word is its first field, up to any slash or the end of a cell. A fault is reported with its file and line.
Dictionary parse_word_lists(const std::vector<WordList>& lists);

}  // namespace breakeven::segment
