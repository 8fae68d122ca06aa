#include "datasets/links.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <array>
#include <filesystem>
#include <memory>
#include <optional>
#include <unordered_map>

#include "datasets/records.hpp"
#include "datasets/text.hpp"
#include "harness/runtime/error.hpp"

namespace breakeven::datasets {
namespace {

constexpr std::uint32_t ambiguous = UINT32_MAX;

std::string trimmed(std::string text) {
  text.erase(text.find_last_not_of(' ') + 1);
  return text.erase(0, text.find_first_not_of(' '));
}

/// macOS names files with their accents apart, and editors join them.
std::string composed(const std::string& name) {
  if (std::ranges::all_of(name, [](unsigned char byte) { return byte < 0x80; })) return name;
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> normal(
      utf8proc_NFC(reinterpret_cast<const utf8proc_uint8_t*>(name.c_str())), std::free);
  return normal ? reinterpret_cast<const char*>(normal.get()) : name;
}

class Directory {
 public:
  explicit Directory(const Names& documents) {
    for (std::uint32_t d = 0; d < documents.size(); ++d) {
      enter(exact_, documents[d], d);
      const std::filesystem::path path(composed(documents[d]));
      for (const auto& name : {path, path.filename(), path.parent_path() / path.stem(), path.stem()})
        enter(shortened_, name, d);
    }
  }

  std::optional<std::uint32_t> find(const std::string& name) const {
    if (const auto found = exact_.find(name); found != exact_.end()) return found->second;
    if (const auto found = shortened_.find(composed(name)); found != shortened_.end()) return found->second;
    return std::nullopt;
  }

 private:
  using Table = std::unordered_map<std::string, std::uint32_t>;

  static void enter(Table& table, const std::string& name, std::uint32_t document) {
    if (auto& known = table.try_emplace(name, document).first->second; known != document) known = ambiguous;
  }

  Table exact_;
  Table shortened_;
};

/// A comment becomes a blank line, so that the others keep their numbers.
std::string without_comment_lines(const std::string& text) {
  std::string kept;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view line = std::string_view(text).substr(at, text.find('\n', at) - at);
    const std::size_t first = line.find_first_not_of(" \t");
    if (first != std::string::npos && line[first] != '#') kept.append(line);
    kept.push_back('\n');
    at += line.size() + 1;
  }
  return kept;
}

/// A row's cells, up to a comment.
Names names_in(const Record& row, const Directory& directory) {
  Names names;
  for (std::size_t i = 0; i < row.filled_width(); ++i) {
    const std::string name = trimmed(row.cells[i].text());
    const std::size_t comment = i > 1 && name.starts_with('#') ? 0
                                : directory.find(name)         ? std::string::npos
                                                               : name.find(" #");
    if (comment != 0) names.push_back(trimmed(name.substr(0, comment)));
    if (comment != std::string::npos) break;
  }
  return names;
}

std::ptrdiff_t count_known(const Names& names, const Directory& directory) {
  return std::ranges::count_if(names, [&](const std::string& name) { return directory.find(name).has_value(); });
}

/// The one under which the first rows name the most documents, and failing that, have the most cells.
char separator_of(std::string_view text, const Directory& directory) {
  constexpr int sample_rows = 100;
  return std::ranges::max({'\t', ',', ';'}, {}, [&](char separator) {
    std::pair<std::ptrdiff_t, std::size_t> known_and_cells;
    RecordReader reader(text, separator);
    Record row;
    for (int i = 0; i < sample_rows && reader.next(row); ++i) {
      known_and_cells.first += count_known(names_in(row, directory), directory);
      known_and_cells.second += row.filled_width();
    }
    return known_and_cells;
  });
}

}  // namespace

NamedLinks read_links(std::string bytes, const std::string& file, const Names& documents) {
  constexpr std::size_t most_title_rows = 10;
  NamedLinks links;
  const std::string text = without_comment_lines(decode_text(std::move(bytes), file, "", links.notes));
  const Directory directory(documents);
  std::size_t unknown = 0;
  std::size_t title_rows = 0;
  std::string example;
  RecordReader reader(text, separator_of(text, directory));
  for (Record row; reader.next(row);) {
    if (row.filled_width() == 0) continue;
    const Names names = names_in(row, directory);
    if (names.size() == 1 && links.pairs.empty() && count_known(names, directory) == 0 &&
        ++title_rows <= most_title_rows) {
      links.notes.push_back(fmt::format("{}:{}: skipped as a title", file, row.line));
      continue;
    }
    if (names.size() != 2) {
      throw InputError(
          fmt::format("{}:{}: a link is two names, separated by a tab, a comma or a semicolon, and this has {}", file,
                      row.line, names.size()));
    }
    const std::array ends{directory.find(names[0]), directory.find(names[1])};
    if (contains(ends, ambiguous)) {
      throw InputError(fmt::format("{}:{}: several documents are called '{}'; give its whole path", file, row.line,
                                   names[ends[0] == ambiguous ? 0 : 1]));
    }
    if (ends[0] && ends[1]) {
      links.pairs.emplace_back(*ends[0], *ends[1]);
    } else if (unknown++ == 0) {
      example = fmt::format("'{}' on line {}", names[ends[0] ? 1 : 0], row.line);
    }
  }
  if (unknown > 0)
    links.notes.push_back(
        fmt::format("{}: skipped links to unknown documents: {}, such as {}", file, unknown, example));
  return links;
}

}  // namespace breakeven::datasets
