#include "datasets/formats/tables/records.hpp"

#include <algorithm>

#include "harness/runtime/host/byte_search.hpp"

namespace breakeven::datasets {
namespace {

constexpr std::size_t none = std::string_view::npos;

/// Two quotes in a row stand for one, and close nothing.
std::size_t closing_quote(std::string_view text, std::size_t opening) {
  const char quote = text[opening];
  std::size_t at = text.find(quote, opening + 1);
  while (at != none && at + 1 < text.size() && text[at + 1] == quote) at = text.find(quote, at + 2);
  return at;
}

/// Whether only spaces lie between the start of a cell and this place.
bool starts_cell(std::string_view text, std::size_t at, char separator) {
  while (at > 0 && text[at - 1] == ' ' && separator != ' ') --at;
  return at == 0 || text[at - 1] == separator || text[at - 1] == '\n';
}

}  // namespace

std::string Cell::text() const {
  if (!has_escapes()) return std::string(raw);
  std::string text;
  for (std::size_t i = 0; i < raw.size(); i += raw[i] == quote ? 2 : 1) text += raw[i];
  return text;
}

Cell Cell::trimmed() const {
  const std::string_view rest = raw.substr(std::min(raw.find_first_not_of(' '), raw.size()));
  return {rest.substr(0, rest.find_last_not_of(' ') + 1), quote};
}

std::size_t Record::filled_width() const {
  std::size_t width = cells.size();
  while (width > 0 && cells[width - 1].raw.find_first_not_of(' ') == none) --width;
  return width;
}

bool Record::is_blank() const {
  return cells.size() == 1 && !cells[0].is_quoted() && cells[0].raw.find_first_not_of(" \t") == none;
}

std::vector<std::string> Record::texts() const {
  std::vector<std::string> all(cells.size());
  std::ranges::transform(cells, all.begin(), &Cell::text);
  return all;
}

bool RecordReader::next(Record& record) {
  if (rest_.empty()) return false;
  record.line = line_++;
  record.cells.clear();
  record.quoting = Record::Quoting::sound;
  for (bool has_more = true; has_more;) {
    Cell& cell = record.cells.emplace_back();
    const bool may_be_quoted = !rest_.empty() && (rest_.front() == ' ' || rest_.front() == dialect_.quote);
    if (!may_be_quoted || !take_quoted_cell(cell, record)) {
      std::size_t end = find_byte(rest_, 0, 0, dialect_.separator, '\n');
      if (end > 0 && end < rest_.size() && rest_[end - 1] == '\r' && rest_[end] == '\n') --end;
      cell.raw = {rest_.data(), end};
      rest_.remove_prefix(end);
    }
    has_more = !rest_.empty() && rest_.front() != '\n' && rest_.front() == dialect_.separator;
    rest_.remove_prefix(rest_.empty() ? 0 : rest_.front() == '\r' ? 2 : 1);
  }
  return true;
}

bool RecordReader::ends_cell(std::size_t at) const {
  return at == rest_.size() || rest_[at] == dialect_.separator || rest_[at] == '\n' ||
         (rest_[at] == '\r' && rest_.substr(at).starts_with("\r\n"));
}

std::size_t RecordReader::past_spaces(std::size_t at) const {
  while (!ends_cell(at) && rest_[at] == ' ') ++at;
  return at;
}

bool RecordReader::take_quoted_cell(Cell& cell, Record& record) {
  const std::size_t opening = past_spaces(0);
  if (!ends_cell(opening) && rest_[opening] == dialect_.quote && dialect_.quote != Dialect::no_quote) {
    const std::size_t closing = closing_quote(rest_, opening);
    if (closing != none && ends_cell(past_spaces(closing + 1))) {
      cell = {rest_.substr(opening + 1, closing - opening - 1), dialect_.quote};
      line_ += static_cast<std::size_t>(std::ranges::count(cell.raw, '\n'));
      rest_.remove_prefix(past_spaces(closing + 1));
      return true;
    }
    if (record.quoting == Record::Quoting::sound)
      record.quoting = closing == none ? Record::Quoting::unclosed : Record::Quoting::stray;
  }
  return false;
}

Record parse_record(std::string_view text, Dialect dialect) {
  Record record{.cells = {Cell()}};
  RecordReader(text, dialect).next(record);
  return record;
}

std::size_t last_record_end(std::string_view lines, Dialect dialect) {
  std::size_t end = 0;
  // Each round passes a stretch outside quotes, in which any line feed ends a record, and then the quoted cell.
  for (std::size_t at = 0;;) {
    const std::size_t quote = dialect.quote == Dialect::no_quote ? none : lines.find(dialect.quote, at);
    if (const std::size_t line_feed = lines.substr(at, quote - at).rfind('\n'); line_feed != none)
      end = at + line_feed + 1;
    if (quote == none) return end;
    const std::size_t last = starts_cell(lines, quote, dialect.separator) ? closing_quote(lines, quote) : quote;
    if (last == none) return end;
    at = last + 1;
  }
}

}  // namespace breakeven::datasets
