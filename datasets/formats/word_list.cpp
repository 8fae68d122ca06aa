#include "datasets/formats/word_list.hpp"

#include <fmt/format.h>

#include <array>

#include "datasets/formats/tables/records.hpp"
#include "datasets/io/decompress.hpp"
#include "datasets/io/text_reader.hpp"
#include "datasets/io/unicode.hpp"

namespace breakeven::datasets {
namespace {

constexpr std::size_t none = std::string_view::npos;
constexpr std::string_view wide_space = "\u3000";
constexpr std::string_view cell_separators = ",;|";

bool is_number(std::string_view field) {
  return field.find_first_of("0123456789") != none && field.find_first_not_of("0123456789.,-e") == none;
}

/// A part of speech, such as `n`, `nrfg` or `Vg`.
bool is_tag(std::string_view field) {
  constexpr std::size_t longest_tag = 5;
  const auto is_small = [](char byte) { return byte >= 'a' && byte <= 'z'; };
  if (field.size() == 2 && field[0] >= 'A' && field[0] <= 'Z') field.remove_prefix(1);
  return !field.empty() && field.size() <= longest_tag && std::ranges::all_of(field, is_small);
}

/// Chinese characters take three bytes or four. Accented letters, Greek and Cyrillic take two.
bool ends_in_chinese(std::string_view text) {
  return text.size() >= 3 && is_continuation(text[text.size() - 2]) && is_continuation(text.back());
}

std::string_view without_last_spaces(std::string_view text) {
  while (text.ends_with(' ') || text.ends_with(wide_space))
    text.remove_suffix(text.back() == ' ' ? 1 : wide_space.size());
  return text;
}

/// Takes the last field off a line, with the spaces before it. Takes nothing if it is the only one.
std::string_view take_last_field(std::string_view& line) {
  std::size_t start = line.size();
  while (start > 0 && line[start - 1] != ' ' && !line.substr(0, start).ends_with(wide_space)) --start;
  const std::string_view before = without_last_spaces(line.substr(0, start));
  return before.empty() ? "" : std::exchange(line, before).substr(start);
}

struct Annotated {
  std::string_view entry;
  bool has_frequency = false;
  bool has_tag = false;
};

/// After a Chinese word, all numbers and tags are its annotation. After another, only a frequency and then a tag are,
/// since "hot dog" and "Windows 10 5" have short words and numbers of their own.
Annotated split_annotation(std::string_view line) {
  line = without_last_spaces(line);
  Annotated chinese{line};
  for (std::string_view rest = line; !ends_in_chinese(rest);) {
    const std::string_view field = take_last_field(rest);
    if (!is_number(field) && !is_tag(field)) break;
    (is_tag(field) ? chinese.has_tag : chinese.has_frequency) = true;
    chinese.entry = rest;
  }
  if (ends_in_chinese(chinese.entry)) return chinese;
  std::string_view rest = line;
  const std::string_view last = take_last_field(rest);
  if (is_tag(last) ? is_number(take_last_field(rest)) : is_number(last)) return {rest, true, is_tag(last)};
  return {line};
}

/// Where the annotation starts in a list with slashes. `TCP/IP` has none.
std::size_t find_slash(std::string_view line) {
  for (std::size_t at = line.find('/', 1); at != none; at = line.find('/', at + 1)) {
    const std::string_view field = line.substr(at + 1, line.find('/', at + 1) - at - 1);
    const bool is_last = at + 1 + field.size() == line.size();
    if (ends_in_chinese(line.substr(0, at)) || field == "null" || (is_last && is_tag(field))) return at;
  }
  return none;
}

/// Whether a separator ends a first cell here, and is not a mark within a proverb or a number.
bool ends_first_cell(std::string_view line, char separator, bool is_named_csv) {
  const Record row = parse_record(line, {separator});
  if (row.cells.size() < 2) return false;
  if (is_named_csv || row.cells[0].is_quoted()) return true;
  return !row.cells[0].raw.empty() && !(is_number(row.cells[0].raw) && is_ascii(line)) && is_ascii(row.cells[1].raw);
}

/// How many lines speak for each format.
struct Votes {
  std::size_t lines = 0;
  std::array<std::size_t, cell_separators.size()> cells{};
  std::size_t quoted = 0;
  std::size_t slashes = 0;
  std::size_t annotated = 0;
  std::size_t annotated_chinese = 0;
  /// Some lines leave no doubt by themselves.
  bool has_null = false;
  bool has_frequency_and_tag = false;

  bool is_most(std::size_t votes) const { return 2 * votes > lines; }

  void add(std::string_view line, bool is_named_csv) {
    ++lines;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (line.find(cell_separators[i]) != none && ends_first_cell(line, cell_separators[i], is_named_csv)) ++cells[i];
    }
    if (line.starts_with('"') && line.find('"', 1) != none) ++quoted;
    if (const std::size_t slash = find_slash(line); slash != none) {
      has_null = has_null || line.substr(slash).starts_with("/null");
      ++slashes;
    }
    const Annotated split = split_annotation(line);
    if (!split.has_frequency && !split.has_tag) return;
    ++annotated;
    annotated_chinese += static_cast<std::size_t>(ends_in_chinese(split.entry));
    has_frequency_and_tag = has_frequency_and_tag || (split.has_frequency && split.has_tag);
  }
};

/// Whether an entry has what another format puts around or after its words, as `'词',`, `词:12` and `词，12` do.
bool has_foreign_marks(std::string_view entry) {
  const std::size_t wide_comma = entry.find("，");
  return (entry.size() > 1 && entry.find_first_of("\"'{[(,;|:=") != none) ||
         (wide_comma != none && is_number(entry.substr(wide_comma + std::string_view("，").size())));
}

/// A list in another format would load too, but its words would match nothing.
void refuse_other_format(std::string_view text, const WordListFormat& format, const std::string& name) {
  constexpr std::size_t sample_bytes = std::size_t{64} << 10;
  constexpr std::size_t most_cells_of_one_entry = 4;
  text = text.substr(0, text.find('\n', sample_bytes));
  if (is_ascii(text)) return;
  const auto refuse = [&](std::size_t line, const std::string& cause) {
    throw InputError(fmt::format("{}:{}: {}; each line should start with a word, in quotes if it holds a separator",
                                 name, line, cause));
  };
  if (text.starts_with("[\n") || text.starts_with("{\n")) refuse(1, "this is JSON");
  std::size_t entries = 0;
  std::size_t odd = 0;
  std::size_t chinese = 0;
  const bool uses_quotes = format.has_quotes && contains(text, '"');
  std::pair<std::size_t, std::string> example;
  for_each_entry(text, format, [&](std::string_view entry, std::size_t line) {
    chinese += static_cast<std::size_t>(!is_ascii(entry));
    // An entry that was in quotes may hold anything.
    const bool may_have_been_quoted = uses_quotes && !entry.starts_with('"');
    const bool is_odd =
        (has_foreign_marks(entry) && !may_have_been_quoted) || is_number(entry.substr(0, entry.find(' ')));
    if (entries++ == 0 || (is_odd && odd == 0))
      example = {line, fmt::format("most of its entries look like '{:.40}'", entry)};
    odd += static_cast<std::size_t>(is_odd);
  });
  // With a word in no line's first cell, the words stand in a later one.
  if (2 * odd > entries || (entries > 0 && chinese == 0 && contains(text, format.separator)))
    refuse(example.first, example.second);
  if (entries == 1 && parse_record(text, {format.separator}).cells.size() > most_cells_of_one_entry)
    refuse(1, "all its words are on one line");
}

}  // namespace

WordListFormat format_of_word_list(std::string_view text, const std::string& name) {
  const bool is_named_csv = format_extension(name) == ".csv";
  Votes votes;
  for (std::string_view rest = text; !rest.empty();) {
    std::string_view line = take_line(rest);
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    line = line.substr(0, line.find('\t'));
    if (!line.empty() && !line.starts_with("# ")) votes.add(line, is_named_csv);
  }
  WordListFormat format;
  const auto* likeliest = std::ranges::max_element(votes.cells);
  if (votes.is_most(*likeliest)) format.separator = cell_separators[likeliest - votes.cells.data()];
  format.has_quotes = format.separator != '\t' || is_named_csv || votes.is_most(votes.quoted) || contains(text, '\t');
  if (format.separator == '\t') {
    // In a list of one's own for jieba, many words have no frequency.
    format.has_frequencies =
        votes.has_frequency_and_tag || votes.is_most(votes.annotated) || 10 * votes.annotated_chinese >= votes.lines;
    format.has_slashes = votes.has_null || votes.is_most(votes.slashes);
  }
  refuse_other_format(text, format, name);
  return format;
}

void for_each_entry(std::string_view text, const WordListFormat& format,
                    const std::function<void(std::string_view, std::size_t)>& visit) {
  std::string unescaped;
  for (std::size_t number = 1; !text.empty(); ++number) {
    std::string_view line = take_line(text);
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    Cell cell{line.substr(0, line.find(format.separator))};
    if (format.has_quotes && line.starts_with('"')) cell = parse_record(line, {format.separator}).cells[0];
    std::string_view entry = cell.has_escapes() ? std::string_view(unescaped = cell.text()) : cell.raw;
    if (format.has_slashes) entry = entry.substr(0, find_slash(entry));
    if (format.has_frequencies) entry = split_annotation(entry).entry;
    if (!entry.empty()) visit(entry, number);
  }
}

}  // namespace breakeven::datasets
