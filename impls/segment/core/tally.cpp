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
  std::unordered_map<std::string, std::uint64_t> merged = others;
  for (std::uint32_t i = 0; i < counts.size(); ++i) {
    if (counts[i] == 0) continue;
    std::string word;
    if (i < plane_size) {
      append_utf8(word, i);
    } else {
      word = dictionary[i - plane_size];
    }
    merged[word] += counts[i];
  }
  std::vector<WordCount> list;
  list.reserve(merged.size());
  for (const auto& [word, count] : merged) list.push_back({word, count});
  std::sort(list.begin(), list.end(), [](const WordCount& a, const WordCount& b) {
    return a.count != b.count ? a.count > b.count : a.word < b.word;
  });
  return list;
}

}  // namespace breakeven::segment
