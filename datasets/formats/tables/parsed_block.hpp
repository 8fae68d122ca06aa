#pragma once

#include <deque>

#include "datasets/formats/tables/column.hpp"

namespace breakeven::datasets {

/// What one thread makes of one block. The rows point into the block's text, and into `texts`.
struct ParsedBlock {
  struct Entry {
    enum class Kind {
      value,
      /// In a table of one column.
      blank_line,
      /// Of a table: separators alone, which is how a spreadsheet saves a blank line.
      empty_row,
      repeated_header,
      /// Such as `(3 rows)`, which psql and sqlcmd print below a table. Its value is the number.
      row_count,
      /// A record of JSON Lines without the field. Its `others` are all that it has.
      missing_field
    };

    Kind kind;
    std::size_t line;
    std::string_view value;
    std::string_view id;
    /// Where its other cells end in `others`. They start where the entry before it ends.
    std::size_t others_end = 0;
  };

  std::vector<Entry> entries;
  std::vector<NamedCell> others;
  /// Values that differ from their spelling in the block.
  std::deque<std::string> texts;

  std::string_view keep(std::string text) { return texts.emplace_back(std::move(text)); }

  void add(Entry entry) {
    entry.others_end = others.size();
    entries.push_back(entry);
  }
};

}  // namespace breakeven::datasets
