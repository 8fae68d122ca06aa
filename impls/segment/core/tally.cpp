#include "impls/segment/tally.hpp"

#include <algorithm>

namespace breakeven::segment {

void Tally::clear() {
  std::fill(counts.begin(), counts.end(), 0);
  others.clear();
}

Tally& Tally::operator+=(const Tally& more) {
  for (std::size_t i = 0; i < counts.size(); ++i) counts[i] += more.counts.at(i);
  for (const auto& [word, count] : more.others) others[word] += count;
  return *this;
}

std::vector<WordCount> Tally::sorted() const {
  // The characters and the dictionary's words are each in the order of their bytes, so merging brings a word's counts
  // together, and leaves only numbers to sort.
  struct Entry {
    std::string_view word;
    std::uint64_t count;
  };
  std::vector<Entry> list;
  list.reserve(others.size() + counts.size() - std::ranges::count(counts, 0));
  const auto by_word = [](const Entry& a, const Entry& b) { return a.word < b.word; };
  for (const auto& [word, count] : others) list.push_back({word, count});
  std::sort(list.begin(), list.end(), by_word);
  std::string characters;
  characters.reserve(plane_size * most_character_bytes);  // so that its views stay valid
  const auto spelling_of = [&](std::size_t i) {
    if (i >= plane_size) return dictionary[i - plane_size];
    const std::size_t start = characters.size();
    append_utf8(characters, i);
    return std::string_view(characters).substr(start);
  };
  const auto merge_in = [&](std::size_t first, std::size_t end) {
    const auto before = std::ssize(list);
    for (std::size_t i = first; i < end; ++i) {
      if (counts[i] > 0) list.push_back({spelling_of(i), counts[i]});
    }
    std::inplace_merge(list.begin(), list.begin() + before, list.end(), by_word);
  };
  merge_in(0, plane_size);
  merge_in(plane_size, counts.size());

  std::size_t distinct = 0;
  for (const Entry entry : list) {
    if (distinct == 0 || entry.word != list[distinct - 1].word) list[distinct++] = {entry.word, 0};
    list[distinct - 1].count += entry.count;
  }
  list.resize(distinct);
  std::ranges::stable_sort(list, std::greater(), &Entry::count);
  std::vector<WordCount> by_count;
  by_count.reserve(distinct);
  for (const auto& [word, count] : list) by_count.push_back({std::string(word), count});
  return by_count;
}

}  // namespace breakeven::segment
