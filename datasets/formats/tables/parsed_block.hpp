#pragma once

#include <deque>
#include <exception>
#include <span>
#include <string>
#include <vector>

namespace breakeven::datasets {

/// A cell under its column's name, or under its number if it has none.
struct NamedCell {
  std::string_view column;
  std::string_view text;
};

/// The rows that one thread has found in one block. They point into the block's text, and into `texts`.
struct ParsedBlock {
  /// A record that can be judged only once the blocks before it are known.
  struct Oddity {
    enum class Kind {
      /// In a table of one column.
      blank_line,
      /// Of a table: separators alone, which is how a spreadsheet saves a blank line.
      empty_row,
      repeated_header,
      /// Such as `(3 rows)`, which psql and sqlcmd print below a table. Its text is the number.
      row_count,
      /// A record of JSON Lines without the field, which is a row too. The text of a block's first is a message.
      missing_field
    };

    Kind kind;
    std::size_t line;
    std::string_view text;
    std::size_t rows_before;
  };

  std::vector<std::string_view> values;
  std::vector<std::size_t> lines;
  /// One for each row if the format has an id column, and otherwise none.
  std::vector<std::string_view> ids;
  /// If the format lists the other cells: all of them, and where each row's end.
  std::vector<NamedCell> others;
  std::vector<std::size_t> other_ends;
  bool is_table = false;
  /// Of a table: the rows in the blocks before this one.
  std::size_t rows_before = 0;

  std::vector<Oddity> oddities;
  /// Values that differ from their spelling in the block.
  std::deque<std::string> texts;
  /// The fault that follows these rows, if any.
  std::exception_ptr failure;

  std::size_t size() const { return values.size(); }
  /// From 1: a row's place in its table, without the header, and else its line.
  std::size_t number_of(std::size_t row) const { return is_table ? rows_before + row + 1 : lines[row]; }
  std::span<const NamedCell> others_of(std::size_t row) const {
    return {others.data() + (row == 0 ? 0 : other_ends[row - 1]), others.data() + other_ends[row]};
  }

  std::string_view keep(std::string text) { return texts.emplace_back(std::move(text)); }
  void add_row(std::size_t line, std::string_view value) {
    lines.push_back(line);
    values.push_back(value);
  }
  void add_oddity(Oddity::Kind kind, std::size_t line, std::string_view text = {}) {
    oddities.push_back({kind, line, text, size()});
  }

  /// Keeps the arrays' memory for the next block.
  void clear() {
    values.clear();
    lines.clear();
    ids.clear();
    others.clear();
    other_ends.clear();
    oddities.clear();
    texts.clear();
    failure = nullptr;
    is_table = false;
  }
};

}  // namespace breakeven::datasets
