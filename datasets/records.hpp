#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace breakeven::datasets {

struct Cell {
  /// Without its enclosing quotes, but with inner ones still doubled.
  std::string_view raw;
  bool quoted;

  std::string text() const;
};

struct Record {
  std::size_t line = 0;
  std::vector<Cell> cells;
  /// A cell opens a quote that does not close where a cell could end. Its text is taken as it stands.
  bool stray_quote = false;

  /// The cells up to the last one that holds more than spaces.
  std::size_t filled_width() const;
};

/// Splits delimited text with LF line ends into records, by RFC 4180. It skips blank lines, and `#` lines before
/// the first record.
class RecordReader {
 public:
  RecordReader(std::string_view text, char separator, std::size_t first_line = 1)
      : rest_(text), separator_(separator), line_(first_line) {}

  bool next(Record& record);

  /// The one after the last record.
  std::size_t line() const { return line_; }

 private:
  void skip_ignored_lines();
  Cell take_cell(Record& record);

  std::string_view rest_;
  char separator_;
  std::size_t line_;
  bool started_ = false;
};

}  // namespace breakeven::datasets
