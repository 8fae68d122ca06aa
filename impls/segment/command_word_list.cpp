#include "impls/segment/command_word_list.hpp"

#include <fmt/core.h>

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

std::string_view word_of(std::string_view line) {
  const std::string_view field = next_field(line);
  const std::size_t slash = field.find('/', 1);
  if (slash == std::string::npos) return field;
  // In "km/h 12 n", a frequency shows that the slash belongs to the word.
  const std::string_view second = next_field(line);
  const bool has_frequency = !second.empty() && second.find_first_not_of("0123456789") == std::string::npos;
  return has_frequency && (field[slash - 1] & 0x80) == 0 ? field : field.substr(0, slash);
}

}  // namespace

std::vector<WordList> read_word_lists(const Names& paths, const datasets::Encoding& encoding) {
  std::vector<WordList> lists;
  tell(datasets::stream_texts(paths, encoding,
                              {.open = [&](const std::string& name) { lists.push_back({name}); },
                               .take = [&](std::string_view text) { lists.back().text.append(text); }}));
  if (lists.empty()) lists.push_back({join(paths)});
  return lists;
}

Dictionary parse_word_lists(const std::vector<WordList>& lists) {
  std::vector<std::string_view> words;
  Names names;
  for (const WordList& list : lists) {
    names.push_back(list.name);
    std::size_t number = 1;
    for (std::string_view rest = list.text; !rest.empty(); ++number) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(rest.size(), line.size() + 1));
      const std::string_view word = word_of(line);
      // The text is UTF-8 and the field has no white space, so only its length can be at fault.
      if (const std::string fault = word.size() > Dictionary::most_characters ? Dictionary::fault_of(word) : "";
          !fault.empty())
        throw InputError(fmt::format("{}:{}: {}", list.name, number, fault));
      if (!word.empty()) words.push_back(word);
    }
  }
  if (words.empty()) throw InputError(join(names) + ": the dictionary is empty: it holds no words");
  return Dictionary(words);
}

}  // namespace breakeven::segment
