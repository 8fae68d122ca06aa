#pragma once

#include "impls/segment/characters.hpp"

/// The tuned dictionary: a table for a word's first character, and a double array whose labels are code points. A step
/// is one load, and nothing maps a character to a code first.
namespace breakeven::segment {

/// The layout of an entry of the first table: the base of the character's children from bit 4 up, its RunKind in bits 3
/// to 1, and in bit 0 whether it is a word by itself. A digit that is no word and has the base 9 is 0b1001'011'0.
namespace first_entry {
inline constexpr std::uint32_t is_word = 1;
/// Three bits hold the character's RunKind, which is `none` if the rules have no runs.
inline constexpr int run_kind_shift = 1;
inline constexpr std::uint32_t run_kind_mask = 7;
/// The lowest of those three bits is set for letters and digits.
inline constexpr std::uint32_t is_alphanumeric = 1 << run_kind_shift;
inline constexpr int base_shift = 4;
}  // namespace first_entry

BREAKEVEN_HOST_DEVICE constexpr RunKind run_kind_of(std::uint32_t entry) {
  return static_cast<RunKind>(entry >> first_entry::run_kind_shift & first_entry::run_kind_mask);
}

/// A slot of the double array, which holds one node of the tree.
struct alignas(8) Unit {
  static constexpr int label_shift = 11;
  static constexpr std::uint32_t is_word = 1 << 8;
  static constexpr std::uint32_t signature_mask = 7;

  /// The label from bit 11 up, `is_word` in bit 8, and a signature in bits 7 to 0. A child with the label c sets bit c
  /// % 8 of the signature, so most steps that would fail need no load. No two nodes share a base, so the label alone
  /// proves whose child a unit is.
  std::uint32_t key;
  std::uint32_t base;
};

/// Under `full`, the words at a position are the longest one and those of its prefixes that are words. This links each
/// word to the next shorter one.
struct alignas(8) Prefixes {
  std::uint32_t next_slot;
  std::uint16_t bytes;
  /// The words in the chain from here on, including this one.
  std::uint16_t count;
};

/// The longest word at a position.
struct Found {
  /// Its length in characters, or zero if no word starts here.
  std::uint32_t length;
  std::uint32_t slot;
};

/// There is a counter for each code point of the basic plane, and then one for each slot. This one is a surrogate's, so
/// no character needs it. It stands for the strays: runs and other planes' characters, which are counted by spelling.
inline constexpr std::uint32_t stray_counter = 0xd800;

BREAKEVEN_HOST_DEVICE inline std::uint32_t counter_of(std::uint32_t character, std::uint32_t first, Found found) {
  if (found.length > 0) return plane_size + found.slot;
  return (first & first_entry::is_alphanumeric) != 0 || character >= plane_size ? stray_counter : character;
}

/// Returns whether a character's counter goes into the result. White space is counted too, which saves the inner loops
/// a test, and is dropped here.
BREAKEVEN_HOST_DEVICE inline bool is_counted(std::uint32_t character) {
  return character != stray_counter && !is_space(character);
}

/// A view of a Trie's tables. `firsts` and `units` each end with an empty entry, to which indices are clamped.
struct TrieView {
  const std::uint32_t* firsts;
  const Unit* units;
  const Prefixes* prefixes;
  std::uint32_t last_first;
  std::uint32_t last_slot;
  /// The characters of the longest word, and at least two.
  std::uint32_t longest;
  bool is_full;

  /// How far the rules may look past a character: from a digit, over a point, to the end of a word after that.
  BREAKEVEN_HOST_DEVICE std::uint32_t characters_ahead() const { return longest + 2; }
  BREAKEVEN_HOST_DEVICE std::size_t bytes_ahead() const { return characters_ahead() * most_character_bytes; }

  BREAKEVEN_HOST_DEVICE std::uint32_t first(std::uint32_t character) const {
    return firsts[character < last_first ? character : last_first];
  }

  /// Returns the longest word that starts with the character whose entry is `entry`. `rest` gives the later ones, as a
  /// Cursor does.
  template <class Characters>
  BREAKEVEN_HOST_DEVICE Found walk(std::uint32_t entry, Characters rest) const {
    std::uint32_t base = entry >> first_entry::base_shift;
    Found found{entry & first_entry::is_word, base};
    if (base == 0) return found;
    for (std::uint32_t length = 2, character = rest.next();; ++length) {
      const std::uint32_t slot = base + character < last_slot ? base + character : last_slot;
      const Unit unit = units[slot];
      const bool is_child = unit.key >> Unit::label_shift == character;
      if (is_child && (unit.key & Unit::is_word) != 0) found = {length, slot};
      character = rest.next();
      if (!is_child || (unit.key >> (character & Unit::signature_mask) & 1) == 0) return found;
      base = unit.base;
    }
  }

  /// Takes a character from `rest`, and returns its kind. Under `full`, no run takes a character that starts a word.
  template <class Characters>
  BREAKEVEN_HOST_DEVICE RunKind take_run_kind(Characters& rest) const {
    const std::uint32_t entry = first(rest.next());
    const RunKind kind = run_kind_of(entry);
    return is_full && kind != RunKind::none && walk(entry, rest).length > 0 ? RunKind::none : kind;
  }

  /// Whether a run that holds the character whose entry is `entry` also takes the first character of `rest`.
  template <class Characters>
  BREAKEVEN_HOST_DEVICE bool run_takes_next(std::uint32_t entry, Characters rest) const {
    const RunKind next = take_run_kind(rest);
    return run_goes_on(run_kind_of(entry), next, [&] { return take_run_kind(rest); });
  }

  /// Returns where the stray at the cursor ends, or some place from `limit` on if it goes that far.
  BREAKEVEN_HOST_DEVICE std::size_t stray_end(Cursor cursor, std::size_t limit) const {
    std::uint32_t own = first(cursor.next());
    if (run_kind_of(own) == RunKind::none) return cursor.at;
    while (true) {
      const std::size_t end = cursor.at;
      if (end >= limit) return end;
      const std::uint32_t next = first(cursor.next());
      // Letters and digits side by side are the common case, and need only one bit of the rule.
      if ((own & next & first_entry::is_alphanumeric) != 0) {
        if (is_full && walk(next, cursor).length > 0) return end;
      } else if (run_kind_of(next) == RunKind::none || !run_takes_next(own, Cursor{cursor.text, cursor.size, end})) {
        return end;
      }
      own = next;
    }
  }
};

}  // namespace breakeven::segment
