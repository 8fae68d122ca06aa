#pragma once

#include <array>

#include "impls/segment/core/trie_view.hpp"
#include "impls/segment/dictionary.hpp"

namespace breakeven::segment {

/// What the algorithm carries from one block of text to the next.
struct Carry {
  /// The characters that a word from before still covers.
  std::size_t covered = 0;
  /// Whether a run from before takes the next character.
  bool in_run = false;
};

/// A block of text on its way through short passes that hardly branch. Each pass does one step for every character,
/// so that the cache misses of many walks through the trie overlap. Arrays are by character unless they say otherwise.
struct Block {
  static constexpr std::size_t most_bytes = 4096;
  /// The bytes after a block that `look_up` may read.
  static constexpr std::size_t most_bytes_ahead = (Dictionary::most_characters + 2) * most_character_bytes + 128;

  template <class T>
  using Array = std::array<T, most_bytes + most_bytes_ahead + 128>;
  using Bitmap = std::array<std::uint64_t, most_bytes / 64 + 2>;

  /// Decodes the characters that start in these bytes, and finds the longest word at each.
  void look_up(const TrieView& trie, const char* text, std::size_t byte_count);

  /// These fill `starts`. The first follows the chain of words; the second, for `full`, marks what no word covers.
  void follow_words(Carry& carry);
  void mark_uncovered(const TrieView& trie, Carry& carry);

  /// Marks in `chosen` the characters whose counter is at least `low` and below `high`.
  void select(std::uint32_t low, std::uint32_t high, Bitmap& chosen) const;

  /// Turns a bitmap of characters into one of bytes.
  void spread(const Bitmap& chosen, std::uint64_t* by_byte) const;

  /// Adds one to the counter of each chosen character. Its count is the sum of a byte, which carries into its total.
  /// The bytes of all counters fit into a core's cache, where the totals would not.
  void count(const Bitmap& chosen, std::uint8_t* low_bytes, std::uint64_t* totals);

  std::size_t bytes = 0;
  std::size_t size = 0;  ///< in characters
  /// A bit for each byte, set where a character starts.
  Bitmap leads{};
  Bitmap starts{};
  alignas(64) Array<std::uint32_t> characters{};
  /// The entries of the first table. It includes the two characters after the block, which tell whether a run goes on.
  alignas(64) Array<std::uint32_t> firsts{};
  alignas(64) Array<std::uint32_t> counters{};
  /// The length of the word that starts here. If there is none, it is 0 where a run would start, and otherwise 1.
  alignas(64) Array<std::uint8_t> lengths{};

  /// The walks that go on: where they started, their slots, their next characters, and the keys that those lead to.
  alignas(64) Array<std::uint32_t> walk_starts{};
  alignas(64) Array<std::uint32_t> walk_slots{};
  alignas(64) Array<std::uint32_t> walk_characters{};
  alignas(64) Array<std::uint32_t> walk_keys{};

  /// The words that a step has found, or that are to be counted.
  alignas(64) Array<std::uint32_t> word_starts{};
  alignas(64) Array<std::uint32_t> word_counters{};

  /// Characters form groups of 16. If a word starts here, these are the two bytes of the mask of starts that follow
  /// within its group, and the place, counted from the group's start, where that chain leaves the group.
  alignas(64) Array<std::uint8_t> low_starts{};
  alignas(64) Array<std::uint8_t> high_starts{};
  alignas(64) Array<std::uint8_t> exits{};
};

}  // namespace breakeven::segment
