#include "datasets/formats/tables/header.hpp"

#include "datasets/io/unicode.hpp"

namespace breakeven::datasets {
namespace {

/// Comments are not counted.
constexpr std::size_t most_title_rows = 20;

/// Amounts, dates and times, in any spelling.
bool is_numeric(const Cell& cell) {
  return cell.raw.find_first_of("0123456789") != std::string::npos &&
         cell.raw.find_first_not_of("0123456789+-.,:/%eE ") == std::string::npos;
}

bool is_filled(const Record& row, std::size_t column) {
  return column < row.cells.size() && row.cells[column].raw.find_first_not_of(' ') != std::string::npos;
}

/// What the rows below a possible header say of the rows above them: which columns hold nothing but numbers.
class DataShape {
 public:
  explicit DataShape(std::span<const Record> rows) {
    for (std::size_t column = 0; !rows.empty() && column < rows.front().cells.size(); ++column) {
      const auto holds_text = [&](const Record& row) {
        return is_filled(row, column) && !is_numeric(row.cells[column]);
      };
      if (is_filled(rows.front(), column) && std::ranges::none_of(rows, holds_text)) numeric_columns_.push_back(column);
    }
  }

  bool is_telling() const { return !numeric_columns_.empty(); }

  bool is_shared_by(const Record& row) const {
    return is_telling() && std::ranges::all_of(numeric_columns_, [&](std::size_t column) {
             return is_filled(row, column) && is_numeric(row.cells[column]);
           });
  }

 private:
  std::vector<std::size_t> numeric_columns_;
};

bool fits_rows_below(std::span<const Record> rows, std::size_t header) {
  const std::span below = rows.subspan(header + 1);
  return !below.empty() && std::ranges::all_of(below, [&](const Record& row) {
    return row.cells.size() >= rows[header].filled_width() && row.filled_width() <= rows[header].cells.size();
  });
}

/// A row is a title if an empty row sets the header apart from it. Otherwise it must not look like the data, and must
/// either differ from the header in width, or stand above a header that does not look like the data either.
bool has_only_titles_above(std::span<const Record> rows, std::size_t header) {
  const DataShape data(rows.subspan(header + 1));
  const bool is_set_apart = header > 0 && rows[header].line > rows[header - 1].line + 1;
  const bool is_unlike_data = data.is_telling() && !data.is_shared_by(rows[header]);
  return std::ranges::all_of(rows.first(header), [&](const Record& row) {
    if (starts_with_hash(row)) return true;
    const bool differs_in_width = row.filled_width() != rows[header].filled_width();
    if (data.is_shared_by(row)) return is_set_apart && is_unlike_data;
    return is_unlike_data || (rows.size() > header + 1 && (differs_in_width || is_set_apart)) ||
           row.filled_width() < rows[header].filled_width();
  });
}

bool has_exactly(const Record& row, const Names& wanted) {
  const Names names = names_in(row);
  return std::ranges::all_of(wanted, [&](const std::string& name) { return contains(names, name); });
}

/// A title or a comment may hold a column's name too. Then a later row is the header.
bool displaces(std::span<const Record> rows, std::size_t later, std::size_t earlier, const Names& wanted) {
  if (rows[later].filled_width() > rows[earlier].filled_width()) return fits_rows_below(rows, later);
  if (!starts_with_hash(rows[earlier])) return false;
  if (!fits_rows_below(rows, earlier)) return true;
  return !starts_with_hash(rows[later]) && !DataShape(rows.subspan(later + 1)).is_shared_by(rows[later]) &&
         (has_exactly(rows[later], wanted) || !has_exactly(rows[earlier], wanted));
}

}  // namespace

bool starts_with_hash(const Record& row) { return !row.cells[0].is_quoted() && row.cells[0].raw.starts_with('#'); }

Names names_in(const Record& header) {
  Names names(header.cells.size());
  std::ranges::transform(header.cells, names.begin(), [](const Cell& cell) { return cell.trimmed().text(); });
  return names;
}

std::vector<std::size_t> positions_of(const Names& names, const std::string& wanted) {
  const std::string folded = case_folded(wanted);
  std::vector<std::size_t> exact;
  std::vector<std::size_t> loose;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string_view name = names[i];
    const std::string_view bare = name.substr(i == 0 ? std::min(name.find_first_not_of("# "), name.size()) : 0);
    if (name == wanted) exact.push_back(i);
    if (case_folded(name) == folded || (bare != name && case_folded(bare) == folded)) loose.push_back(i);
  }
  return exact.empty() ? loose : exact;
}

bool has_row_names(const Record& header, std::span<const Record> rows) {
  const auto has_name = [&](const Record& row) {
    return row.cells.size() == header.cells.size() + 1 && row.cells[0].is_quoted();
  };
  // Rows that only end with a separator have one more cell too.
  const auto is_full = [](const Record& row) { return row.cells.back().is_quoted() || !row.cells.back().raw.empty(); };
  return std::ranges::all_of(header.cells, &Cell::is_quoted) && std::ranges::all_of(rows, has_name) &&
         std::ranges::any_of(rows, is_full);
}

std::size_t count_padded_titles(std::span<const Record> rows) {
  const auto is_padded = [](const Record& row) { return row.filled_width() == 1 && row.cells.size() > 1; };
  const auto count = static_cast<std::size_t>(std::ranges::find_if_not(rows, is_padded) - rows.begin());
  const std::span data = rows.subspan(count);
  if (count == 0 || data.empty() || is_numeric(rows[0].cells[0]) || std::ranges::any_of(data, is_padded)) return 0;
  const bool is_set_apart = data[0].line > rows[count - 1].line + 1;
  return is_set_apart || is_numeric(data[0].cells[0]) || data[0].filled_width() > 2 ? count : 0;
}

HeaderSearch find_header(std::span<const Record> rows, const Names& wanted) {
  const auto comments = static_cast<std::size_t>(std::ranges::find_if_not(rows, starts_with_hash) - rows.begin());
  HeaderSearch search;
  for (std::size_t i = 0; i < std::min(rows.size(), comments + most_title_rows + 1); ++i) {
    // Of many comments, only those at either end can be the header.
    if (i > most_title_rows && i + most_title_rows < comments) continue;
    const Names names = names_in(rows[i]);
    if (std::ranges::any_of(wanted, [&](const std::string& name) { return positions_of(names, name).empty(); }))
      continue;
    if (!has_only_titles_above(rows, i)) {
      search.doubted = search.doubted.value_or(i);
    } else if (!search.found || displaces(rows, i, *search.found, wanted)) {
      search.found = i;
    }
  }
  return search;
}

}  // namespace breakeven::datasets
