#include "impls/segment/command_word_list.hpp"

#include <fmt/format.h>

#include "harness/measure/command.hpp"
#include "harness/runtime/error.hpp"
#include "impls/segment/characters.hpp"

namespace breakeven::segment {
namespace {

/// Takes the first field off a line.
std::string_view next_field(std::string_view& line) {
  Cursor cursor{line.data(), line.size(), 0};
  std::size_t start = 0;
  while (start < line.size() && is_space(cursor.next())) start = cursor.at;
  std::size_t end = cursor.at;
  while (!is_space(cursor.next())) end = cursor.at;
  const std::string_view field = line.substr(start, end - start);
  line.remove_prefix(end);
  return field;
}

bool is_ascii(char byte) { return (byte & 0x80) == 0; }
bool is_number(std::string_view field) {
  return !field.empty() && field.find_first_not_of("0123456789") == std::string::npos;
}

/// A spreadsheet's first cell: in quotes, or before a comma or a semicolon that a number follows.
std::string_view first_cell(std::string_view field) {
  if (const std::size_t quote = field.find('"', 2); field.starts_with('"') && quote != std::string::npos)
    return field.substr(1, quote - 1);
  const std::size_t mark = field.find_first_of(",;", 1);
  const bool ends_cell = mark != std::string::npos && !is_ascii(field[mark - 1]) &&
                         (mark + 1 == field.size() || is_number(field.substr(mark + 1, 1)));
  return ends_cell ? field.substr(0, mark) : field;
}

std::string_view word_of(std::string_view line) {
  const std::string_view field = first_cell(next_field(line));
  const std::size_t slash = field.find('/', 1);
  if (slash == std::string::npos) return field;
  // In "km/h 12 n", a frequency shows that the slash belongs to the word.
  return is_ascii(field[slash - 1]) && is_number(next_field(line)) ? field : field.substr(0, slash);
}

template <class Visit>
void for_each_line(std::string_view text, const Visit& visit) {
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    visit(line, number);
  }
}

/// A list in another format loads too, but its words would match nothing.
void doubt(const WordList& list) {
  constexpr std::size_t sample_bytes = 1 << 16;
  std::size_t lines = 0;
  Names odd;
  for_each_line(std::string_view(list.text).substr(0, list.text.find('\n', sample_bytes)),
                [&](std::string_view line, std::size_t) {
                  if (std::all_of(line.begin(), line.end(), is_ascii)) return;
                  ++lines;
                  const std::string_view word = word_of(line);
                  if (is_number(word) || word.find_first_of("\"{[,;|") != std::string::npos) odd.emplace_back(word);
                });
  if (2 * odd.size() > lines)
    tell({fmt::format("{}: its words look like '{:.40}'; each line should start with a word", list.name, odd.front())});
}

}  // namespace

std::vector<WordList> read_word_lists(const Names& paths, const datasets::Encoding& encoding) {
  std::vector<WordList> lists;
  tell(datasets::stream_texts(paths, encoding,
                              {.open = [&](const std::string& name) { lists.push_back({name}); },
                               .take = [&](std::string_view text) { lists.back().text.append(text); }}));
  for (const WordList& list : lists) doubt(list);
  if (lists.empty()) lists.push_back({join(paths)});
  return lists;
}

Dictionary parse_word_lists(const std::vector<WordList>& lists) {
  std::vector<std::string_view> words;
  Names names;
  for (const WordList& list : lists) {
    names.push_back(list.name);
    for_each_line(list.text, [&](std::string_view line, std::size_t number) {
      const std::string_view word = list.is_exact ? line : word_of(line);
      // The text is UTF-8 and the field has no white space, so only its length can be at fault.
      if (const std::string fault = word.size() > Dictionary::most_characters ? Dictionary::fault_of(word) : "";
          !fault.empty())
        throw InputError(fmt::format("{}:{}: {}", list.name, number, fault));
      if (!word.empty()) words.push_back(word);
    });
  }
  if (words.empty()) throw InputError(join(names) + ": the dictionary is empty: it holds no words");
  return Dictionary(words);
}

}  // namespace breakeven::segment
