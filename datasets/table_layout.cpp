#include "datasets/table_layout.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <cctype>
#include <functional>
#include <map>

#include "datasets/records.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/quantity.hpp"

namespace breakeven::datasets {
namespace {

constexpr std::size_t sample_rows = 1000;
constexpr std::string_view usual_separators = "\t;,|";
constexpr char no_separator = '\n';

/// The first rows as one separator would split them.
struct Reading {
  char separator;
  std::vector<Record> rows;
  /// Once the column is found: its layout, and the share of rows that fit it.
  std::optional<TableLayout> layout;
  double fit = 0;
};

Reading read_sample(std::string_view text, std::size_t first_line, char separator) {
  Reading reading{separator};
  RecordReader reader(text, separator, first_line);
  for (Record record; reading.rows.size() < sample_rows && reader.next(record);) {
    if (record.filled_width() > 0) reading.rows.push_back(record);
  }
  return reading;
}

Names header_names(const Record& row) {
  Names names;
  for (const Cell& cell : row.cells) {
    std::string text = cell.text();
    text.erase(text.find_last_not_of(' ') + 1).erase(0, text.find_first_not_of(' '));
    names.push_back(text);
  }
  return names;
}

/// Exact matches or, failing that, those in another letter case.
std::vector<std::size_t> positions_of(const Names& names, const std::string& wanted) {
  std::vector<std::size_t> exact;
  std::vector<std::size_t> loose;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i] == wanted) exact.push_back(i);
    if (strcasecmp(names[i].c_str(), wanted.c_str()) == 0) loose.push_back(i);
  }
  return exact.empty() ? loose : exact;
}

std::size_t cell_count(const Record& row) { return row.cells.size(); }

template <class Width>
std::size_t usual_width(const std::vector<Record>& rows, Width width) {
  std::map<std::size_t, std::size_t> rows_by_width;
  for (const Record& row : rows) ++rows_by_width[std::invoke(width, row)];
  const auto by_rows = [](const auto& a, const auto& b) { return a.second < b.second; };
  return std::max_element(rows_by_width.rbegin(), rows_by_width.rend(), by_rows)->first;
}

/// The header is the first row, or one that only narrower rows precede: a title.
void find_named(Reading& reading, const std::string& name, const std::string& column) {
  std::size_t widest_above = 0;
  for (const Record& row : reading.rows) {
    const auto positions =
        row.filled_width() > widest_above ? positions_of(header_names(row), column) : std::vector<std::size_t>();
    if (positions.size() > 1) {
      throw InputError(fmt::format("{}:{}: columns {} and {} are both called '{}'", name, row.line, positions[0] + 1,
                                   positions[1] + 1, column));
    }
    if (!positions.empty()) {
      reading.layout = {reading.separator, row.filled_width(), positions.front(), row.line, widest_above > 0};
      return;
    }
    widest_above = std::max(widest_above, row.filled_width());
  }
}

void find_numbered(Reading& reading, std::size_t number) {
  const std::size_t width = std::max(usual_width(reading.rows, cell_count), reading.rows.front().filled_width());
  reading.layout = {reading.separator, width, number - 1};
}

void judge(Reading& reading) {
  TableLayout& layout = *reading.layout;
  const auto is_spaced = [](const Cell& cell) { return cell.quoted || cell.raw.empty() || cell.raw.starts_with(' '); };
  std::size_t rows = 0;
  std::size_t fitting = 0;
  layout.spaced = layout.separator != '\t' && layout.width > 1;
  for (const Record& row : reading.rows) {
    if (row.line < layout.header_line) continue;
    ++rows;
    fitting += static_cast<std::size_t>(row.cells.size() >= layout.width && row.filled_width() <= layout.width);
    layout.spaced = layout.spaced && std::all_of(row.cells.begin() + 1, row.cells.end(), is_spaced);
  }
  reading.fit = static_cast<double>(fitting) / static_cast<double>(rows);
}

bool has_only_decimal_commas(const Reading& reading) {
  const auto is_digit = [](std::string_view text, std::size_t i) {
    return i < text.size() && std::isdigit(text[i] & 0xff) != 0;
  };
  for (const Record& row : reading.rows) {
    for (const Cell& cell : row.cells) {
      for (std::size_t i = cell.raw.find(','); i != std::string::npos; i = cell.raw.find(',', i + 1)) {
        if (!is_digit(cell.raw, i - 1) || !is_digit(cell.raw, i + 1)) return false;
      }
    }
  }
  return true;
}

/// Several columns beat one, and then the better fit wins. Earlier separators win a tie if it is plain why.
const Reading* choose(const std::vector<Reading>& readings, const std::string& name) {
  const auto rank = [](const Reading& reading) { return std::pair(reading.layout->width > 1, reading.fit); };
  const Reading* best = nullptr;
  for (const Reading& reading : readings) {
    if (reading.layout && (best == nullptr || rank(reading) > rank(*best))) best = &reading;
  }
  for (const Reading& rival : readings) {
    if (!rival.layout || &rival == best || rank(rival) != rank(*best) || best->layout->width == 1) continue;
    if (best->separator == '\t' || (rival.separator == ',' && has_only_decimal_commas(*best))) continue;
    throw InputError(fmt::format("{}:{}: both '{}' and '{}' could separate the columns; choose one with --separator",
                                 name, best->rows.front().line, best->separator, rival.separator));
  }
  return best;
}

[[noreturn]] void refuse_unknown_column(const std::vector<Reading>& readings, const std::string& name,
                                        const std::string& column) {
  const Record* widest = &readings.front().rows.front();
  for (const Reading& reading : readings) {
    // A spreadsheet pads a title with empty cells.
    const std::size_t width = usual_width(reading.rows, &Record::filled_width);
    const auto header = std::find_if(reading.rows.begin(), reading.rows.end(),
                                     [&](const Record& row) { return row.filled_width() >= width; });
    if (header->filled_width() > widest->filled_width()) widest = &*header;
  }
  throw UnknownColumn(
      fmt::format("{}:{}: {}", name, widest->line, unknown_name("column", column, header_names(*widest))));
}

}  // namespace

std::optional<TableLayout> detect_layout(std::string_view text, std::size_t first_line, const std::string& name,
                                         const std::string& column, std::optional<char> separator) {
  const bool numbered = column.find_first_not_of("0123456789") == std::string::npos;
  const double number = numbered ? std::min(parse_number(column).value_or(0), 1e15) : 0;
  if (numbered && number == 0) throw InputError("columns are numbered from 1");

  const bool quoted = column.size() > 2 && column.starts_with('"') && column.ends_with('"');
  const std::string title = quoted ? column.substr(1, column.size() - 2) : column;

  std::vector<Reading> readings;
  for (const char candidate : separator ? std::string(1, *separator) : no_separator + std::string(usual_separators)) {
    Reading reading = read_sample(text, first_line, candidate);
    if (reading.rows.empty()) return std::nullopt;
    numbered ? find_numbered(reading, static_cast<std::size_t>(number)) : find_named(reading, name, title);
    if (reading.layout) judge(reading);
    readings.push_back(std::move(reading));
  }
  const Reading* best = choose(readings, name);
  if (best == nullptr) refuse_unknown_column(readings, name, title);
  if (best->layout->column >= best->layout->width) {
    throw InputError(fmt::format("{}:{}: there is no column {}: the table has {}{}", name, best->rows.front().line,
                                 column, best->layout->width,
                                 best->separator == no_separator ? "; if it has more, give --separator"
                                                                 : "; if that is its name, put quotes around it"));
  }
  return best->layout;
}

}  // namespace breakeven::datasets
