#include "datasets/formats/tables/rows.hpp"

#include <fmt/format.h>

#include <array>

namespace breakeven::datasets {
namespace {

using Kind = ParsedBlock::Oddity::Kind;

std::string misfit_of(const Record& row, const TableLayout& layout) {
  const auto has_escaped_quote = [](const Cell& cell) { return cell.raw.find("\\\"") != std::string::npos; };
  if (row.quoting != Record::Quoting::sound && std::ranges::any_of(row.cells, has_escaped_quote))
    return "a backslash escapes a quote here; save the table with such quotes doubled, as R's write.csv does";
  if (row.quoting != Record::Quoting::sound)
    return "a quote opens a cell and is not closed at its end; if quotes are plain characters here, give --quote none";
  if (row.filled_width() <= layout.width && row.cells.size() < layout.width) {
    return fmt::format("short row: it has {} of the table's {} columns{}", row.cells.size(), layout.width,
                       !layout.header.empty() ? ""
                       : row.cells.size() == 1
                           ? "; if a header ends here, give --header-line, and for one column, --separator none"
                           : "; if a header ends here, give --header-line");
  }
  return fmt::format("long row: it has {} columns and the table {}; put quotes around a value that holds the separator",
                     row.cells.size(), layout.width);
}

/// Joining files leaves each one's header in the middle.
bool repeats_header(const Record& row, const TableLayout& layout) {
  const auto is_named = [](const Cell& cell, const std::string& name) { return cell.trimmed().raw == name; };
  return layout.header.size() > 1 && std::ranges::equal(row.cells, layout.header, is_named);
}

bool is_whole_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string::npos;
}

/// The number in `(3 rows)`, `(1 row)` or `(3 rows affected)`, and nothing for any other row.
std::string_view row_count_in(const Record& row) {
  const std::string_view text = row.cells[0].raw;
  if (row.cells.size() > 1 || !text.starts_with('(') || row.cells[0].is_quoted()) return "";
  const std::string_view number = text.substr(1, text.find(' ') - 1);
  constexpr std::array endings{" row)", " rows)", " row affected)", " rows affected)"};
  return is_whole_number(number) && contains(endings, text.substr(1 + number.size())) ? number : "";
}

/// Many TSV files know no quoting. There, two stray quotes enclose numbered rows as if they were one cell.
bool may_hide_rows(const Record& row, const TableLayout& layout) {
  const auto holds_rows = [](const Cell& cell) {
    std::string_view rest = cell.is_quoted() ? cell.raw : "";
    take_line(rest);
    if (rest.empty()) return false;
    while (!rest.empty()) {
      const std::string_view line = take_line(rest);
      if (!contains(line, '\t') || !is_whole_number(line.substr(0, line.find('\t')))) return false;
    }
    return true;
  };
  return layout.dialect.separator == '\t' && std::ranges::any_of(row.cells, holds_rows) &&
         is_whole_number(row.cells[0].raw);
}

/// A quick test that most rows pass. Such a row fits the table, and its first cell shows that it is none of the odd
/// ones.
bool is_ordinary(const Record& row, const TableLayout& layout) {
  const std::string_view first = row.cells[0].raw;
  const bool is_plain = !first.empty() && first[0] != ' ' && first[0] != '\t' && first[0] != '(' && first.back() != ' ';
  return is_plain && row.cells.size() == layout.width && row.quoting == Record::Quoting::sound &&
         !may_hide_rows(row, layout) && (layout.header.empty() || first != layout.header[0]);
}

}  // namespace

void parse_rows(const Block& block, const TableLayout& layout, const ColumnFormat& format, ParsedBlock& parsed) {
  const auto add_row = [&](std::size_t line, std::string_view value, std::string_view id) {
    parsed.add_row(line, value);
    if (layout.id_column) parsed.ids.push_back(id);
    if (format.lists_others) parsed.other_ends.push_back(parsed.others.size());
  };
  RecordReader reader(block.text, layout.dialect, block.first_line);
  for (Record row; reader.next(row);) {
    const auto text_of = [&](std::size_t column) {
      Cell cell = row.cells[column];
      if (layout.is_spaced && column > 0 && !cell.is_quoted() && cell.raw.starts_with(' ')) cell.raw.remove_prefix(1);
      return cell.has_escapes() ? parsed.keep(cell.text()) : cell.raw;
    };
    if (row.line <= layout.header_line) continue;
    if (is_ordinary(row, layout) && !format.lists_others) {
      add_row(row.line, text_of(layout.column), layout.id_column ? text_of(*layout.id_column) : "");
    } else if (row.is_blank()) {
      if (layout.width > 1) continue;
      format.blank_lines == BlankLines::kept ? add_row(row.line, row.cells[0].raw, "")
                                             : parsed.add_oddity(Kind::blank_line, row.line);
    } else if (row.filled_width() == 0 && row.cells.size() + layout.width > 2) {
      // In a table of one column, a pair of quotes is how an empty value is saved.
      format.blank_lines == BlankLines::kept ? add_row(row.line, "", "") : parsed.add_oddity(Kind::empty_row, row.line);
    } else if (repeats_header(row, layout)) {
      parsed.add_oddity(Kind::repeated_header, row.line);
    } else if (!layout.header.empty() && !row_count_in(row).empty()) {
      parsed.add_oddity(Kind::row_count, row.line, row_count_in(row));
    } else if (!format.quote && may_hide_rows(row, layout)) {
      throw InputError(
          fmt::format("{}:{}: the quotes here enclose what may be several rows; give --quote none if they "
                      "are plain characters, or --quote '\"' if this is one cell",
                      layout.file, row.line));
    } else if (!layout.fits(row)) {
      throw InputError(fmt::format("{}:{}: {}", layout.file, row.line, misfit_of(row, layout)));
    } else {
      for (std::size_t i = 0; format.lists_others && i < std::min(row.cells.size(), layout.width); ++i) {
        if (i != layout.column) parsed.others.push_back({layout.names[i], text_of(i)});
      }
      add_row(row.line, text_of(layout.column), layout.id_column ? text_of(*layout.id_column) : "");
    }
  }
}

}  // namespace breakeven::datasets
