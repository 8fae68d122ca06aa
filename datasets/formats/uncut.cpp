#include "datasets/formats/uncut.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>

#include "datasets/io/unicode.hpp"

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
  constexpr std::size_t period = 64 * window;
  const std::size_t start = seen_bytes_;
  seen_bytes_ += text.size();
  for (std::size_t at = start; at < seen_bytes_;) {
    const std::size_t period_start = at - at % period;
    const std::size_t end = std::min(period_start + (at < all_weighed ? period : window), seen_bytes_);
    if (at < end)
      weigh(whole_characters(text, at - start, end - start), at < all_weighed ? 1 : double{period} / window);
    at = period_start + period;
  }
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
