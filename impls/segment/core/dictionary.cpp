#include "impls/segment/dictionary.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>

#include "harness/runtime/error.hpp"
#include "impls/segment/characters.hpp"

namespace breakeven::segment {
namespace {

/// Returns the word's first eight bytes, highest first. They settle most comparisons without a look at the word.
std::uint64_t sort_key(std::string_view word) {
  std::uint64_t key = 0;
  for (std::size_t i = 0; i < sizeof(key); ++i)
    key = key << 8 | (i < word.size() ? static_cast<std::uint8_t>(word[i]) : 0);
  return key;
}

}  // namespace

std::string Dictionary::fault_of(std::string_view word) {
  if (word.empty()) return "a word is empty";
  std::size_t characters = 0;
  for (; !word.empty(); ++characters) {
    utf8proc_int32_t character = 0;
    const auto bytes = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(word.data()),
                                        static_cast<utf8proc_ssize_t>(word.size()), &character);
    if (bytes < 0) return "a word is not UTF-8";
    if (character == 0 || is_space(character)) return "a word holds white space, an invisible separator or a zero byte";
    word.remove_prefix(bytes);
  }
  if (characters <= most_characters) return "";
  return fmt::format("a word has {} characters, and the most is {}", characters, most_characters);
}

Dictionary::Dictionary(const std::vector<std::string_view>& words) {
  if (words.empty()) throw InputError("the dictionary holds no words");
  std::vector<std::pair<std::uint64_t, std::string_view>> sorted;
  sorted.reserve(words.size());
  for (const std::string_view word : words) {
    if (const std::string fault = fault_of(word); !fault.empty())
      throw InputError(fmt::format("entry {} of the dictionary: {}", sorted.size() + 1, fault));
    sorted.emplace_back(sort_key(word), word);
  }
  // This is a merge sort, which is quick here, since word lists come as long sorted runs.
  std::stable_sort(sorted.begin(), sorted.end());
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());

  Words kept;
  for (const auto& [key, word] : sorted) {
    kept.text.append(word).push_back('\n');
    kept.starts.push_back(kept.text.size());
    kept.longest = std::max(kept.longest, word.size() - std::ranges::count_if(word, is_continuation));
  }
  words_ = std::make_shared<const Words>(std::move(kept));
}

}  // namespace breakeven::segment
