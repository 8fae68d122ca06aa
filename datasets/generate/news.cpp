#include "datasets/generate/news.hpp"

#include <array>
#include <bit>
#include <string_view>

namespace breakeven::datasets {
namespace {

constexpr auto stop_words = std::to_array<std::string_view>(
    {"the", "to",   "of",  "and",  "a",  "in",  "for",  "is",    "that", "on",    "it",    "was",    "with",   "be",
     "he",  "will", "has", "have", "as", "but", "from", "their", "it's", "which", "about", "didn't", "because"});
constexpr auto onsets = std::to_array<std::string_view>(
    {"b", "c", "d", "f", "g", "h", "l", "m", "n", "p", "r", "s", "t", "v", "w", "br", "ch", "pl", "st", "tr"});
constexpr auto vowels = std::to_array<std::string_view>({"a", "e", "i", "o", "u", "ea", "ou"});
constexpr auto codas = std::to_array<std::string_view>({"n", "r", "l", "m", "ck", "t", "p", "nd", "x"});
constexpr auto endings = std::to_array<std::string_view>(
    {"s", "s", "s", "s", "ed", "ed", "ed", "ing", "ing", "er", "ly", "al", "ation", "ment", "ness", "ive"});

constexpr int doublings = 12;
// In 256ths. A stop word precedes so many of the other words, and a second one so many more.
constexpr unsigned one_stop_word = 140;
constexpr unsigned two_stop_words = 50;
constexpr unsigned recurring = 80;
constexpr unsigned with_ending = 90;
constexpr unsigned ends_sentence = 22;
constexpr unsigned ends_clause = 44;

/// The bytes of "é" are not, whether or not char is signed.
bool is_small_ascii_letter(char byte) { return byte >= 'a' && byte <= 'z'; }

/// Commoner words are shorter. Some rare ones are names, numbers or foreign.
void spell(std::uint64_t rank, std::string& text) {
  if (rank % 29 == 28) return void(text += std::to_string(rank / 29));
  const std::size_t start = text.size();
  for (std::uint64_t rest = rank + 1; rest-- > 0; rest /= onsets.size() * vowels.size() * codas.size()) {
    const std::uint64_t syllable = rest * 601 % (onsets.size() * vowels.size() * codas.size());
    text.append(onsets[syllable % onsets.size()]).append(vowels[syllable / onsets.size() % vowels.size()]);
    text.append(codas[syllable / onsets.size() / vowels.size()]);
  }
  if (rank > 1000 && rank % 7 == 0) text[start] ^= 32;
  if (rank > 1000 && rank % 61 == 0) text += "é";
}

}  // namespace

News::News(NewsShape shape, CounterRandom random)
    : shape_(shape),
      random_(random.fork(0)),
      words_(shape.vocabulary, 1, random.fork(1)),
      stop_words_(stop_words.size(), 1, random.fork(2)) {}

std::size_t News::length_of(CounterRandom random) const {
  const std::size_t least = shape_.length * 2 / 21;
  const std::size_t even = least + random.below(2 * (shape_.length - least) + 1, 0);
  if (!shape_.skewed) return even;
  return (even << std::min(std::countr_zero(random(1)), doublings)) * 2 / (doublings + 2);
}

void News::append(std::uint64_t document, std::string& text) const {
  const CounterRandom random = random_.fork(document);
  const std::size_t length = length_of(random.fork(0));
  std::vector<std::uint64_t> ranks;
  bool starts_sentence = true;
  for (std::size_t i = 0; i < length; ++i) {
    const std::uint64_t position = random(2 * i);
    const auto dice = std::bit_cast<std::array<std::uint8_t, 8>>(random(2 * i + 1));
    const std::size_t start = text.size();
    for (const unsigned chance : {one_stop_word, two_stop_words}) {
      if (dice[0] < chance) text.append(stop_words[stop_words_(position + chance)]).push_back(' ');
    }
    const std::uint64_t rank = i > 0 && dice[1] < recurring ? ranks[position % i] : words_(position);
    spell(ranks.emplace_back(rank), text);
    // A word takes only a few of the endings.
    if (dice[2] < with_ending && is_small_ascii_letter(text.back()))
      text += endings[(rank + dice[3] % 3 * 5) % endings.size()];
    if (starts_sentence && is_small_ascii_letter(text[start])) text[start] ^= 32;
    starts_sentence = dice[4] < ends_sentence;
    text += starts_sentence ? (dice[5] < 64 ? ".\n\n" : ". ") : dice[4] < ends_clause ? ", " : " ";
  }
}

}  // namespace breakeven::datasets
