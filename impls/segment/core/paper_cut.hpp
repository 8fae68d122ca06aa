#pragma once

#include "impls/segment/segment.hpp"

/// What a thread of the paper's kernels does, on the GPU and on the CPU alike.
namespace breakeven::segment {

/// The two-byte codes that stand for characters.
namespace paper_code {
inline constexpr std::uint16_t space = 0;
/// The code of all characters for which no other is left. No word of the dictionary has one.
inline constexpr std::uint16_t foreign = 1;
/// The characters of runs come next, by kind: 104 letters, 20 digits, 2 points and 3 percent signs.
inline constexpr std::uint16_t first_letter = 2;
inline constexpr std::uint16_t first_digit = first_letter + 104;
inline constexpr std::uint16_t first_point = first_digit + 20;
inline constexpr std::uint16_t first_percent = first_point + 2;
inline constexpr std::uint16_t first_other = first_percent + 3;
inline constexpr std::uint32_t count = 0x10000;

BREAKEVEN_HOST_DEVICE constexpr RunKind run_kind(std::uint16_t code) {
  if (code < first_letter || code >= first_other) return RunKind::none;
  if (code < first_point) return code < first_digit ? RunKind::letter : RunKind::digit;
  return code < first_percent ? RunKind::point : RunKind::percent;
}
}  // namespace paper_code

/// The flags of the state array.
inline constexpr std::uint8_t is_final = 1;
inline constexpr std::uint8_t has_transitions = 2;
inline constexpr std::size_t paper_slot_bytes = 2 * sizeof(std::uint32_t) + sizeof(std::uint8_t);

/// A slot of the hash table from a final state to its word. The root is never final, so a state of zero marks it free.
struct TermSlot {
  std::uint32_t state;
  std::uint32_t word;
};

/// Returns the first slot to try: the state's hash, read as a fraction of 2^32, times the number of slots.
BREAKEVEN_HOST_DEVICE inline std::uint32_t home_of(std::uint32_t state, std::uint32_t slots) {
  return static_cast<std::uint32_t>(std::uint64_t{state * 0x9e3779b1} * slots >> 32);
}

/// A view of a PaperTrie's arrays. A code leads from a state to base(state) + code, if the check there is that state.
struct PaperTrieView {
  const std::uint32_t* bases;
  const std::uint32_t* checks;
  const std::uint8_t* states;
  std::uint32_t size;
  const TermSlot* terms;
  std::uint32_t term_slots;

  BREAKEVEN_HOST_DEVICE std::uint32_t base(std::uint32_t state) const { return bases[state]; }
  BREAKEVEN_HOST_DEVICE std::uint32_t check(std::uint32_t state) const { return checks[state]; }
  BREAKEVEN_HOST_DEVICE std::uint8_t flags(std::uint32_t state) const { return states[state]; }

  /// A frequency table has a place for each code that stands alone, and then for each state.
  BREAKEVEN_HOST_DEVICE std::uint32_t table_size() const { return paper_code::count + size; }

  /// Returns the term that a place of that table counts. A term's number is its code, or follows the codes for a word.
  BREAKEVEN_HOST_DEVICE std::uint32_t term_at(std::uint32_t place) const {
    if (place < paper_code::count) return place;
    const std::uint32_t state = place - paper_code::count;
    std::uint32_t slot = home_of(state, term_slots);
    while (terms[slot].state != state) slot = slot + 1 == term_slots ? 0 : slot + 1;
    return paper_code::count + terms[slot].word;
  }
};

/// A word, as a range of its batch's codes. If the length is zero, `start` is the number of a term instead.
struct alignas(8) Term {
  std::uint32_t start;
  std::uint32_t length : 31;
  /// Whether it is one of `full`'s dictionary words.
  std::uint32_t is_match : 1;
};

/// A run or a foreign character has no place in a frequency table.
inline constexpr std::uint32_t no_place = 0xffffffff;

/// Calls `found(length, state)` for each word that starts at `at`, shortest first, until that returns false.
template <class Arrays, class Found>
BREAKEVEN_HOST_DEVICE void match_words(const Arrays& trie, const std::uint16_t* codes, std::uint32_t at,
                                       std::uint32_t end, const Found& found) {
  for (std::uint32_t state = 0, next = at; next < end;) {
    const std::uint32_t target = trie.base(state) + codes[next++];
    if (target >= trie.size || trie.check(target) != state) return;
    state = target;
    const std::uint8_t flags = trie.flags(state);
    if (((flags & is_final) != 0 && !found(next - at, state)) || (flags & has_transitions) == 0) return;
  }
}

/// Calls `emit(Term, place)` for each word of a fragment, in order, with the word's place in a frequency table.
template <class Arrays, class Emit>
BREAKEVEN_HOST_DEVICE void cut_fragment(const Arrays& trie, Rules rules, const std::uint16_t* codes, std::uint32_t at,
                                        std::uint32_t end, const Emit& emit) {
  const bool is_full = rules.match == Algorithm::full;
  const auto starts_word = [&](std::uint32_t i) {
    bool any = false;
    match_words(trie, codes, i, end, [&](std::uint32_t, std::uint32_t) {
      any = true;
      return false;
    });
    return any;
  };
  // Under `full`, no run takes a character that starts a word.
  const auto kind_at = [&](std::uint32_t i) {
    const RunKind kind = i < end ? paper_code::run_kind(codes[i]) : RunKind::none;
    return is_full && kind != RunKind::none && starts_word(i) ? RunKind::none : kind;
  };
  const auto run_takes = [&](std::uint32_t i) {
    return run_goes_on(paper_code::run_kind(codes[i - 1]), kind_at(i), [&] { return kind_at(i + 1); });
  };
  for (std::uint32_t covered = at; at < end;) {
    std::uint32_t length = 0;
    std::uint32_t place = no_place;
    match_words(trie, codes, at, end, [&](std::uint32_t matched, std::uint32_t state) {
      if (rules.match == Algorithm::shortest && matched == 1) return true;
      length = matched;
      place = paper_code::count + state;
      if (is_full) emit(Term{at, length, 1}, place);
      return rules.match != Algorithm::shortest;
    });
    if (is_full && (length > 0 || at < covered)) {
      covered = at + length > covered ? at + length : covered;
      ++at;
      continue;
    }
    if (length == 0 && !rules.dictionary_only && is_alphanumeric(paper_code::run_kind(codes[at]))) {
      length = 1;
      while (run_takes(at + length)) ++length;
    } else if (length == 0) {
      length = 1;
      if (codes[at] != paper_code::foreign) place = codes[at];
    }
    if (place != paper_code::space) emit(Term{at, length}, place);
    at += length;
  }
}

/// Compares two words by their codes. Foreign characters all share one code, so they never count as the same.
BREAKEVEN_HOST_DEVICE inline bool is_same_term(const std::uint16_t* codes, Term a, Term b) {
  if (a.length != b.length || codes[a.start] == paper_code::foreign) return false;
  for (std::uint32_t i = 0; i < a.length; ++i) {
    if (codes[a.start + i] != codes[b.start + i]) return false;
  }
  return true;
}

}  // namespace breakeven::segment
