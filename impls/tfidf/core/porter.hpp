#pragma once

#include <cstddef>
#include <cstdint>

#include "harness/runtime/backend.hpp"

namespace breakeven::tfidf {

/// Up to seven letters packed into a word, the last one lowest, so that one comparison tests a suffix: "ing" is
/// 0x696e67.
struct Suffix {
  template <std::size_t size>
  BREAKEVEN_HOST_DEVICE consteval Suffix(const char (&text)[size]) : length(size - 1) {
    for (std::size_t i = 0; i < length; ++i) letters = letters << 8 | static_cast<std::uint8_t>(text[i]);
  }
  std::uint64_t letters = 0;
  std::size_t length;
};

/// Porter's stemmer of 1980, with the departures of his reference implementation: bli for abli, logi, and words of
/// one or two letters left alone. It works in place on letters a to z, and never makes a word longer.
class Porter {
 public:
  /// Returns the stem's length.
  BREAKEVEN_HOST_DEVICE static std::size_t stem(char* word, std::size_t length) {
    if (length <= 2) return length;
    Porter porter(word, length);
    porter.strip_plural();
    porter.strip_participle();
    if (porter.ends("y") && porter.has_vowel(porter.length_ - 1)) porter.replace("y", "i");
    porter.shorten_double_suffix();
    porter.shorten_suffix();
    porter.strip_suffix();
    porter.tidy_end();
    return porter.length_;
  }

 private:
  BREAKEVEN_HOST_DEVICE Porter(char* word, std::size_t length) : word_(word) {
    cut_to(length);
#ifdef __CUDA_ARCH__
    take_measures();  // half of all words need none, but here a warp's lanes are still together
#endif
  }

  /// The rules change only a word's end, and never what its measure is taken from. So one pass serves them all.
  BREAKEVEN_HOST_DEVICE void take_measures() {
    if (measure_one_ != 0) return;
    int count = 0;
    bool after_vowel = false;
    std::size_t letters = 0;
    BREAKEVEN_ROLLED
    for (; letters < length_ && count < 2; ++letters) {
      const bool vowel = is_vowel(word_[letters], letters > 0 && !after_vowel);
      count += static_cast<int>(after_vowel && !vowel);
      after_vowel = vowel;
      measure_one_ += static_cast<std::size_t>(count == 0);
    }
    measure_one_ = count == 0 ? never : measure_one_ + 1;
    measure_two_ = count == 2 ? letters : never;
  }

  BREAKEVEN_HOST_DEVICE void cut_to(std::size_t length) {
    length_ = length;
    tail_ = 0;
    // Always eight steps, so that no branch depends on the length.
    for (std::size_t back = 0; back < 8; ++back) {
      const std::uint64_t is_there = back < length ? 1 : 0;
      tail_ |= is_there * static_cast<std::uint8_t>(word_[is_there * (length - 1 - back)]) << 8 * back;
    }
  }

  BREAKEVEN_HOST_DEVICE bool ends(Suffix suffix) const {
    return (tail_ & ((std::uint64_t{1} << 8 * suffix.length) - 1)) == suffix.letters;
  }

  BREAKEVEN_HOST_DEVICE void replace(Suffix suffix, Suffix by) {
    std::size_t length = length_ - suffix.length;
    for (std::size_t i = by.length; i-- > 0;) word_[length++] = static_cast<char>(by.letters >> 8 * i);
    cut_to(length);
  }

  /// A y is a vowel after a consonant.
  BREAKEVEN_HOST_DEVICE static bool is_vowel(char letter, bool after_consonant) {
    constexpr unsigned vowels = 1 | 1 << ('e' - 'a') | 1 << ('i' - 'a') | 1 << ('o' - 'a') | 1 << ('u' - 'a');
    return (vowels >> (letter - 'a') & 1) != 0 || (letter == 'y' && after_consonant);
  }

  /// In a row of y's, consonants and vowels alternate, starting from the letter before them.
  BREAKEVEN_HOST_DEVICE bool is_consonant(std::size_t at) const {
    std::size_t i = at;
    BREAKEVEN_ROLLED
    while (i > 0 && word_[i] == 'y') --i;
    return is_vowel(word_[i], false) == ((at - i) % 2 == 1);
  }

  /// Returns Porter's measure, up to 2: how often a consonant follows a vowel in the first `length` letters.
  BREAKEVEN_HOST_DEVICE int measure(std::size_t length) {
    take_measures();
    return static_cast<int>(length >= measure_one_) + static_cast<int>(length >= measure_two_);
  }

  BREAKEVEN_HOST_DEVICE bool has_vowel(std::size_t length) const {
    std::size_t i = 0;
    BREAKEVEN_ROLLED
    while (i < length && !is_vowel(word_[i], i > 0)) ++i;
    return i < length;
  }

  BREAKEVEN_HOST_DEVICE bool ends_doubled() const {
    return length_ >= 2 && word_[length_ - 1] == word_[length_ - 2] && is_consonant(length_ - 1);
  }

  /// Returns whether `length` letters end in consonant, vowel, consonant, as "hop" does, with no w, x or y last.
  BREAKEVEN_HOST_DEVICE bool ends_short(std::size_t length) const {
    return length >= 3 && (word_[length - 1] < 'w' || word_[length - 1] == 'z') && is_consonant(length - 1) &&
           !is_consonant(length - 2) && is_consonant(length - 3);
  }

  struct Rule {
    std::uint64_t by = 0;
    std::size_t suffix_length = 0;
  };

  /// Notes the rule if the word has its suffix. Only the first such rule of a step may apply.
  BREAKEVEN_HOST_DEVICE bool rule(Suffix suffix, Suffix by = "") {
    if (!ends(suffix)) return false;
    rule_ = {by.letters, suffix.length};
    return true;
  }

  BREAKEVEN_HOST_DEVICE void apply_rule(int least_measure) {
    std::size_t length = length_ - rule_.suffix_length;
    if (least_measure > 0 && measure(length) < least_measure) return;
    for (int shift = 24; shift >= 0; shift -= 8) {
      if (const auto letter = static_cast<char>(rule_.by >> shift); letter != 0) word_[length++] = letter;
    }
    cut_to(length);
  }

  BREAKEVEN_HOST_DEVICE void strip_plural() {
    if (rule("sses", "ss") || rule("ies", "i") || (!ends("ss") && rule("s"))) apply_rule(0);
  }

  BREAKEVEN_HOST_DEVICE void strip_participle() {
    if (rule("eed", "ee")) return apply_rule(1);
    if (!(rule("ed") || rule("ing")) || !has_vowel(length_ - rule_.suffix_length)) return;
    apply_rule(0);
    if (ends_doubled()) {
      if (!(ends("l") || ends("s") || ends("z"))) cut_to(length_ - 1);
    } else if (ends("at") || ends("bl") || ends("iz") || (measure(length_) == 1 && ends_short(length_))) {
      replace("", "e");
    }
  }

  BREAKEVEN_HOST_DEVICE void shorten_double_suffix() {
    if (rule("ational", "ate") || rule("tional", "tion") || rule("enci", "ence") || rule("anci", "ance") ||
        rule("izer", "ize") || rule("bli", "ble") || rule("alli", "al") || rule("entli", "ent") || rule("eli", "e") ||
        rule("ousli", "ous") || rule("ization", "ize") || rule("ation", "ate") || rule("ator", "ate") ||
        rule("alism", "al") || rule("iveness", "ive") || rule("fulness", "ful") || rule("ousness", "ous") ||
        rule("aliti", "al") || rule("iviti", "ive") || rule("biliti", "ble") || rule("logi", "log")) {
      apply_rule(1);
    }
  }

  BREAKEVEN_HOST_DEVICE void shorten_suffix() {
    if (rule("icate", "ic") || rule("ative") || rule("alize", "al") || rule("iciti", "ic") || rule("ical", "ic") ||
        rule("ful") || rule("ness")) {
      apply_rule(1);
    }
  }

  BREAKEVEN_HOST_DEVICE void strip_suffix() {
    if (rule("al") || rule("ance") || rule("ence") || rule("er") || rule("ic") || rule("able") || rule("ible") ||
        rule("ant") || rule("ement") || rule("ment") || rule("ent") ||
        ((ends("sion") || ends("tion")) && rule("ion")) || rule("ou") || rule("ism") || rule("ate") || rule("iti") ||
        rule("ous") || rule("ive") || rule("ize")) {
      apply_rule(2);
    }
  }

  BREAKEVEN_HOST_DEVICE void tidy_end() {
    if (rule("e")) apply_rule(ends_short(length_ - 1) ? 2 : 1);
    if (ends("ll") && measure(length_) > 1) cut_to(length_ - 1);
  }

  static constexpr std::size_t never = SIZE_MAX;

  char* word_;
  /// The fewest letters whose measure is 1, and 2. For "trouble" they are 5 and `never`. Both are zero until measured.
  std::size_t measure_one_ = 0;
  std::size_t measure_two_ = 0;
  std::size_t length_ = 0;
  std::uint64_t tail_ = 0;  ///< the word's last eight letters, packed as a Suffix is
  Rule rule_;
};

}  // namespace breakeven::tfidf
