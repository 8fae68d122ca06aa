#pragma once

#include <deque>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "harness/runtime/names.hpp"

namespace breakeven::datasets {

/// Empty fields are detected.
struct ColumnFormat {
  /// A table's column, by name or by number from 1. Without it, each line is a value, a blank one too.
  std::string column;
  /// One character, or "tab".
  std::string separator;
  std::string encoding;
  /// The cells are running text: they may hold line breaks, and spaces around them are nothing to note.
  bool is_prose = false;
};

/// The values of a column, as UTF-8.
class TextColumn {
 public:
  /// The file may be compressed. Throws an InputError with the file, the line and the cause.
  TextColumn(const std::filesystem::path& file, const ColumnFormat& format);
  TextColumn(std::string bytes, const std::string& name, const ColumnFormat& format);
  TextColumn(const TextColumn&) = delete;
  TextColumn& operator=(const TextColumn&) = delete;

  const std::vector<std::string_view>& values() const { return values_; }

  /// What was assumed or left out, which the user should hear of.
  const Names& notes() const { return notes_; }

 private:
  void read_lines();
  void read_table(const std::string& name, const ColumnFormat& format);
  void note_odd_values(const std::string& name);

  Names notes_;
  std::string text_;
  std::deque<std::string> unescaped_;
  std::vector<std::string_view> values_;
};

}  // namespace breakeven::datasets
