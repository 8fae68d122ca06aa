#include "impls/tfidf/cpu/tuned_ngrams.hpp"

#include <algorithm>
#include <cstring>

#include "harness/runtime/parallel.hpp"

namespace breakeven::tfidf {
namespace {

constexpr char key_mark = '\xff';

bool is_key(std::string_view term) { return term.starts_with(key_mark); }

template <class Visit>
void for_each_word(std::string_view key, const Visit& visit) {
  for (std::size_t at = 1; at < key.size(); at += sizeof(std::uint32_t)) {
    std::uint32_t word = 0;
    std::memcpy(&word, &key[at], sizeof(word));
    visit(word);
  }
}

}  // namespace

std::span<const std::uint32_t> NgramMaker::add(std::span<const std::uint32_t> words) {
  const std::size_t earlier = words_.size();
  words_.insert(words_.end(), words.begin(), words.end());
  const std::size_t added = words_.size() - earlier;
  key_text_.resize(std::max(key_text_.size(), added * range_.most * (1 + range_.most * sizeof(std::uint32_t))));
  keys_.clear();
  char* text = key_text_.data();
  for (std::size_t length = std::max<std::size_t>(2, range_.least); length <= range_.most; ++length) {
    for (std::size_t end = std::max(earlier + 1, length); end <= words_.size(); ++end) {
      *text = key_mark;
      std::memcpy(text + 1, &words_[end - length], length * sizeof(std::uint32_t));
      text += keys_.emplace_back(text, 1 + length * sizeof(std::uint32_t)).size();
    }
  }
  numbers_.resize(keys_.size());
  for (std::size_t first = 0; first < keys_.size(); first += Interner::largest_batch) {
    const std::size_t count = std::min(Interner::largest_batch, keys_.size() - first);
    terms_.intern({&keys_[first], count}, &numbers_[first], writer_);
  }
  if (range_.least == 1)
    numbers_.insert(numbers_.end(), words_.end() - static_cast<std::ptrdiff_t>(added), words_.end());
  words_.erase(words_.begin(), words_.end() - static_cast<std::ptrdiff_t>(std::min(words_.size(), range_.most - 1)));
  return numbers_;
}

std::vector<std::string> spell_out_ngrams(std::vector<std::string_view>& terms, int threads) {
  constexpr std::size_t grain = 1 << 14;
  std::vector<std::string> texts(divide_up(terms.size(), grain));
  const auto spell = [&](std::size_t first, std::size_t count) {
    const std::span own = std::span(terms).subspan(first, count);
    std::string& text = texts[first / grain];
    std::vector<std::size_t> ends;
    for (const std::string_view term : own) {
      if (!is_key(term)) continue;
      for_each_word(term, [&](std::uint32_t word) { text.append(terms[word]).push_back(' '); });
      text.pop_back();
      ends.push_back(text.size());
    }
    std::size_t start = 0;
    for (auto end = ends.begin(); std::string_view & term : own) {
      if (!is_key(term)) continue;
      term = std::string_view(text).substr(start, *end - start);
      start = *end++;
    }
  };
  parallel_for(terms.size(), grain, spell, threads);
  return texts;
}

}  // namespace breakeven::tfidf
