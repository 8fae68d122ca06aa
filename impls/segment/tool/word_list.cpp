#include "impls/segment/tool/word_list.hpp"

#include <fmt/format.h>

#include <deque>

#include "datasets/formats/texts.hpp"
#include "datasets/formats/word_list.hpp"
#include "harness/measure/command.hpp"
#include "harness/runtime/error.hpp"
#include "impls/segment/characters.hpp"

namespace breakeven::segment {
namespace {

/// Takes the first stretch without white space off a text.
std::string_view take_word(std::string_view& text) {
  Cursor cursor{text.data(), text.size(), 0};
  std::size_t start = 0;
  while (start < text.size() && is_space(cursor.next())) start = cursor.at;
  std::size_t end = cursor.at;
  while (!is_space(cursor.next())) end = cursor.at;
  const std::string_view word = text.substr(start, end - start);
  text.remove_prefix(end);
  return word;
}

bool lies_in(std::string_view part, std::string_view whole) {
  return std::less_equal()(whole.data(), part.data()) && std::less()(part.data(), whole.data() + whole.size());
}

}  // namespace

std::vector<WordList> read_word_lists(const Names& paths, const std::string& encoding) {
  std::vector<WordList> lists;
  if (!encoding.empty()) const datasets::Converter known(encoding);
  tell(datasets::stream_texts(paths, {.name = encoding, .name_flag = "--dict-encoding", .replace_flag = ""},
                              {.open = [&](const std::string& name) { lists.push_back({name}); },
                               .take = [&](std::string_view text) { lists.back().text.append(text); }}));
  if (lists.empty()) lists.push_back({join(paths)});
  return lists;
}

Dictionary parse_word_lists(const std::vector<WordList>& lists, Names* notes) {
  std::vector<std::string_view> words;
  std::deque<std::string> unescaped;
  Names names;
  std::string skipped_note;
  for (const WordList& list : lists) {
    names.push_back(list.name);
    std::size_t skipped = 0;
    std::string example;
    const auto take = [&](std::string_view entry, std::size_t line) {
      std::string_view rest = entry;
      const std::string_view word = take_word(rest);
      if (!take_word(rest).empty()) {
        if (skipped++ == 0) example = fmt::format("'{:.40}' on line {}", entry, line);
        return;
      }
      // The text is UTF-8 and the word has no white space, so only its length can be at fault.
      const std::string fault = word.size() > Dictionary::most_characters ? Dictionary::fault_of(word) : "";
      if (!fault.empty()) throw InputError(fmt::format("{}:{}: {}", list.name, line, fault));
      if (!word.empty())
        words.push_back(lies_in(word, list.text) ? word : std::string_view(unescaped.emplace_back(word)));
    };
    const auto format =
        list.is_exact ? datasets::WordListFormat() : datasets::format_of_word_list(list.text, list.name);
    datasets::for_each_entry(list.text, format, take);
    if (skipped == 0) continue;
    skipped_note =
        fmt::format("{}: skipped entries with white space inside: {}, such as {}", list.name, skipped, example);
    if (notes != nullptr) notes->push_back(skipped_note);
  }
  if (words.empty()) {
    throw InputError(fmt::format("{}: the dictionary is empty: it holds no words{}{}", join(names),
                                 skipped_note.empty() ? "" : "; ", skipped_note));
  }
  return Dictionary(words);
}

}  // namespace breakeven::segment
