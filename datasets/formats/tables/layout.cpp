#include "datasets/formats/tables/layout.hpp"

#include <fmt/format.h>

#include <cctype>
#include <map>
#include <set>

#include "datasets/formats/tables/header.hpp"
#include "datasets/io/decompress.hpp"
#include "datasets/io/unicode.hpp"
#include "harness/runtime/quantity.hpp"

namespace breakeven::datasets {
namespace {

constexpr std::size_t sample_rows = 1000;
constexpr std::size_t most_comments = 100'000;
constexpr std::string_view usual_separators = "\t;,|";

/// A column as the user names it.
struct ColumnChoice {
  explicit ColumnChoice(const std::string& text) {
    const bool is_quoted = text.size() > 2 && text.starts_with('"') && text.ends_with('"');
    if (text.find_first_not_of("0123456789") != std::string::npos) {
      name = is_quoted ? text.substr(1, text.size() - 2) : text;
      return;
    }
    number = static_cast<std::size_t>(std::min(parse_number(text).value_or(0), 1e15));
    if (number == 0) throw InputError("columns are numbered from 1");
  }

  std::string name;
  std::size_t number = 0;
};

/// The first rows as one separator would split them.
struct Reading {
  Dialect dialect;
  /// Without empty ones.
  std::vector<Record> rows;
  /// How many of them start with `#` before any does not.
  std::size_t hash_rows = 0;
  HeaderSearch header;
  /// Once the header is found, or none is wanted: the layout, and the share of the rows that fit it.
  std::optional<TableLayout> layout;
  double fit = 0;

  /// The rows that are certain to be data, or else all that may be.
  std::span<const Record> body() const {
    return std::span(rows).subspan(header.found ? *header.found + 1 : hash_rows < rows.size() ? hash_rows : 0);
  }
};

Reading read_sample(BlockReader::Sample sample, Dialect dialect, std::size_t skipped_lines) {
  Reading reading{dialect};
  for (std::size_t line = 0; line < skipped_lines && !sample.lines.empty(); ++line) take_line(sample.lines);
  RecordReader reader(sample.lines, dialect, skipped_lines + 1);
  for (Record row; reading.rows.size() < reading.hash_rows + sample_rows && reader.next(row);) {
    if (row.is_blank() || (row.filled_width() == 0 && !row.cells[0].is_quoted())) continue;
    const bool is_hash_row = reading.hash_rows == reading.rows.size() && starts_with_hash(row);
    // The quote may close beyond the sample.
    if (row.quoting == Record::Quoting::unclosed && !sample.is_all && !is_hash_row) break;
    if (is_hash_row && reading.hash_rows < most_comments) ++reading.hash_rows;
    reading.rows.push_back(row);
  }
  return reading;
}

template <class Width>
std::size_t usual_width(std::span<const Record> rows, Width width) {
  std::map<std::size_t, std::size_t> rows_by_width;
  for (const Record& row : rows) ++rows_by_width[std::invoke(width, row)];
  const auto by_rows = [](const auto& a, const auto& b) { return a.second < b.second; };
  return std::max_element(rows_by_width.rbegin(), rows_by_width.rend(), by_rows)->first;
}

std::size_t cell_count(const Record& row) { return row.cells.size(); }

bool has_only_decimal_commas(const Reading& reading) {
  const auto is_digit = [](std::string_view text, std::size_t i) {
    return i < text.size() && std::isdigit(text[i] & 0xff) != 0;
  };
  for (const Record& row : reading.body()) {
    for (const Cell& cell : row.cells) {
      for (std::size_t i = cell.raw.find(','); i != std::string::npos; i = cell.raw.find(',', i + 1)) {
        if (!is_digit(cell.raw, i - 1) || !is_digit(cell.raw, i + 1)) return false;
      }
    }
  }
  return true;
}

/// Whether a space follows each separator that is followed by a value without quotes, and there is such a value.
bool is_spaced(const Reading& reading) {
  if (reading.dialect.separator == '\t') return false;
  bool has_value = false;
  for (const Record& row :
       reading.header.found ? std::span(reading.rows).subspan(*reading.header.found) : reading.body()) {
    for (const Cell& cell : std::span(row.cells).subspan(1)) {
      if (cell.is_quoted() || cell.raw.empty()) continue;
      if (!cell.raw.starts_with(' ')) return false;
      has_value = true;
    }
  }
  return has_value;
}

/// A row of dashes, with which sqlcmd underlines a header.
bool is_rule(const Record& row) {
  const auto is_dashes = [](const Cell& cell) {
    return cell.raw.starts_with("--") && cell.raw.find_first_not_of('-') == std::string::npos;
  };
  return std::ranges::all_of(row.cells, is_dashes);
}

class LayoutReader {
 public:
  LayoutReader(BlockReader& blocks, const ColumnFormat& format, const TableLayout* like)
      : blocks_(blocks),
        format_(format),
        like_(like),
        header_line_(format.header_line.value_or(0)),
        choices_{ColumnChoice(format.column)} {
    if (!format.id_column.empty()) choices_.emplace_back(format.id_column);
    for (const ColumnChoice& choice : choices_) {
      if (choice.number == 0) wanted_.push_back(choice.name);
    }
    if (format.header_line == 0 && !wanted_.empty())
      throw InputError("--header-line 0 says that there is no header, so columns need their numbers");
    if (like != nullptr && !wanted_.empty())
      std::ranges::copy_if(like->header, std::back_inserter(wanted_), std::not_fn(&std::string::empty));
    // Several names find the header by themselves, and this table's title may be of another length.
    if (knows_whole_header()) header_line_ = 0;
  }

  std::optional<TableLayout> read(Names& notes) {
    read_samples();
    if (std::ranges::any_of(readings_, [](const Reading& reading) { return reading.rows.empty(); })) {
      if (header_line_ > 1) fail(header_line_, "this line holds no header");
      // It may still have blank lines, which can be the values of one column.
      if (like_ == nullptr || like_->header_line > 0) return std::nullopt;
      return *like_;
    }
    for (Reading& reading : readings_) lay_out(reading);
    Reading& best = choose();
    place_columns(best);
    if (like_ != nullptr && !like_->unused_header.empty()) require_same_header(best);
    if (wanted_.empty() && !format_.header_line) refuse_title(best);
    drop_preamble(best, notes);
    return best.layout;
  }

 private:
  [[noreturn]] void fail(std::size_t line, const std::string& cause) const {
    throw InputError(fmt::format("{}:{}: {}", blocks_.name(), line, cause));
  }

  bool knows_whole_header() const { return like_ != nullptr && like_->header.size() > 1; }

  std::string separators_to_try() {
    const std::string_view start = blocks_.peek(64).lines;
    has_hint_ = start.starts_with("sep=") && start.find('\n') == 5;  // Excel's
    if (format_.separator) return {*format_.separator};
    if (has_hint_) return {start[4]};
    if (format_extension(blocks_.name()) == ".tsv") return "\t";
    return Dialect::no_separator + std::string(usual_separators);
  }

  /// The sample grows until each separator finds a few rows in it, however long they are.
  void read_samples() {
    constexpr std::size_t least_rows = 3;
    const std::string separators = separators_to_try();
    const std::size_t skipped_lines = header_line_ > 0 ? header_line_ - 1 : has_hint_ ? 1 : 0;
    for (std::size_t bytes = BlockReader::sample_bytes;; bytes *= 2) {
      const BlockReader::Sample sample = blocks_.peek(bytes);
      readings_.clear();
      for (const char separator : separators)
        readings_.push_back(read_sample(sample, format_.dialect_with(separator), skipped_lines));
      const auto is_enough = [](const Reading& reading) {
        return reading.rows.size() >= reading.hash_rows + least_rows;
      };
      if (sample.is_all || std::ranges::all_of(readings_, is_enough)) return;
    }
  }

  void lay_out(Reading& reading) const {
    if (header_line_ > 0) {
      if (reading.rows.front().line != header_line_) fail(header_line_, "this line holds no header");
      reading.header = wanted_.empty() ? HeaderSearch{0} : find_header(std::span(reading.rows).first(1), wanted_);
    } else if (!wanted_.empty()) {
      reading.header = find_header(reading.rows, wanted_);
      if (knows_whole_header() && !reading.header.found) reading.header.found = reading.header.doubted;
    }
    if (!wanted_.empty() && !reading.header.found) return;

    TableLayout& layout = reading.layout.emplace(TableLayout{blocks_.name(), reading.dialect});
    const Record& first = reading.header.found ? reading.rows[*reading.header.found] : reading.body().front();
    const std::span body = reading.body();
    if (reading.header.found) layout.header_line = first.line;
    if (wanted_.empty()) {
      const Record& top = body.empty() ? first : body.front();
      layout.width = body.empty() ? first.cells.size() : usual_width(body, cell_count);
      if (!starts_with_hash(top)) layout.width = std::max(layout.width, top.filled_width());
      layout.least_width = layout.width;
      if (reading.header.found) layout.unused_header = names_in(first);
    } else {
      layout.names = layout.header = names_in(first);
      layout.least_width = first.filled_width();
      if (has_row_names(first, body)) {
        layout.names.emplace(layout.names.begin());
        ++layout.least_width;
      }
      layout.width = layout.names.size();
    }

    layout.is_spaced = like_ != nullptr ? like_->is_spaced : is_spaced(reading);
    const auto fitting = std::ranges::count_if(body, [&](const Record& row) { return layout.fits(row); });
    reading.fit = body.empty() ? 1 : static_cast<double>(fitting) / static_cast<double>(body.size());
  }

  /// Several columns beat one, and then the better fit wins. Earlier separators win a tie if it is plain why.
  Reading& choose() {
    if (like_ != nullptr) {
      if (Reading* alike = choose_alike()) return *alike;
    }
    const auto rank = [](const Reading& reading) { return std::pair(reading.layout->width > 1, reading.fit); };
    Reading* best = nullptr;
    for (Reading& reading : readings_) {
      if (reading.layout && (best == nullptr || rank(reading) > rank(*best))) best = &reading;
    }
    if (best == nullptr) refuse_header();
    for (const Reading& rival : readings_) {
      if (!rival.layout || &rival == best || rank(rival) != rank(*best) || best->layout->width == 1) continue;
      if (best->dialect.separator == '\t' || (rival.dialect.separator == ',' && has_only_decimal_commas(*best)))
        continue;
      fail(best->rows.front().line,
           fmt::format("both '{}' and '{}' could separate the columns; choose one with --separator",
                       best->dialect.separator, rival.dialect.separator));
    }
    return *best;
  }

  /// The other table's separator holds if it gives this one the same shape. Another one may do so in its place. A table
  /// without a header keeps the other's shape even where none does, and its rows are then refused.
  Reading* choose_alike() {
    const auto is_alike = [&](const Reading& reading) {
      return reading.layout && (!wanted_.empty() || reading.layout->width == like_->width);
    };
    const auto same = std::ranges::find_if(
        readings_, [&](const Reading& reading) { return reading.dialect.separator == like_->dialect.separator; });
    if (same != readings_.end() && is_alike(*same)) return &*same;
    if (!wanted_.empty()) return nullptr;
    if (std::ranges::any_of(readings_, is_alike) && like_->width > 1) {
      std::erase_if(readings_, std::not_fn(is_alike));
      return nullptr;
    }
    Reading& reading = same != readings_.end() ? *same : readings_.front();
    reading.layout->width = reading.layout->least_width = like_->width;
    return &reading;
  }

  [[noreturn]] void refuse_header() const {
    // The likeliest header is the first full row of the reading with the most columns. A spreadsheet pads a title.
    const Record* header = &readings_.front().body().front();
    for (const Reading& reading : readings_) {
      const std::size_t width = usual_width(reading.body(), &Record::filled_width);
      const auto full =
          std::ranges::find_if(reading.body(), [&](const Record& row) { return row.filled_width() >= width; });
      if (full->filled_width() > header->filled_width() || readings_.size() == 1) header = &*full;
    }
    refuse_mixed_line_ends(*header);
    if (like_ != nullptr && !like_->header.empty())
      fail(header->line, fmt::format("it lacks the header of {}, which is: {}", like_->file, join(like_->header)));

    const Names names = names_in(*header);
    const auto lacking =
        std::ranges::find_if(wanted_, [&](const std::string& name) { return positions_of(names, name).empty(); });
    std::string cause =
        lacking == wanted_.end() ? "cannot tell which row is the header" : unknown_name("column", *lacking, names);
    if (names.size() == 1 && names[0].find_first_of(usual_separators) != std::string::npos)
      cause += "; if the table has more columns, give --separator";
    for (const Reading& reading : readings_) {
      if (!reading.header.doubted) continue;
      const std::size_t line = reading.rows[*reading.header.doubted].line;
      fail(header->line,
           fmt::format("{0}; if the header is on line {1}, below a title, give --header-line {1}", cause, line));
    }
    fail(header->line, cause);
  }

  /// The line that is skipped must not be a row. A title may differ from table to table.
  void require_same_header(const Reading& reading) const {
    const Record& skipped = reading.rows.front();
    const bool is_title = skipped.filled_width() == 1 && reading.layout->width > 1;
    if (!is_title && !std::ranges::equal(names_in(skipped), like_->unused_header, {}, case_folded, case_folded))
      fail(skipped.line,
           fmt::format("it lacks the header of {}, which is: {}", like_->file, join(like_->unused_header)));
  }

  /// With no header to stand above, a title cannot be told for certain from a row that is nearly empty.
  void refuse_title(const Reading& reading) const {
    const std::size_t titles = count_padded_titles(reading.body());
    if (titles == 0) return;
    fail(reading.body().front().line,
         fmt::format("this may be a title or a row; give --header-line {} to skip it, or --header-line 0 to keep it",
                     reading.body()[titles - 1].line));
  }

  /// Such a file would pass for one long row.
  void refuse_mixed_line_ends(const Record& first) const {
    const auto has_return = [](const Cell& cell) { return !cell.is_quoted() && contains(cell.raw, '\r'); };
    if (std::ranges::any_of(first.cells, has_return))
      fail(first.line, "this line ends with CR, and others with LF; save the file with one kind of line end");
  }

  std::size_t position_of(const ColumnChoice& choice, const Reading& reading) const {
    const TableLayout& layout = *reading.layout;
    if (choice.number > layout.width) {
      fail(reading.rows.front().line,
           fmt::format("there is no column {}: the table has {}{}", choice.number, layout.width,
                       layout.width == 1 ? "; if it has more, give --separator"
                                         : "; if that is its name, put quotes around it"));
    }
    if (choice.number > 0) return choice.number - 1;
    const std::vector<std::size_t> positions = positions_of(layout.names, choice.name);
    if (positions.size() > 1) {
      fail(layout.header_line,
           fmt::format("columns {} and {} are both called '{}'; give a number, and --header-line {}", positions[0] + 1,
                       positions[1] + 1, choice.name, layout.header_line));
    }
    return positions.at(0);
  }

  void place_columns(Reading& reading) const {
    refuse_mixed_line_ends(reading.rows.front());
    TableLayout& layout = *reading.layout;
    layout.column = position_of(choices_.front(), reading);
    if (choices_.size() > 1) layout.id_column = position_of(choices_.back(), reading);
    layout.least_width = std::max({layout.least_width, layout.column + 1, layout.id_column.value_or(0) + 1});
    layout.names.resize(layout.width);
    for (std::size_t i = 0; i < layout.width; ++i) {
      if (layout.names[i].empty()) layout.names[i] = std::to_string(i + 1);
    }
  }

  /// Above a header, all lines go. Without one, a leading `#` line is a row if it has the table's number of cells.
  void drop_preamble(Reading& reading, Names& notes) {
    TableLayout& layout = *reading.layout;
    if (reading.header.found) {
      const std::span above = std::span(reading.rows).first(*reading.header.found);
      if (!above.empty())
        notes.push_back(
            fmt::format("{}: skipped the lines above the header on line {}", layout.file, layout.header_line));
      // A header's cell may hold line breaks.
      for (const Cell& cell : reading.rows[*reading.header.found].cells)
        layout.header_line += count_line_feeds(cell.raw);
      if (!reading.body().empty() && is_rule(reading.body().front())) layout.header_line = reading.body().front().line;
    } else if (has_hint_) {
      layout.header_line = 1;
    }
    std::set<std::size_t> comments;
    for (const Record& row : std::span(reading.rows).first(reading.header.found ? 0 : reading.hash_rows)) {
      if (row.cells.size() != layout.width) comments.insert(row.line);
    }
    if (!comments.empty())
      notes.push_back(fmt::format("{}: skipped comments that start with #: {}", layout.file, comments.size()));
    blocks_.blank_out(comments.empty() ? layout.header_line : *comments.rbegin(),
                      [&](std::size_t line) { return line <= layout.header_line || comments.contains(line); });
  }

  BlockReader& blocks_;
  const ColumnFormat& format_;
  const TableLayout* like_;
  /// As the user gave it, or zero.
  std::size_t header_line_;
  std::vector<ColumnChoice> choices_;
  /// The names that the header must have. With none, the table needs no header.
  Names wanted_;
  bool has_hint_ = false;
  std::vector<Reading> readings_;
};

}  // namespace

bool TableLayout::fits(const Record& row) const {
  if (row.quoting != Record::Quoting::sound || row.cells.size() < least_width) return false;
  // A row that fills a column without a name must have exactly the header's cells, or a separator has slipped in.
  return row.filled_width() <= least_width || row.cells.size() == width;
}

std::optional<TableLayout> read_layout(BlockReader& blocks, const ColumnFormat& format, const TableLayout* like,
                                       Names& notes) {
  return LayoutReader(blocks, format, like).read(notes);
}

}  // namespace breakeven::datasets
