#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Delimited text, as RFC 4180 has it and as spreadsheets and pandas write it. Every table is split here: users' own,
/// lists of links and words, and the result files.
namespace breakeven::datasets {

struct Dialect {
  static constexpr char no_separator = '\n';
  static constexpr char no_quote = '\0';

  char separator = ',';
  char quote = '"';
};

struct Cell {
  /// Without its enclosing quotes, but with inner ones still doubled.
  std::string_view raw;
  /// The quote that enclosed it, if any.
  char quote = Dialect::no_quote;

  bool is_quoted() const { return quote != Dialect::no_quote; }
  /// Whether `text` differs from `raw`.
  bool has_escapes() const { return is_quoted() && raw.find(quote) != std::string::npos; }
  std::string text() const;
  /// The same cell without the spaces around its text.
  Cell trimmed() const;
};

struct Record {
  enum class Quoting {
    sound,
    /// A cell opens a quote that closes where no cell ends. Such a cell is taken as it stands.
    stray,
    /// The same, but the quote never closes.
    unclosed
  };

  /// The one on which it starts.
  std::size_t line = 0;
  std::vector<Cell> cells;
  Quoting quoting = Quoting::sound;

  /// The cells up to the last one that holds more than spaces.
  std::size_t filled_width() const;
  /// Whether its line holds nothing but white space.
  bool is_blank() const;
  std::vector<std::string> texts() const;
};

/// Splits text with LF or CRLF line ends into records. A blank line is a record of one cell. Cells point into the text.
class RecordReader {
 public:
  RecordReader(std::string_view text, Dialect dialect, std::size_t first_line = 1)
      : rest_(text), dialect_(dialect), line_(first_line) {}

  /// Returns false at the end.
  bool next(Record& record);

  bool is_at_end() const { return rest_.empty(); }

 private:
  /// Takes nothing unless the next cell has sound quotes around it.
  bool take_quoted_cell(Cell& cell, Record& record);
  bool ends_cell(std::size_t at) const;
  std::size_t past_spaces(std::size_t at) const;

  std::string_view rest_;
  Dialect dialect_;
  std::size_t line_;
};

/// The record of a text that holds only one.
Record parse_record(std::string_view text, Dialect dialect);

/// Where the last whole record of `lines` ends, or zero. It looks only at quotes, so it is faster than splitting them.
std::size_t last_record_end(std::string_view lines, Dialect dialect);

}  // namespace breakeven::datasets
