#include "datasets/formats/table_rows.hpp"

#include <fmt/format.h>

namespace breakeven::datasets {
namespace {

using Kind = ParsedBlock::Entry::Kind;

std::string misfit_of(const Record& row, const TableLayout& layout) {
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

}  // namespace

void parse_rows(const Block& block, const TableLayout& layout, bool lists_others, ParsedBlock& parsed) {
  parsed.entries.reserve(count_line_feeds(block.text) + 1);
  RecordReader reader(block.text, layout.dialect, block.first_line);
  for (Record row; reader.next(row);) {
    const auto text_of = [&](std::size_t column) {
      Cell cell = row.cells[column];
      if (layout.is_spaced && column > 0 && !cell.is_quoted() && cell.raw.starts_with(' ')) cell.raw.remove_prefix(1);
      return cell.has_escapes() ? parsed.keep(cell.text()) : cell.raw;
    };
    if (row.line <= layout.header_line) continue;
    if (row.is_blank()) {
      if (layout.width == 1) parsed.add({Kind::blank_line, row.line, row.cells[0].raw});
    } else if (row.filled_width() == 0 && row.cells.size() + layout.width > 2) {
      // In a table of one column, a pair of quotes is how an empty value is saved.
      parsed.add({Kind::empty_row, row.line});
    } else if (repeats_header(row, layout)) {
      parsed.add({Kind::repeated_header, row.line});
    } else if (!layout.fits(row)) {
      throw InputError(fmt::format("{}:{}: {}", layout.file, row.line, misfit_of(row, layout)));
    } else {
      for (std::size_t i = 0; lists_others && i < std::min(row.cells.size(), layout.width); ++i) {
        if (i != layout.column) parsed.others.push_back({layout.names[i], text_of(i)});
      }
      parsed.add({Kind::value, row.line, text_of(layout.column), layout.id_column ? text_of(*layout.id_column) : ""});
    }
  }
}

}  // namespace breakeven::datasets
