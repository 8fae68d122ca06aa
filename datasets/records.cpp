#include "datasets/records.hpp"

#include <algorithm>

namespace breakeven::datasets {
namespace {

constexpr std::size_t none = std::string_view::npos;

std::size_t closing_quote(std::string_view text, std::size_t opening) {
  std::size_t quote = text.find('"', opening + 1);
  while (quote != none && text.substr(quote, 2) == "\"\"") quote = text.find('"', quote + 2);
  return quote;
}

}  // namespace

std::string Cell::text() const {
  std::string text;
  for (std::size_t i = 0; i < raw.size(); i += quoted && raw[i] == '"' ? 2 : 1) text += raw[i];
  return text;
}

std::size_t Record::filled_width() const {
  std::size_t width = cells.size();
  while (width > 0 && cells[width - 1].raw.find_first_not_of(' ') == none) --width;
  return width;
}

bool RecordReader::next(Record& record) {
  skip_ignored_lines();
  if (rest_.empty()) return false;
  started_ = true;
  record.line = line_++;
  record.cells.clear();
  record.stray_quote = false;
  for (bool more = true; more;) {
    record.cells.push_back(take_cell(record));
    more = !rest_.empty() && rest_.front() != '\n';
    rest_.remove_prefix(rest_.empty() ? 0 : 1);
  }
  return true;
}

void RecordReader::skip_ignored_lines() {
  for (; !rest_.empty(); ++line_) {
    const std::size_t first = rest_.find_first_not_of(separator_ == '\t' ? " " : " \t");
    if (first != none && rest_[first] != '\n' && (started_ || rest_.front() != '#')) return;
    rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size() - 1) + 1);
  }
}

Cell RecordReader::take_cell(Record& record) {
  const auto ends_cell = [&](std::size_t at) {
    return at == rest_.size() || rest_[at] == separator_ || rest_[at] == '\n';
  };
  const auto past_spaces = [&](std::size_t at) {
    while (!ends_cell(at) && rest_[at] == ' ') ++at;
    return at;
  };
  const std::size_t opening = past_spaces(0);
  if (!ends_cell(opening) && rest_[opening] == '"') {
    const std::size_t closing = closing_quote(rest_, opening);
    // Most tab-separated files know no quoting, so two quotes there do not enclose rows.
    const std::string_view inside = rest_.substr(opening, closing - opening);
    if (closing != none && ends_cell(past_spaces(closing + 1)) &&
        !(separator_ == '\t' && inside.find('\n') != none && inside.find('\t') != none)) {
      const Cell cell{rest_.substr(opening + 1, closing - opening - 1), true};
      line_ += static_cast<std::size_t>(std::count(cell.raw.begin(), cell.raw.end(), '\n'));
      rest_.remove_prefix(past_spaces(closing + 1));
      return cell;
    }
    record.stray_quote = true;
  }
  std::size_t end = 0;
  while (!ends_cell(end)) ++end;
  const Cell cell{rest_.substr(0, end), false};
  rest_.remove_prefix(end);
  return cell;
}

}  // namespace breakeven::datasets
