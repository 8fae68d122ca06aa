#include "impls/segment/core/trie.hpp"

#include "impls/segment/core/double_array.hpp"

namespace breakeven::segment {
namespace {

/// A word of one character needs a slot to be counted by. It gets a child with the label zero, which no word holds.
void give_slots_to_single_characters(std::vector<Node>& nodes) {
  const auto size = static_cast<std::uint32_t>(nodes.size());
  for (std::uint32_t n = 1; n < size; ++n) {
    if (nodes[n].depth == 1 && nodes[n].word != no_word) nodes.push_back({.parent = n, .label = 0, .depth = 2});
  }
}

}  // namespace

std::shared_ptr<const Trie> Trie::of(const Dictionary& dictionary, Rules rules) {
  const std::shared_ptr<const Trie>& compiled = dictionary.compiled_;
  return compiled && compiled->rules == rules ? compiled : std::make_shared<const Trie>(dictionary, rules);
}

Trie::Trie(const Dictionary& dictionary, Rules built_for) : rules(built_for), slots(dictionary.size()) {
  std::vector<Node> nodes = build_tree(dictionary, rules.match == Algorithm::shortest);
  const std::size_t tree_size = nodes.size();
  give_slots_to_single_characters(nodes);
  // Fresh pages are zero, which is an empty entry.
  units.resize(place_children(nodes, false) + 1);
  const std::string_view last_word = dictionary[dictionary.size() - 1];
  firsts.resize(std::max(plane_size, Cursor{last_word.data(), last_word.size(), 0}.next() + 1) + 1);
  for (std::uint32_t c = 0; c < plane_size && !rules.dictionary_only; ++c) {
    firsts[c] = static_cast<std::uint32_t>(run_kind(c)) << first_entry::run_kind_shift;
  }
  if (rules.match == Algorithm::full) prefixes.resize(units.size());

  const auto slot_of = [&](const Node& node) {
    return node.depth == 1 ? node.base : nodes[node.parent].base + node.label;
  };
  std::vector<std::uint32_t> longest_word_slots(tree_size);
  for (std::size_t n = 1; n < tree_size; ++n) {
    const Node& node = nodes[n];
    const std::uint32_t slot = slot_of(node);
    const bool is_word = node.word != no_word;
    if (node.depth == 1) {
      firsts[node.label] |= node.base << first_entry::base_shift | (is_word ? first_entry::is_word : 0);
    } else {
      units[slot] = {node.label << Unit::label_shift | (is_word ? Unit::is_word : 0), node.base};
    }
    if (node.depth > 2) units[slot_of(nodes[node.parent])].key |= 1U << (node.label & Unit::signature_mask);
    longest = std::max(longest, node.depth);
    const std::uint32_t shorter = longest_word_slots[node.parent];
    longest_word_slots[n] = is_word ? slot : shorter;
    if (!is_word) continue;
    slots[node.word] = slot;
    if (prefixes.empty()) continue;
    prefixes[slot] = {shorter, static_cast<std::uint16_t>(dictionary[node.word].size()),
                      static_cast<std::uint16_t>(prefixes[shorter].count + 1)};
  }
}

TrieView Trie::view() const {
  return {firsts.data(),
          units.data(),
          prefixes.data(),
          static_cast<std::uint32_t>(firsts.size() - 1),
          static_cast<std::uint32_t>(units.size() - 1),
          longest,
          !prefixes.empty()};
}

std::size_t Trie::next_cut(std::string_view text, std::size_t from, std::size_t limit) const {
  const TrieView trie = view();
  Cursor cursor{text.data(), text.size(), from - std::min(from, trie.bytes_ahead())};
  while (cursor.at < from && is_continuation(text[cursor.at])) ++cursor.at;
  const auto peek = [&] { return run_kind_of(trie.first(Cursor(cursor).next())); };
  RunKind before = RunKind::none;
  for (std::uint32_t covered = 0; cursor.at < limit; --covered) {
    const std::size_t start = cursor.at;
    const std::uint32_t entry = trie.first(cursor.next());
    const RunKind own = run_kind_of(entry);
    if (start >= from && covered == 0 && !run_goes_on(before, own, peek)) return start;
    before = own;
    covered = std::max({covered, trie.walk(entry, cursor).length, 1U});
  }
  return limit;
}

}  // namespace breakeven::segment
