#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "harness/runtime/names.hpp"

namespace breakeven::datasets {

/// How the lines of one word list are written.
struct WordListFormat {
  /// Of cells, the first of which is the entry, as in `词,12`. A tab always ends an entry.
  char separator = '\t';
  bool has_quotes = false;
  /// As in jieba's `词 12 n`.
  bool has_frequencies = false;
  /// As in friso's `词/null`.
  bool has_slashes = false;
};

/// Decides for the list as a whole, so that a line is never cut where the list's other lines would not be. Throws an
/// InputError if most lines do not start with a word. `text` is UTF-8.
WordListFormat format_of_word_list(std::string_view text, const std::string& name);

/// Visits the entry of each line that has one, without the frequency, tag or cells after it. An entry may hold white
/// space, at its ends too. Its view lasts only while it is visited if it had quotes within it, and else as `text` does.
void for_each_entry(std::string_view text, const WordListFormat& format,
                    const std::function<void(std::string_view entry, std::size_t line)>& visit);

}  // namespace breakeven::datasets
