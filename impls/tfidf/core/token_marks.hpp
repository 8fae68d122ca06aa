#pragma once

#include <bit>

#include "impls/tfidf/core/alphabet.hpp"

/// How the tuned kernels find tokens. A mark is a bit that says that a byte of text belongs to a token. The marks of 32
/// bytes make a word, with the first byte's lowest. The examples here write the first byte or bit on the left.
namespace breakeven::tfidf {

/// A byte times this is that byte four times over.
inline constexpr std::uint32_t each_byte = 0x01010101;
inline constexpr std::uint32_t high_bits = 0x80 * each_byte;

/// Returns the place of the lowest set bit, counted from 1.
BREAKEVEN_HOST_DEVICE inline int first_set(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __ffs(bits);
#else
  return std::countr_zero(bits) + 1;
#endif
}

/// Sets the high bit of each of four bytes that is an ASCII letter or digit. The other bits mean nothing.
BREAKEVEN_HOST_DEVICE inline std::uint32_t flag_ascii_word(std::uint32_t four) {
  // A byte of seven bits plus 0x80 - c carries into its high bit if it is at least c, and never into the next byte.
  const auto at_least = [](std::uint32_t bytes, std::uint32_t c) { return bytes + (0x80 - c) * each_byte; };
  const std::uint32_t seven_bits = four & ~high_bits;
  const std::uint32_t lower = seven_bits | 0x20 * each_byte;
  // The high bits for "G7{" and the byte E1, whose seven bits are an a:
  const std::uint32_t letters = at_least(lower, 'a') & ~at_least(lower, 'z' + 1);           // 1001
  const std::uint32_t digits = at_least(seven_bits, '0') & ~at_least(seven_bits, '9' + 1);  // 0100
  return (letters | digits) & ~four;                                                        // 1100
}

/// Sets the high bit of each of four bytes that is an underscore, and clears all other bits.
BREAKEVEN_HOST_DEVICE inline std::uint32_t flag_underscore(std::uint32_t four) {
  const std::uint32_t difference = four ^ '_' * each_byte;
  // Seven bits plus 0x7f carry into the high bit unless they are all zero.
  return ~(((difference & ~high_bits) + ~high_bits) | difference) & high_bits;
}

/// Returns the high bits of four bytes side by side: the bytes 80 00 FF 80 give the bits 1011.
BREAKEVEN_HOST_DEVICE inline std::uint32_t pack_high_bits(std::uint32_t four) {
  // The product adds four shifted copies, which take the bits 7, 15, 23 and 31 to 28, 29, 30 and 31.
  constexpr std::uint32_t four_shifts = 1 << 21 | 1 << 14 | 1 << 7 | 1;
  return (four & high_bits) * four_shifts >> 28;
}

/// Puts the ASCII letters among four bytes of a token in lower case. It sets the bit 0x20 of every ASCII byte, which
/// digits have already. A byte that belongs to no token may change too.
BREAKEVEN_HOST_DEVICE inline std::uint32_t lower_ascii(std::uint32_t four) {
  const std::uint32_t ascii = ~four & high_bits;
  return four | ascii >> 2;
}

/// The same for any alphabet.
BREAKEVEN_HOST_DEVICE inline std::uint32_t fold_ascii(const AlphabetView& alphabet, std::uint32_t four) {
  if (alphabet.case_bit == 0) return four;
  return alphabet.has_underscore ? lower_ascii(four) ^ flag_underscore(four) >> 2 : lower_ascii(four);
}

/// Returns the marks of the bytes from `at` on whose bits are set in `not_ascii`. `chunk` has a `text`, of which only
/// the bytes from `begin` to `end` may be read.
template <class Text>
BREAKEVEN_HOST_DEVICE std::uint32_t mark_characters(const Text& chunk, AlphabetView alphabet, std::uint32_t at,
                                                    std::uint32_t not_ascii) {
  const char* end = chunk.text + chunk.end;
  std::uint32_t marks = 0;
  while (not_ascii != 0) {
    const int i = first_set(not_ascii) - 1;
    const char* byte = chunk.text + at + i;
    const AlphabetView::Character character = alphabet.read(byte, end);
    const std::uint32_t bits = ((1U << character.bytes) - 1) << i;
    // The first three bytes may finish a character that starts in the word before.
    const bool finishes = i < 3 && is_continuation(*byte) && alphabet.covers(chunk.text + chunk.begin, byte, end);
    if (character.folded != 0 || finishes) marks |= bits;
    not_ascii &= ~bits;
  }
  return marks;
}

/// Returns the bits of a word at which a token starts. Of the word before, only the last mark matters.
BREAKEVEN_HOST_DEVICE inline std::uint32_t token_starts(std::uint32_t marks, std::uint32_t marks_before) {
  // For "ab cd e", if a token runs into it:  the marks are 1101101
  const std::uint32_t follows_mark = marks << 1 | marks_before >> 31;  // 1110110
  return marks & ~follows_mark;                                        // 0001001
}

/// Returns the length of the token that starts at byte `start`. Some later byte must lack its mark.
BREAKEVEN_HOST_DEVICE inline std::uint32_t token_length(const std::uint32_t* marks, std::uint32_t start) {
  std::uint32_t word = start / 32;
  std::uint32_t gaps = ~marks[word] & ~0U << start % 32;
  while (gaps == 0) gaps = ~marks[++word];
  return word * 32 + first_set(gaps) - 1 - start;
}

}  // namespace breakeven::tfidf
