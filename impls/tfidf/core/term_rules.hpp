#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "impls/tfidf/core/folding.hpp"
#include "impls/tfidf/core/porter.hpp"

namespace breakeven::tfidf {

/// 64-bit FNV-1a, with its high bits folded into the low ones.
BREAKEVEN_HOST_DEVICE inline std::uint64_t hash_text(const char* text, std::size_t length) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (std::size_t i = 0; i < length; ++i) hash = (hash ^ static_cast<std::uint8_t>(text[i])) * 0x100000001b3;
  return hash ^ hash >> 32;
}

BREAKEVEN_HOST_DEVICE inline bool same_text(const char* a, const char* b, std::size_t length) {
  for (std::size_t i = 0; i < length; ++i) {
    if (a[i] != b[i]) return false;
  }
  return true;
}

BREAKEVEN_HOST_DEVICE inline bool is_one_character(const char* word, std::size_t length) {
  BREAKEVEN_ROLLED
  for (std::size_t i = 1; i < length; ++i) {
    if (!is_continuation(word[i])) return false;
  }
  return true;
}

/// A view of what turns a token into a term. Every backend and variant goes through it.
struct TermRulesView {
  struct StopSlot {
    std::uint32_t offset;
    std::uint32_t length;  ///< 0 in a free slot
  };

  AlphabetView alphabet;
  const StopSlot* stop_slots;
  const char* stop_text;
  std::uint32_t stop_mask;
  std::uint32_t longest_stop_word;
  bool stems;
  bool drops_single_characters;

  /// Hashes only the length and five of the bytes, as a loop over them all would be mispredicted for each new spelling.
  BREAKEVEN_HOST_DEVICE static std::uint32_t stop_hash(const char* word, std::size_t length) {
    std::uint64_t sample = length;
    const auto take = [&](std::size_t i) { sample = sample << 8 | static_cast<std::uint8_t>(word[i]); };
    take(0);
    take(length / 4);
    take(length / 2);
    take(length * 3 / 4);
    take(length - 1);
    return static_cast<std::uint32_t>((sample ^ sample >> 23) * 0x9e3779b97f4a7c15 >> 32);
  }

  /// `word` must be folded, and not empty.
  BREAKEVEN_HOST_DEVICE bool is_stop_word(const char* word, std::size_t length) const {
    if (drops_single_characters && is_one_character(word, length)) return true;
    if (length > longest_stop_word) return false;
    for (std::uint32_t i = stop_hash(word, length);; ++i) {
      const StopSlot slot = stop_slots[i & stop_mask];
      if (slot.length == 0) return false;
      if (slot.length == length && same_text(stop_text + slot.offset, word, length)) return true;
    }
  }

  /// Stems a folded word in place if it is all small ASCII letters. Returns its new length.
  BREAKEVEN_HOST_DEVICE std::size_t strip_affixes(char* word, std::size_t length) const {
    if (!stems) return length;
    // With one way out of this loop, a GPU's lanes enter the stemmer together.
    std::size_t letters = 0;
    BREAKEVEN_ROLLED
    while (letters < length && word[letters] >= 'a' && word[letters] <= 'z') ++letters;
    return letters == length ? Porter::stem(word, length) : length;
  }

  /// Turns a folded token into its term, in place. Returns its length, or 0 if the token is empty or a stop word.
  BREAKEVEN_HOST_DEVICE std::size_t make_term(char* word, std::size_t length) const {
    return length == 0 || is_stop_word(word, length) ? 0 : strip_affixes(word, length);
  }
};

/// Like take_token(), for any token: writes it at `place` in `text`, which grows if it lacks the room. At first, `text`
/// must have the usual_room() of all from `at` to `end`, and afterwards it has that of the rest.
inline std::size_t take_token_into(const AlphabetView& alphabet, const char*& at, const char* end, std::string& text,
                                   std::size_t place) {
  const char* token = at;
  const std::size_t length = take_token(alphabet, at, end, &text[place]);
  if (length <= usual_room(at - token)) return length;
  text.resize(std::max(text.size(), place + length + usual_room(end - at)));
  return fold_token(alphabet, token, at, &text[place], length);
}

struct Options;

/// Owns the tables behind a TermRulesView.
class TermRules {
 public:
  explicit TermRules(const Options& options);

  TermRulesView view() const;
  const Alphabet& alphabet() const { return *alphabet_; }
  std::span<const TermRulesView::StopSlot> stop_slots() const { return stop_slots_; }
  std::string_view stop_text() const { return stop_text_; }

 private:
  const Alphabet* alphabet_;
  std::vector<TermRulesView::StopSlot> stop_slots_;
  std::string stop_text_;
  std::uint32_t longest_stop_word_ = 0;
  bool stems_;
  bool drops_single_characters_;
};

}  // namespace breakeven::tfidf
