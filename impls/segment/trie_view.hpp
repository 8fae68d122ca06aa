#pragma once

#include "impls/segment/characters.hpp"

/// The tuned dictionary: a table for a word's first character, and a double array whose labels are code points. A step
/// is one load, and nothing maps a character to a code first.
namespace breakeven::segment {

/// An entry of the first table is a base above these flags.
namespace first_entry {
inline constexpr std::uint32_t is_word = 1;
inline constexpr std::uint32_t is_in_runs = 2;
inline constexpr int base_shift = 2;
}  // namespace first_entry

struct alignas(8) Unit {
  static constexpr int label_shift = 11;
  static constexpr std::uint32_t is_word = 1 << 8;
  static constexpr std::uint32_t signature_mask = 7;

  /// The label, the flag, and a bit for the lowest three bits of each child's label, which spares most failing steps.
  /// Bases are unique, so the label alone proves whose child a unit is.
  std::uint32_t key;
  std::uint32_t base;
};

/// For `full`: the words at a position are the longest one and the chain of its prefixes.
struct alignas(8) Prefixes {
  std::uint32_t next_slot;
  std::uint16_t bytes;
  /// With this word itself.
  std::uint16_t count;
};

struct Found {
  /// In characters. Zero if no word starts here.
  std::uint32_t length;
  std::uint32_t slot;
};

/// Counters lie by code point for the basic plane, and then by slot. This one, a surrogate's, takes the strays: runs
/// and other planes' characters, which are counted by their spelling.
inline constexpr std::uint32_t stray_counter = 0xd800;

BREAKEVEN_HOST_DEVICE inline std::uint32_t counter_of(std::uint32_t character, std::uint32_t first, Found found) {
  if (found.length > 0) return plane_size + found.slot;
  return (first & first_entry::is_in_runs) != 0 || character >= plane_size ? stray_counter : character;
}

/// White space gets counters too, which saves the inner loops a test.
BREAKEVEN_HOST_DEVICE inline bool is_counted(std::uint32_t character) {
  return character != stray_counter && !is_space(character);
}

/// Both tables end with an empty entry, to which indices are clamped.
struct TrieView {
  const std::uint32_t* firsts;
  const Unit* units;
  const Prefixes* prefixes;
  std::uint32_t last_first;
  std::uint32_t last_slot;
  /// The characters of the longest word, and at least two.
  std::uint32_t longest;
  bool is_full;

  BREAKEVEN_HOST_DEVICE std::uint32_t first(std::uint32_t character) const {
    return firsts[character < last_first ? character : last_first];
  }

  /// The longest word that starts with the character whose entry is `entry`. `next()` gives those after it.
  template <class Next>
  BREAKEVEN_HOST_DEVICE Found walk(std::uint32_t entry, Next next) const {
    std::uint32_t base = entry >> first_entry::base_shift;
    Found found{entry & first_entry::is_word, base};
    if (base == 0) return found;
    for (std::uint32_t length = 2, character = next();; ++length) {
      const std::uint32_t slot = base + character < last_slot ? base + character : last_slot;
      const Unit unit = units[slot];
      const bool is_child = unit.key >> Unit::label_shift == character;
      if (is_child && (unit.key & Unit::is_word) != 0) found = {length, slot};
      character = next();
      if (!is_child || (unit.key >> (character & Unit::signature_mask) & 1) == 0) return found;
      base = unit.base;
    }
  }

  BREAKEVEN_HOST_DEVICE Found walk(std::uint32_t entry, Cursor rest) const {
    return walk(entry, [&] { return rest.next(); });
  }

  /// Where the stray at the cursor ends, or some place from `limit` on if it goes that far.
  BREAKEVEN_HOST_DEVICE std::size_t stray_end(Cursor cursor, std::size_t limit) const {
    if (cursor.next() >= plane_size) return cursor.at;
    while (true) {
      const std::size_t end = cursor.at;
      if (end >= limit) return end;
      const std::uint32_t entry = first(cursor.next());
      if ((entry & first_entry::is_in_runs) == 0 || (is_full && walk(entry, cursor).length > 0)) return end;
    }
  }
};

}  // namespace breakeven::segment
