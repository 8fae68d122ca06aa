#include "impls/segment/compiler.hpp"

#include <cstring>

#include "impls/segment/core/trie.hpp"

namespace breakeven::segment {
namespace {

/// Visits a compiled dictionary's parts in the order of their bytes. Each array follows its length.
template <class Words, class Tables, class Number, class Array>
void for_each_part(Words& words, Tables& trie, const Number& number, const Array& array) {
  number(words.longest);
  number(trie.rules.match);
  number(trie.rules.dictionary_only);
  number(trie.longest);
  array(words.text);
  array(words.starts);
  array(trie.firsts);
  array(trie.units);
  array(trie.prefixes);
  array(trie.slots);
}

}  // namespace

std::string Compiler::compile(const std::vector<std::string_view>& words) const {
  const Dictionary dictionary(words);
  const Trie trie(dictionary, rules);
  std::string bytes;
  const auto put = [&](const auto* values, std::size_t count) {
    if (count > 0) bytes.append(reinterpret_cast<const char*>(values), count * sizeof(*values));
  };
  const auto put_number = [&](const auto& number) { put(&number, 1); };
  for_each_part(*dictionary.words_, trie, put_number, [&](const auto& array) {
    put_number(array.size());
    put(array.data(), array.size());
  });
  return bytes;
}

std::string Compiler::key() const {
  return std::string(algorithm_names.at(static_cast<std::size_t>(rules.match))) +
         (rules.dictionary_only ? " only" : "");
}

Dictionary Compiler::load(std::string_view bytes) {
  const auto take = [&](auto* values, std::size_t count) {
    if (count > 0) std::memcpy(static_cast<void*>(values), bytes.data(), count * sizeof(*values));
    bytes.remove_prefix(count * sizeof(*values));
  };
  const auto take_number = [&](auto& number) { take(&number, 1); };
  const auto words = std::make_shared<Dictionary::Words>();
  const auto trie = std::make_shared<Trie>();
  for_each_part(*words, *trie, take_number, [&](auto& array) {
    std::size_t size = 0;
    take_number(size);
    array.resize(size);
    take(array.data(), size);
  });
  return {words, trie};
}

}  // namespace breakeven::segment
