#include "datasets/formats/links.hpp"

#include <fmt/format.h>

#include <array>

#include "datasets/formats/link_columns.hpp"
#include "datasets/formats/tables/header.hpp"

namespace breakeven::datasets {
namespace {

constexpr std::size_t most_title_rows = 10;
constexpr std::size_t sample_links = 100;

class LinkReader {
 public:
  LinkReader(TextReader text, const LinkedDocuments& documents, Names& notes)
      : blocks_(std::move(text)),
        documents_(documents),
        directory_(documents.names, documents.format.table.id_column.empty()),
        notes_(notes) {}

  LinkPairs read() {
    separator_ = choose_separator();
    read_heading();
    for (std::vector<Block> round; !(round = blocks_.next()).empty();) {
      for (Block& block : round) {
        for (line_ = block.first_line; !block.text.empty(); ++line_) {
          const std::string_view line = take_line(block.text);
          if (line_ >= first_link_line_) take(line);
        }
      }
    }
    refuse_other_naming();
    if (widest_ > 2 || columns_ != LinkColumns{0, 1})
      notes_.push_back(
          fmt::format("{}: links lead from column {} to column {}", blocks_.name(), columns_[0] + 1, columns_[1] + 1));
    if (unknown_ > 0) {
      notes_.push_back(fmt::format("{}: skipped links to unknown documents: {}, such as {}", blocks_.name(), unknown_,
                                   unknown_example_));
    }
    return std::move(pairs_);
  }

 private:
  [[noreturn]] void fail(std::size_t line, const std::string& cause) const {
    throw InputError(fmt::format("{}:{}: {}", blocks_.name(), line, cause));
  }

  bool is_known(const std::string& name) const { return directory_.find(name).has_value(); }
  std::ptrdiff_t count_known(const Names& names) const {
    return std::ranges::count_if(names, [&](const std::string& name) { return is_known(name); });
  }

  /// A line's cells, up to a comment. `#` starts one only where it starts no document's name.
  Names cells_of(std::string_view line, char separator) const {
    std::string spaced;
    if (separator == ' ') {
      std::ranges::replace_copy(line, std::back_inserter(spaced), '\t', ' ');
      line = spaced;
    }
    const Dialect dialect = documents_.format.table.dialect_with(separator);
    Record row = parse_record(line, dialect);
    // A comment after a name in quotes makes the closing quote look stray.
    if (row.quoting != Record::Quoting::sound) row = parse_record(line.substr(0, line.rfind(" #")), dialect);
    Names cells;
    for (const Cell& cell : std::span(row.cells).first(row.filled_width())) {
      std::string name = cell.trimmed().text();
      if (separator == ' ' && name.empty() && !cell.is_quoted()) continue;
      const std::size_t comment = name.starts_with('#') ? 0 : name.find(" #");
      // An unknown target keeps its `#`, so that its link is counted as skipped.
      if (comment == std::string::npos || is_known(name) || (comment == 0 && cells.size() == 1)) {
        cells.push_back(std::move(name));
        continue;
      }
      if (comment > 0) cells.push_back(Cell{std::string_view(name).substr(0, comment)}.trimmed().text());
      break;
    }
    return cells;
  }

  /// The one under which the first lines name the most documents, and failing that, have two cells most often.
  char choose_separator() {
    const std::string_view sample = blocks_.peek(BlockReader::sample_bytes).lines;
    return std::ranges::max({'\t', ',', ';', '|', ' '}, {}, [&](char separator) {
      std::pair<std::ptrdiff_t, std::size_t> known_and_paired;
      std::string_view rest = sample;
      for (std::size_t links = 0; links < sample_links && !rest.empty();) {
        const std::string_view line = take_line(rest);
        const Names cells = cells_of(line, separator);
        links += static_cast<std::size_t>(!line.empty() && !line.starts_with('#'));
        if (cells.size() < 2) continue;
        // At most two count, or a title with numbers in it could outvote the links.
        known_and_paired.first += std::min<std::ptrdiff_t>(count_known(cells), 2);
        known_and_paired.second += 1;
      }
      return known_and_paired;
    });
  }

  /// Above the first link, a line is a title or the header if it names the columns, or if its ends name no document.
  bool is_heading(const Names& cells) const {
    const auto has_no_digit = [](const std::string& cell) {
      return cell.find_first_of("0123456789") == std::string::npos;
    };
    const std::ptrdiff_t known = count_known(cells);
    if (cells.size() == 1) return known == 0;
    if (named_link_columns(cells) || (cells.size() > 2 && cells[0].empty())) return true;
    if (separator_ == ' ') return known < 2 && has_no_digit(cells[0]) && !is_known(cells[0]);
    return known == 0 && std::ranges::any_of(cells, has_no_digit);
  }

  /// Finds the first link, and the columns of the two ends.
  void read_heading() {
    std::string_view rest = blocks_.peek(BlockReader::sample_bytes).lines;
    std::string_view header_line;
    std::string_view comment;
    std::string_view first_link;
    std::vector<Names> rows;
    for (std::size_t number = 1, headings = 0; !rest.empty() && rows.size() < sample_links; ++number) {
      const std::string_view line = take_line(rest);
      Names cells = cells_of(line, separator_);
      if (rows.empty()) first_link_line_ = number;
      if (cells.empty()) {
        if (rows.empty() && line.starts_with('#')) comment = line.substr(1);
      } else if (rows.empty() && headings < most_title_rows && is_heading(cells)) {
        notes_.push_back(fmt::format("{}:{}: skipped as a title or a header", blocks_.name(), number));
        header_line = line;
        ++headings;
        ++first_link_line_;
      } else {
        if (rows.empty()) first_link = line;
        rows.push_back(std::move(cells));
      }
    }
    if (rows.empty()) return;

    Names header = cells_of(header_line, separator_);
    const Dialect dialect = documents_.format.table.dialect_with(separator_);
    const Record first = parse_record(first_link, dialect);
    if (!header.empty() && has_row_names(parse_record(header_line, dialect), {&first, 1}))
      header.emplace(header.begin());
    if (header.size() < 2) header.clear();
    has_header_ = !header.empty();
    choose_columns(header, cells_of(comment, separator_), rows);
  }

  void choose_columns(const Names& header, const Names& comment, const std::vector<Names>& rows) {
    // A comment has the header's part only if it has the links' number of cells.
    const Names& names = header.empty() ? comment : header;
    std::optional<LinkColumns> columns =
        has_header_ || names.size() == rows.front().size() ? named_link_columns(names) : std::nullopt;
    if (!documents_.link_columns.empty()) columns = given_link_columns(documents_.link_columns, names);
    if (!columns) columns = likely_link_columns(header, rows, directory_);
    if (!columns)
      fail(first_link_line_,
           "cannot tell which two columns are a link's source and target; give them, as in --link-columns 2,3");
    columns_ = *columns;
  }

  void take(std::string_view line) {
    const Names cells = cells_of(line, separator_);
    if (cells.empty()) return;
    if (cells.size() <= std::ranges::max(columns_)) {
      fail(line_,
           fmt::format("a link is two names, separated by a tab, a comma, a semicolon or spaces, and this has {}",
                       cells.size()));
    }
    refuse_lists(cells);
    link(cells[columns_[0]], cells[columns_[1]]);
  }

  /// A line may list all of one document's targets. Taking only the first would lose the others.
  void refuse_lists(const Names& cells) {
    narrowest_ = std::min(narrowest_, cells.size());
    widest_ = std::max(widest_, cells.size());
    if (!has_header_ && documents_.link_columns.empty() && cells.size() > list_width_ &&
        count_known(cells) == std::ssize(cells)) {
      list_width_ = cells.size();
      list_line_ = line_;
    }
    if (list_width_ > narrowest_) {
      fail(list_line_,
           fmt::format("this line names {} documents, and another has only {} cells; write one link a line, or "
                       "give --link-columns 1,2",
                       list_width_, narrowest_));
    }
  }

  void link(const std::string& source, const std::string& target) {
    const std::array ends{directory_.find(source), directory_.find(target)};
    if (contains(ends, Directory::ambiguous)) {
      fail(line_, fmt::format("several documents are called '{}'; give its whole path",
                              ends[0] == Directory::ambiguous ? source : target));
    }
    if (documents_.format.numbers_by_default()) {
      for (const auto& [name, document] : {std::tie(source, ends[0]), std::tie(target, ends[1])}) {
        if (!documents_.format.lines) linked_.try_emplace(name, document);
        if (zero_line_ == 0 && (name == "0" || name.ends_with(":0"))) zero_line_ = line_;
      }
    }
    if (ends[0] && ends[1]) {
      pairs_.emplace_back(*ends[0], *ends[1]);
    } else if (unknown_++ == 0) {
      unknown_example_ = fmt::format("'{}' on line {}", ends[0] ? target : source, line_);
    }
  }

  void refuse_other_naming() const {
    if (const auto column = documents_.id_columns.rival_of_numbers(linked_)) {
      throw InputError(
          fmt::format("{0}: the corpus's column '{1}' fits these links, and differs from the rows' numbers; give "
                      "--id-column {1} if "
                      "they name its ids, or --first-id {2} if they name rows by their numbers",
                      blocks_.name(), *column, zero_line_ > 0 ? 0 : 1));
    }
    if (zero_line_ > 0)
      fail(zero_line_,
           "this link names document 0, but documents are numbered from 1; give --first-id 0 if links count from 0, or "
           "--first-id 1 to skip it, as for a header that numbers the columns");
  }

  BlockReader blocks_;
  const LinkedDocuments& documents_;
  Directory directory_;
  Names& notes_;
  char separator_ = '\t';
  std::size_t line_ = 0;
  LinkPairs pairs_;

  std::size_t first_link_line_ = 1;
  bool has_header_ = false;
  LinkColumns columns_{0, 1};

  std::size_t narrowest_ = SIZE_MAX;
  std::size_t widest_ = 0;
  /// Of the widest line whose cells all name documents.
  std::size_t list_width_ = 0;
  std::size_t list_line_ = 0;

  std::size_t unknown_ = 0;
  std::string unknown_example_;
  std::size_t zero_line_ = 0;
  IdColumns::LinkedNames linked_;
};

}  // namespace

LinkPairs read_links(TextReader text, const LinkedDocuments& documents, Names& notes) {
  return LinkReader(std::move(text), documents, notes).read();
}

}  // namespace breakeven::datasets
