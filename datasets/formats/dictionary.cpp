#include "datasets/formats/dictionary.hpp"

#include <fmt/format.h>

#include "datasets/formats/texts.hpp"
#include "datasets/formats/word_list.hpp"
#include "harness/runtime/error.hpp"

namespace breakeven::datasets {
namespace {

bool lies_in(std::string_view part, std::string_view whole) {
  return std::less_equal()(whole.data(), part.data()) && std::less()(part.data(), whole.data() + whole.size());
}

}  // namespace

std::vector<WordList> read_word_lists(const Names& paths, const std::string& encoding, Names& notes,
                                      std::string_view flag) {
  std::vector<WordList> lists;
  if (!encoding.empty()) const Converter known(encoding);
  const Names told = stream_texts(paths, {.name = encoding, .name_flag = flag, .replace_flag = ""},
                                  {.open = [&](const std::string& name) { lists.push_back({name}); },
                                   .take = [&](std::string_view text) { lists.back().text.append(text); }});
  notes.insert(notes.end(), told.begin(), told.end());
  if (lists.empty()) lists.push_back({join(paths)});
  return lists;
}

DictionaryWords words_in(const std::vector<WordList>& lists, const WordOfEntry& word_of) {
  DictionaryWords found;
  Names names;
  for (const WordList& list : lists) {
    names.push_back(list.name);
    std::size_t skipped = 0;
    std::string example;
    const auto take = [&](std::string_view entry, std::size_t line) {
      std::optional<std::string_view> word;
      try {
        word = word_of(entry);
      } catch (const InputError& error) {
        throw InputError(fmt::format("{}:{}: {}", list.name, line, error.what()));
      }
      if (!word && skipped++ == 0) example = fmt::format("'{:.40}' on line {}", entry, line);
      if (!word || word->empty()) return;
      found.words.push_back(lies_in(*word, list.text) ? *word : std::string_view(found.unescaped.emplace_back(*word)));
    };
    for_each_entry(list.text, list.is_exact ? WordListFormat() : format_of_word_list(list.text, list.name), take);
    if (skipped > 0)
      found.notes.push_back(
          fmt::format("{}: skipped entries with white space inside: {}, such as {}", list.name, skipped, example));
  }
  if (found.words.empty()) {
    throw InputError(fmt::format("{}: the dictionary is empty: it holds no words{}", join(names),
                                 found.notes.empty() ? "" : "; " + found.notes.back()));
  }
  return found;
}

}  // namespace breakeven::datasets
