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
  std::vector<WordCount> list;
  const auto by_word = [](const WordCount& a, const WordCount& b) { return a.word < b.word; };
  for (const auto& [word, count] : others) list.push_back({word, count});
  std::sort(list.begin(), list.end(), by_word);
  const auto merge_in = [&](std::size_t first, std::size_t end) {
    const auto before = std::ssize(list);
    for (std::size_t i = first; i < end; ++i) {
      if (counts[i] == 0) continue;
      std::string& word = list.emplace_back(WordCount{"", counts[i]}).word;
      i < plane_size ? append_utf8(word, i) : void(word = dictionary[i - plane_size]);
    }
    std::inplace_merge(list.begin(), list.begin() + before, list.end(), by_word);
  };
  merge_in(0, plane_size);
  merge_in(plane_size, counts.size());

  struct Place {
    std::uint64_t count;
    std::size_t in_list;
  };
  std::vector<Place> places;
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (i == 0 || list[i].word != list[i - 1].word) places.push_back({0, i});
    places.back().count += list[i].count;
  }
  std::stable_sort(places.begin(), places.end(), [](Place a, Place b) { return a.count > b.count; });
  std::vector<WordCount> by_count;
  by_count.reserve(places.size());
  for (const Place place : places) by_count.push_back({std::move(list[place.in_list].word), place.count});
  return by_count;
}

}  // namespace breakeven::segment
