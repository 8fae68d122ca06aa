#include "datasets/generate/chinese.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <unordered_set>

namespace breakeven::datasets {
namespace {

constexpr std::uint64_t character_count = 6500;
constexpr std::size_t character_bytes = 3;

// In 256ths, each up from the one before.
constexpr unsigned two_characters = 128;
constexpr unsigned three_characters = 186;
constexpr unsigned four_characters = 246;

constexpr unsigned number = 2;
constexpr unsigned ends_paragraph = 8;
constexpr unsigned takes_full_stop = 12;
constexpr unsigned takes_comma = 32;
constexpr unsigned lone_character = 90;

/// Scatters the ranks over the unified ideographs.
void append_character(std::uint64_t rank, std::string& text) {
  const std::uint64_t c = 0x4e00 + rank * 7919 % 20902;
  text +=
      {static_cast<char>(0xe0 | c >> 12), static_cast<char>(0x80 | (c >> 6 & 63)), static_cast<char>(0x80 | (c & 63))};
}

}  // namespace

std::string chinese_words(std::size_t count, CounterRandom random) {
  const Zipf characters(character_count, 0.75, random.fork(0));
  std::unordered_set<std::string> known(count);
  std::vector<const std::string*> words;
  std::string lines;
  for (std::uint64_t draw = 0; words.size() < count;) {
    const auto dice = std::bit_cast<std::array<std::uint8_t, 8>>(random(words.size()));
    const std::size_t length = dice[0] < two_characters     ? 2
                               : dice[0] < three_characters ? 3
                               : dice[0] < four_characters  ? 4
                                                            : 5 + std::min(std::countr_zero(dice[1]), 7);
    std::string word;
    if (!words.empty() && dice[2] < 192) word = *words[random.fork(1).below(words.size(), draw++)];
    if (word.size() >= length * character_bytes) word.clear();
    while (word.size() < length * character_bytes) append_character(characters(draw++), word);
    const auto [place, is_new] = known.insert(word);
    if (!is_new) continue;
    words.push_back(&*place);
    lines.append(word).push_back('\n');
  }
  return lines;
}

ChineseProse::ChineseProse(std::vector<std::string_view> words, CounterRandom random)
    : words_(std::move(words)),
      random_(random.fork(0)),
      ranks_(words_.size(), 1, random.fork(1)),
      characters_(character_count, 1.125, random.fork(2)) {
  const CounterRandom shuffle = random.fork(3);
  for (std::size_t i = words_.size(); i > 1; --i) std::swap(words_[i - 1], words_[shuffle.below(i, i)]);
}

void ChineseProse::append(std::uint64_t index, std::size_t bytes, std::string& text) const {
  const CounterRandom random = random_.fork(index);
  const std::size_t end = text.size() + bytes;
  for (std::uint64_t i = 0; text.size() < end; ++i) {
    const std::uint64_t position = random(i);
    const unsigned dice = position >> 56;
    if (dice < number) {
      text += std::to_string(position % 3000 >> position / 3000 % 8);
    } else if (dice < takes_comma) {
      text += dice < ends_paragraph ? "。\n" : dice < takes_full_stop ? "。" : dice % 3 == 0 ? "、" : "，";
    } else if (dice < lone_character) {
      append_character(characters_(position), text);
    } else {
      // Short words are commoner in text than in a dictionary.
      const std::string_view one = words_[ranks_(position)];
      const std::string_view other = words_[ranks_(~position)];
      text += one.size() <= other.size() ? one : other;
    }
  }
}

}  // namespace breakeven::datasets
