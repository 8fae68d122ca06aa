#include "datasets/formats/link_columns.hpp"

#include "datasets/formats/tables/header.hpp"
#include "datasets/io/unicode.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/quantity.hpp"

namespace breakeven::datasets {
namespace {

/// The only column that has one of these names, or else the only one that adds to it that it is an id or a node.
std::optional<std::size_t> find_column(const Names& header, const Names& names) {
  for (const Names& endings : {Names{""}, Names{"id", "node", "nodeid", "name", "title", "page", "doc", "document"}}) {
    std::vector<std::size_t> found;
    for (std::size_t column = 0; column < header.size(); ++column) {
      std::string name = case_folded(header[column]);
      std::erase_if(name, [](char byte) { return contains(std::string_view("_-. #"), byte); });
      const auto matches = [&](const std::string& start) {
        return name.starts_with(start) && contains(endings, name.substr(start.size()));
      };
      if (std::ranges::any_of(names, matches)) found.push_back(column);
    }
    if (found.size() == 1) return found.front();
  }
  return std::nullopt;
}

/// Whether a column counts the rows, as the index that pandas writes does.
bool counts_rows(std::span<const Names> rows, std::size_t column) {
  constexpr std::size_t telling_rows = 3;
  const auto number_in = [&](const Names& row) {
    return column < row.size() ? parse_number(row[column]) : std::nullopt;
  };
  const auto breaks_count = [&](const Names& row, const Names& next) {
    return !number_in(row) || number_in(next) != *number_in(row) + 1;
  };
  return rows.size() >= telling_rows && std::ranges::adjacent_find(rows, breaks_count) == rows.end();
}

}  // namespace

std::optional<LinkColumns> named_link_columns(const Names& header) {
  const auto source = find_column(header, {"source", "from", "src"});
  const auto target = find_column(header, {"target", "to", "dst", "dest", "destination"});
  return source && target ? std::optional(LinkColumns{*source, *target}) : std::nullopt;
}

LinkColumns given_link_columns(const std::string& given, const Names& header) {
  const Names choices = split(given, contains(given, ',') ? ',' : ':');
  if (choices.size() != 2 || choices[0] == choices[1])
    throw InputError("--link-columns takes two columns with a comma between them, such as 2,3 or citing,cited");
  const auto position_of = [&](const std::string& choice) {
    if (const double number = parse_number(choice).value_or(0); number >= 1 && number < 1e9)
      return static_cast<std::size_t>(number) - 1;
    const std::vector<std::size_t> positions = positions_of(header, choice);
    if (positions.size() != 1) throw InputError(unknown_name("column of links", choice, header));
    return positions.front();
  };
  return {position_of(choices[0]), position_of(choices[1])};
}

std::optional<LinkColumns> likely_link_columns(const Names& header, std::span<const Names> rows,
                                               const Directory& directory) {
  const std::size_t width = rows.front().size();
  // Without a header, further columns follow the names, unless an index comes first.
  if (width <= 2 || header.empty())
    return width > 2 && counts_rows(rows, 0) ? std::nullopt : std::optional(LinkColumns{0, 1});
  std::vector<std::size_t> possible;
  std::vector<std::size_t> naming;
  for (std::size_t column = 0; column < width; ++column) {
    const std::string name = column < header.size() ? case_folded(header[column]) : "";
    if (contains(Names{"weight", "count", "score", "value"}, name) || counts_rows(rows, column)) continue;
    possible.push_back(column);
    const auto names_document = [&](const Names& row) { return column < row.size() && directory.find(row[column]); };
    if (std::ranges::any_of(rows, names_document)) naming.push_back(column);
  }
  const std::vector<std::size_t>& left = possible.size() == 2 ? possible : naming;
  return left.size() == 2 ? std::optional(LinkColumns{left[0], left[1]}) : std::nullopt;
}

}  // namespace breakeven::datasets
