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
/// so that the walks' cache misses overlap. Arrays are by character unless they say otherwise.
struct Block {
  static constexpr std::size_t most_bytes = 4096;
  /// The bytes after a block that `look_up` may read.
  static constexpr std::size_t most_bytes_ahead = (Dictionary::most_characters + 2) * most_character_bytes + 128;

  template <class T>
  using Array = std::array<T, most_bytes + most_bytes_ahead + 128>;
  using Bitmap = std::array<std::uint64_t, most_bytes / 64 + 2>;

  /// Decodes the characters that start in these bytes, and finds the longest word at each.
  void look_up(const TrieView& trie, const char* text, std::size_t byte_count);

  /// Fills `starts`, by following the words from the first, or by marking what none reaches over.
  void follow_words(Carry& carry);
  void mark_uncovered(const TrieView& trie, Carry& carry);

  /// The characters whose counter is at least `low` and below `high`.
  void select(std::uint32_t low, std::uint32_t high, Bitmap& chosen) const;

  /// Turns a bitmap of characters into one of bytes.
  void spread(const Bitmap& chosen, std::uint64_t* by_byte) const;

  /// Adds one to the counter of each chosen character.
  void count(const Bitmap& chosen, std::uint64_t* totals);

  std::size_t bytes = 0;
  std::size_t size = 0;
  /// By byte: where characters start.
  Bitmap leads{};
  Bitmap starts{};
  alignas(64) Array<std::uint32_t> characters{};
  /// Also for the two characters after the block, which tell whether a run goes on.
  alignas(64) Array<std::uint32_t> firsts{};
  alignas(64) Array<std::uint32_t> counters{};
  /// Of the word that starts here. Without one, zero where a run would start, and otherwise one.
  alignas(64) Array<std::uint8_t> lengths{};

  /// The walks that go on: where they started, their slots, their next characters, and the keys that those lead to.
  alignas(64) Array<std::uint32_t> walk_starts{};
  alignas(64) Array<std::uint32_t> walk_slots{};
  alignas(64) Array<std::uint32_t> walk_characters{};
  alignas(64) Array<std::uint32_t> walk_keys{};

  /// The words that a step has found, or that are to be counted.
  alignas(64) Array<std::uint32_t> word_starts{};
  alignas(64) Array<std::uint32_t> word_counters{};

  /// Within each group of 16: the starts that follow from a start here, and where they leave the group.
  alignas(64) Array<std::uint8_t> low_starts{};
  alignas(64) Array<std::uint8_t> high_starts{};
  alignas(64) Array<std::uint8_t> exits{};
};

}  // namespace breakeven::segment
