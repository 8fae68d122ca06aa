#include "datasets/text_column.hpp"

#include <fmt/format.h>

#include "datasets/archive.hpp"
#include "datasets/records.hpp"
#include "datasets/table_layout.hpp"
#include "datasets/text.hpp"
#include "harness/runtime/error.hpp"

namespace breakeven::datasets {
namespace {

std::optional<char> parse_separator(const std::string& text) {
  if (text.empty()) return std::nullopt;
  if (text == "tab" || text == "\\t") return '\t';
  if (text.size() > 1 || text == "\"")
    throw InputError("a separator is one ASCII character or 'tab', not '" + text + "'");
  return text.front();
}

void check_row(const Record& row, const TableLayout& layout, const std::string& name, bool is_prose) {
  const auto fail = [&](const std::string& cause) {
    throw InputError(fmt::format("{}:{}: {}", name, row.line, cause));
  };
  // Tab-separated files mostly do without quoting, so there a lone quote is just a character.
  if (row.stray_quote && layout.separator != '\t') fail("a quote opens a cell and is not closed at its end");
  if (row.cells.size() < layout.width) {
    fail(fmt::format("short row: it has {} of the table's {} columns", row.cells.size(), layout.width));
  }
  if (row.filled_width() > layout.width) {
    fail(fmt::format("long row: it has {} columns and the table {}; put quotes around a value that holds the separator",
                     row.filled_width(), layout.width));
  }
  if (!is_prose && row.cells[layout.column].raw.find('\n') != std::string::npos) {
    fail("the value holds a line break, so it cannot be written one a line");
  }
}

/// The `#` lines above a table's first row.
struct Comments {
  std::size_t count = 0;
  /// Where the last one's text starts, and how many lines lie above it.
  std::size_t last_offset = 0;
  std::size_t lines_above_last = 0;
};

Comments find_comments(std::string_view text) {
  Comments comments;
  for (std::size_t at = 0, lines = 0; at < text.size(); ++lines) {
    const std::string_view line = text.substr(at, text.find('\n', at) - at);
    if (line.starts_with('#')) {
      comments = {comments.count + 1, at + 1, lines};
    } else if (line.find_first_not_of(" \t") != std::string::npos) {
      break;
    }
    at += line.size() + 1;
  }
  return comments;
}

}  // namespace

TextColumn::TextColumn(const std::filesystem::path& file, const ColumnFormat& format)
    : TextColumn(read_decompressed(file), file.string(), format) {}

TextColumn::TextColumn(std::string bytes, const std::string& name, const ColumnFormat& format)
    : text_(decode_text(std::move(bytes), name, format.encoding, notes_)) {
  format.column.empty() ? read_lines() : read_table(name, format);
  if (!format.is_prose) note_odd_values(name);
  if (format.column.empty() && (name.ends_with(".csv") || name.ends_with(".tsv")))
    notes_.push_back(name + ": no column was named, so each whole line is one value");
}

/// These are kept as they are, but more often come from a stray row or blank than from intent.
void TextColumn::note_odd_values(const std::string& name) {
  std::size_t empty = 0;
  std::size_t padded = 0;
  for (const std::string_view value : values_) {
    empty += static_cast<std::size_t>(value.empty());
    padded += static_cast<std::size_t>(value.starts_with(' ') || value.ends_with(' '));
  }
  if (empty > 0) notes_.push_back(fmt::format("{}: kept empty values: {}", name, empty));
  if (padded > 0) notes_.push_back(fmt::format("{}: kept values that start or end with a space: {}", name, padded));
}

void TextColumn::read_lines() {
  values_.reserve(static_cast<std::size_t>(std::count(text_.begin(), text_.end(), '\n')) + 1);
  for (std::string_view rest = text_; !rest.empty();) {
    values_.push_back(rest.substr(0, rest.find('\n')));
    rest.remove_prefix(std::min(rest.size(), values_.back().size() + 1));
  }
}

void TextColumn::read_table(const std::string& name, const ColumnFormat& format) {
  std::string_view text = text_;
  std::size_t first_line = 1;
  std::optional<char> separator = parse_separator(format.separator);
  if (text.starts_with("sep=") && text.find('\n') == 5) {  // Excel's hint
    separator = separator.value_or(text[4]);
    text.remove_prefix(6);
    ++first_line;
  }
  Comments comments = find_comments(text);
  std::optional<TableLayout> layout;
  try {
    layout = detect_layout(text, first_line, name, format.column, separator);
  } catch (const UnknownColumn& first_error) {
    if (comments.count-- == 0) throw;
    // The last of them may be the header, as in "#,city".
    text.remove_prefix(comments.last_offset);
    first_line += comments.lines_above_last;
    try {
      layout = detect_layout(text, first_line, name, format.column, separator);
    } catch (const InputError&) {
      throw UnknownColumn(first_error);
    }
  }
  if (comments.count > 0) {
    notes_.push_back(
        fmt::format("{}: skipped leading lines that start with #: {}; if they are rows, put the first "
                    "one's first cell in quotes",
                    name, comments.count));
  }
  if (!layout) return;
  if (layout->has_title)
    notes_.push_back(fmt::format("{}: skipped the rows above the header on line {}", name, layout->header_line));

  std::size_t empty_rows = 0;
  std::size_t blank_lines = 0;
  std::size_t next_line = 0;
  RecordReader reader(text, layout->separator, first_line);
  for (Record row; reader.next(row);) {
    // In a table of one column, a blank line may have been meant as an empty value.
    if (layout->width == 1 && next_line > 0 && row.line > layout->header_line) blank_lines += row.line - next_line;
    next_line = reader.line();
    if (row.line <= layout->header_line) continue;
    // A spreadsheet saves a blank line as separators alone. One pair of quotes is how it saves an empty value.
    if (row.filled_width() == 0 && !(layout->width == 1 && row.cells.front().quoted)) {
      ++empty_rows;
      continue;
    }
    check_row(row, *layout, name, format.is_prose);
    Cell cell = row.cells[layout->column];
    if (layout->spaced && layout->column > 0 && !cell.quoted && cell.raw.starts_with(' ')) cell.raw.remove_prefix(1);
    const bool escaped = cell.quoted && cell.raw.find('"') != std::string::npos;
    values_.push_back(escaped ? std::string_view(unescaped_.emplace_back(cell.text())) : cell.raw);
  }
  if (blank_lines > 0) notes_.push_back(fmt::format("{}: skipped blank lines between rows: {}", name, blank_lines));
  if (empty_rows > 0) notes_.push_back(fmt::format("{}: skipped rows whose cells are all empty: {}", name, empty_rows));
}

}  // namespace breakeven::datasets
