#include "datasets/dictionary_arguments.hpp"

#include "datasets/catalogue/cache.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/hash.hpp"
#include "harness/tool/notes.hpp"

namespace breakeven::datasets {

std::string compile_lists(const std::vector<WordList>& lists, const std::string& key, const WordOfEntry& word_of,
                          const CompileWords& compile) {
  // Smaller lists are compiled in less time than a look at the cache takes.
  constexpr std::size_t least_cached_bytes = std::size_t{128} << 10;
  std::string whole_key = "dictionary " + key;
  std::size_t bytes = 0;
  for (const WordList& list : lists) {
    whole_key += checksum(list.name) + checksum(list.text) + (list.is_exact ? "=" : " ");
    bytes += list.text.size();
  }
  // The notes follow the tables, after a zero byte, which no note holds.
  const auto build = [&] {
    const DictionaryWords found = words_in(lists, word_of);
    return compile(found.words) + '\0' + join(found.notes, "\n");
  };
  std::string compiled = bytes < least_cached_bytes ? build() : Cache().fetch(whole_key, build);
  const std::size_t end = compiled.rfind('\0');
  if (end + 1 < compiled.size()) tell(split(std::string_view(compiled).substr(end + 1), '\n'));
  compiled.resize(end);
  return compiled;
}

std::vector<Option> DictionaryArguments::options(const std::string& purpose, bool is_required) {
  return {{"--dict", &paths_, purpose + " with a word at the start of each line; may be repeated", "FILE", is_required},
          {"--dict-encoding", &encoding_, "The encoding of the word lists (default: UTF-8)", "NAME"}};
}

void DictionaryArguments::check(const Names& others) const {
  if (paths_.empty() && !encoding_.empty()) throw InputError("--dict-encoding needs --dict");
  if (contains(paths_, "-") && std::ranges::count(paths_, "-") + std::ranges::count(others, "-") > 1)
    throw InputError("standard input can be read only once: name a file for the text or the dictionary");
}

std::vector<WordList> DictionaryArguments::read() const {
  Names notes;
  std::vector<WordList> lists = read_word_lists(paths_, encoding_, notes);
  tell(notes);
  return lists;
}

}  // namespace breakeven::datasets
