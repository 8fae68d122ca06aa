#include "datasets/formats/uncut.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>

#include "datasets/io/unicode.hpp"
#include "harness/runtime/error.hpp"

namespace breakeven::datasets {
namespace {

/// A letter of an alphabet weighs 2, and a Chinese character as much as three of them.
constexpr int alphabet_weight = 2;
constexpr int han_weight = 6;
/// Five Chinese characters, or fifteen Thai ones. Words are seldom longer, and clauses seldom shorter.
constexpr int long_run_weight = 30;

struct UnspacedScript {
  std::uint32_t first;
  std::uint32_t last;
  int weight;
};

constexpr auto unspaced_scripts =
    std::to_array<UnspacedScript>({{0x0e00, 0x0eff, 2},               // Thai and Lao
                                   {0x1000, 0x109f, 2},               // Myanmar
                                   {0x1780, 0x17ff, 2},               // Khmer
                                   {0x3040, 0x309f, 4},               // Hiragana
                                   {0x30a0, 0x30ff, 3},               // Katakana
                                   {0x3400, 0x9fff, han_weight},      // Han
                                   {0xf900, 0xfaff, han_weight},      // Han, for compatibility
                                   {0xff66, 0xff9f, 3},               // Katakana of half width
                                   {0x20000, 0x3ffff, han_weight}});  // rare Han

bool is_letter_or_mark(std::uint32_t character) {
  if (character < 0x80) return (character | 0x20) - 'a' < 26;
  const char kind = *utf8proc_category_string(static_cast<utf8proc_int32_t>(character));
  return kind == 'L' || kind == 'M';
}

std::string_view whole_characters(std::string_view text, std::size_t first, std::size_t end) {
  const std::size_t start = next_character_start(text, first);
  return text.substr(start, next_character_start(text, end) - start);
}

}  // namespace

void UncutDetector::add(std::string_view text) {
  constexpr std::size_t all_weighed = std::size_t{1} << 20;
  constexpr std::size_t window = std::size_t{1} << 10;
  const std::size_t start = seen_bytes_;
  seen_bytes_ += text.size();
  while (sample_start_ < seen_bytes_) {
    // A sample stands for all the text up to the next one.
    const std::size_t period = sample_start_ < all_weighed ? all_weighed : std::max(64 * window, sample_start_ / 128);
    const std::size_t size = sample_start_ < all_weighed ? all_weighed : window;
    const std::size_t end = std::min(sample_start_ + size, seen_bytes_);
    weigh(whole_characters(text, std::max(sample_start_, start) - start, end - start),
          static_cast<double>(period) / static_cast<double>(size));
    if (end < sample_start_ + size) return;
    sample_start_ += period;
  }
}

void UncutDetector::refuse_uncut(const Names& paths) const {
  if (!is_uncut()) return;
  throw InputError(
      join(paths) +
      ": most of it is in a script without spaces, such as Chinese, Japanese or Thai, so each clause would "
      "be one term; cut it into words with the tool's --dict WORDS, or first with 'breakeven segment', "
      "or give --allow-uncut");
}

void UncutDetector::weigh(std::string_view text, double share) {
  int run = 0;
  bool is_han = false;
  bool follows_space = false;
  const auto end_run = [&](bool is_before_space) {
    // Uncut Chinese has punctuation between its clauses. Beside a space, a long run is more likely a name.
    const bool is_set_off = is_han && (follows_space || is_before_space);
    if (run >= (is_set_off ? 3 : 1) * long_run_weight) in_long_runs_ += share * run;
    run = 0;
    follows_space = is_before_space;
  };
  while (!text.empty()) {
    const std::uint32_t character = take_character(text);
    if (!is_letter_or_mark(character)) {
      end_run(character == ' ');
      continue;
    }
    const auto* script = std::ranges::lower_bound(unspaced_scripts, character, {}, &UnspacedScript::last);
    const bool is_unspaced = script != unspaced_scripts.end() && script->first <= character;
    letters_ += share * (is_unspaced ? script->weight : alphabet_weight);
    if (!is_unspaced) continue;
    unspaced_ += share * script->weight;
    run += script->weight;
    is_han = script->weight == han_weight;
  }
  end_run(false);
}

}  // namespace breakeven::datasets
