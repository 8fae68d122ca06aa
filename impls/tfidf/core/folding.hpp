#pragma once

#include "impls/tfidf/core/alphabet.hpp"

// Folds tokens, on the host and on the GPU. utf8proc says what each character folds to, through the AlphabetView's
// tables. What is left for an unusual token is to sort its marks and to compose them: Unicode's normal form C. That is
// done here, because a kernel cannot call utf8proc, and because utf8proc sorts marks in quadratic time.
namespace breakeven::tfidf {

/// Writes a character as UTF-8, and returns its length.
BREAKEVEN_HOST_DEVICE inline unsigned write_utf8(char32_t code, char* out) {
  const unsigned trailing = utf8_bytes(code) - 1;
  // The first byte has a leading one for each byte: with two trailing bytes, 0xff80 >> 2 ends in 1110 0000.
  *out = static_cast<char>(trailing == 0 ? code : 0xff80 >> trailing | code >> 6 * trailing);
  BREAKEVEN_ROLLED
  for (unsigned i = 1; i <= trailing; ++i) out[i] = static_cast<char>(0x80 | (code >> 6 * (trailing - i) & 0x3f));
  return trailing + 1;
}

/// One character of a folded token, before composing. A code of 0 marks the token's end.
struct FoldedPart {
  char32_t code;
  Traits traits;
};

/// Reads a token as folded parts: "Éﬁ" gives e, an acute accent, f and i. A copy goes on from the same place.
class PartReader {
 public:
  BREAKEVEN_HOST_DEVICE PartReader(const AlphabetView& alphabet, const char* token, const char* end)
      : at_(token), end_(end), waiting_(alphabet.parts) {}

  BREAKEVEN_HOST_DEVICE FoldedPart next(const AlphabetView& alphabet) {
    while (*waiting_ == 0) {
      if (at_ == end_) return {};
      const AlphabetView::Character character = alphabet.read(at_, end_);
      at_ += character.bytes;
      if (character.traits.first_part == 0) return {character.folded, character.traits};
      waiting_ = alphabet.parts + character.traits.first_part;
    }
    const char32_t code = *waiting_++;
    return {code, alphabet.traits_of(code)};
  }

 private:
  const char* at_;
  const char* end_;
  const char32_t* waiting_;  ///< the parts of the last character that are still to come
};

/// The character that two compose to, or 0 if there is none.
BREAKEVEN_HOST_DEVICE inline char32_t compose(const AlphabetView& alphabet, char32_t first, char32_t second) {
  using namespace hangul;
  if (is_leading(first) && is_vowel(second))
    return first_syllable + ((first - first_leading) * vowels + (second - first_vowel)) * endings;
  if (is_syllable(first) && (first - first_syllable) % endings == 0 && is_trailing(second))
    return first + 1 + (second - first_trailing);
  return alphabet.compositions[Composition::find(alphabet.compositions, first, second)].composed;
}

/// Takes parts whose marks are sorted, composes them, and writes UTF-8. Past its room, it only counts the bytes.
///
/// A starter is a character of combining class 0, such as a letter. The last one is held back while later parts may
/// still merge with it, and is then put in front of the marks that did not.
class Composer {
 public:
  BREAKEVEN_HOST_DEVICE Composer(char* out, std::size_t room) : out_(out), room_(room) {}

  BREAKEVEN_HOST_DEVICE void add(const AlphabetView& alphabet, FoldedPart part) {
    const unsigned own_class = part.traits.combining_class;
    // A mark between the two keeps them apart, unless its class is lower.
    const bool is_blocked = last_class_ != 0 && last_class_ >= own_class;
    const char32_t composed =
        part.traits.has(Traits::composes) && !is_blocked ? compose(alphabet, starter_, part.code) : 0;
    if (composed != 0) {
      starter_ = composed;
    } else if (own_class == 0) {
      starter_place_ = finish();
      starter_ = part.code;
      last_class_ = 0;
    } else {
      insert(length_, part.code);
      last_class_ = own_class;
    }
  }

  /// Writes the starter that is held back, and returns the length of all.
  BREAKEVEN_HOST_DEVICE std::size_t finish() {
    if (starter_ != 0) insert(starter_place_, starter_);
    return length_;
  }

 private:
  BREAKEVEN_HOST_DEVICE void insert(std::size_t place, char32_t code) {
    const unsigned bytes = utf8_bytes(code);
    if (length_ + bytes <= room_) {
      BREAKEVEN_ROLLED
      for (std::size_t i = length_; i > place; --i) out_[i - 1 + bytes] = out_[i - 1];
      write_utf8(code, out_ + place);
    }
    length_ += bytes;
  }

  char* out_;
  std::size_t room_;
  std::size_t length_ = 0;
  char32_t starter_ = 0;
  std::size_t starter_place_ = 0;
  unsigned last_class_ = 0;  ///< of the last mark written since the starter
};

/// Folds any token, from `token` to `end`, and returns the length of the result. That is 0 for a token of marks or
/// invisible characters alone. If it is more than `room`, then `out` holds nothing of use.
BREAKEVEN_HOST_DEVICE inline std::size_t fold_token(const AlphabetView& alphabet, const char* token, const char* end,
                                                    char* out, std::size_t room) {
  constexpr unsigned no_class = 256;
  PartReader reader(alphabet, token, end);
  Composer composer(out, room);
  FoldedPart part = reader.next(alphabet);
  while (part.traits.has(Traits::needs_base)) part = reader.next(alphabet);
  while (part.code != 0) {
    if (part.traits.combining_class == 0) {
      composer.add(alphabet, part);
      part = reader.next(alphabet);
      continue;
    }
    // A run of marks is sorted by reading it once for each class in it, and once before to find the lowest. That needs
    // no memory, and takes linear time, since Unicode has fewer than 60 classes.
    const FoldedPart first = part;
    const PartReader after_first = reader;
    for (unsigned wanted = 0; wanted != no_class;) {
      unsigned next_wanted = no_class;
      reader = after_first;
      for (part = first; part.traits.combining_class != 0; part = reader.next(alphabet)) {
        const unsigned found = part.traits.combining_class;
        if (found == wanted) composer.add(alphabet, part);
        if (found > wanted && found < next_wanted) next_wanted = found;
      }
      wanted = next_wanted;
    }
  }
  return composer.finish();
}

/// Whether a character can be written as it is after `last`, whose code is 0 at the start of a token.
BREAKEVEN_HOST_DEVICE inline bool may_follow(const AlphabetView& alphabet, FoldedPart last, FoldedPart next) {
  const Traits traits = next.traits;
  if (traits.has(Traits::unusual) || (traits.has(Traits::needs_base) && last.code == 0)) return false;
  if (traits.combining_class != 0) return traits.combining_class >= last.traits.combining_class;
  // Some vowel signs of India compose with one other sign, but nearly always follow a consonant.
  return !traits.has(Traits::composes) || compose(alphabet, last.code, next.code) == 0;
}

/// The part of take_token() for a token that is not all ASCII. What lies from `token` to `at` is, and is in `out`.
BREAKEVEN_HOST_DEVICE inline std::size_t take_rest(const AlphabetView& alphabet, const char* token, const char*& at,
                                                   const char* end, char* out) {
  std::size_t length = at - token;
  for (FoldedPart last{length == 0 ? 0 : char32_t(out[length - 1]), {}}; at < end;) {
    const AlphabetView::Character character = alphabet.read(at, end);
    if (character.folded == 0) break;
    const FoldedPart part{character.folded, character.traits};
    if (!may_follow(alphabet, last, part)) {
      at = alphabet.token_end(at, end);
      return fold_token(alphabet, token, at, out, usual_room(at - token));
    }
    last = part;
    at += character.bytes;
    length += write_utf8(character.folded, out + length);
  }
  return length;
}

/// Folds the token that starts at `at`, leaves `at` after it, and returns the length of the result. `out` needs the
/// usual_room() of the token. If the length is more than that, `out` holds nothing of use: call fold_token() with more.
///
/// ASCII needs no table, and most other tokens fold character by character. Only the rest go through fold_token().
BREAKEVEN_HOST_DEVICE inline std::size_t take_token(const AlphabetView& alphabet, const char*& at, const char* end,
                                                    char* out) {
  const char* token = at;
  const std::size_t most = end - token;
  std::size_t length = 0;
  BREAKEVEN_ROLLED
  for (; length < most && alphabet.has_ascii(token[length]); ++length) out[length] = alphabet.fold_ascii(token[length]);
  at = token + length;
  return at == end || is_ascii(*at) ? length : take_rest(alphabet, token, at, end, out);
}

}  // namespace breakeven::tfidf
