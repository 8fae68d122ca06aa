#include "impls/segment/core/paper_trie.hpp"

#include <fmt/format.h>

#include "harness/runtime/error.hpp"
#include "impls/segment/core/double_array.hpp"

namespace breakeven::segment {
namespace {

constexpr std::u32string_view clause_ends = U"。！？；，、：.!?;,:";
constexpr std::uint32_t no_state = 0xffffffff;

std::vector<std::uint32_t> labels_by_frequency(const std::vector<Node>& nodes) {
  std::unordered_map<std::uint32_t, std::uint32_t> counts;
  for (const Node& node : std::span(nodes).subspan(1)) ++counts[node.label];
  std::vector<std::uint32_t> labels;
  labels.reserve(counts.size());
  for (const auto& [label, count] : counts) labels.push_back(label);
  std::sort(labels.begin(), labels.end(),
            [&](auto a, auto b) { return std::pair(counts[b], a) < std::pair(counts[a], b); });
  return labels;
}

}  // namespace

PaperTrie::PaperTrie(const Dictionary& dictionary) : dictionary_(dictionary) {
  std::vector<Node> nodes = build_tree(dictionary, false);
  assign_codes(labels_by_frequency(nodes));
  for (Node& node : std::span(nodes).subspan(1)) node.label = code_of(node.label);
  const std::size_t size = place_children(nodes, true);
  used_ = nodes.size();
  bases.resize(size);
  checks.resize(size, no_state);
  states.resize(size);
  terms.resize(2 * dictionary.size());

  const auto state_of = [&](std::uint32_t n) { return n == 0 ? 0 : nodes[nodes[n].parent].base + nodes[n].label; };
  std::vector<std::uint32_t> prefixes(nodes.size());
  for (std::uint32_t n = 0; n < nodes.size(); ++n) {
    const Node& node = nodes[n];
    const std::uint32_t state = state_of(n);
    bases[state] = node.base;
    if (n > 0) checks[state] = state_of(node.parent);
    states[state] = (node.word != no_word ? is_final : 0) | (node.base != 0 ? has_transitions : 0);
    prefixes[n] = prefixes[node.parent] + (node.word != no_word ? 1 : 0);
    most_prefixes = std::max(most_prefixes, prefixes[n]);
    if (node.word == no_word) continue;
    std::size_t slot = home_of(state, static_cast<std::uint32_t>(terms.size()));
    while (terms[slot].state != 0) slot = (slot + 1) % terms.size();
    terms[slot] = {state, node.word};
  }
}

/// Gives codes to the characters of runs, then to the dictionary's, and then to the rest of the basic plane while any
/// last.
void PaperTrie::assign_codes(const std::vector<std::uint32_t>& by_frequency) {
  plane_codes_.assign(plane_size, paper_code::foreign);
  spellings_.resize(paper_code::first_letter);
  const auto assign = [&](std::uint32_t character) {
    if (code_of(character) != paper_code::foreign) return true;
    if (spellings_.size() == paper_code::count) return false;
    (character < plane_size ? plane_codes_[character] : other_codes_[character]) = spellings_.size();
    append_utf8(spellings_.emplace_back(), character);
    return true;
  };
  std::vector<std::uint32_t> of_runs;
  for (std::uint32_t c = 0; c < plane_size; ++c) {
    if (is_space(c)) plane_codes_[c] = paper_code::space;
    if (run_kind(c) != RunKind::none) of_runs.push_back(c);
  }
  for (const RunKind kind : {RunKind::letter, RunKind::digit, RunKind::point, RunKind::percent}) {
    for (const std::uint32_t c : of_runs) {
      if (run_kind(c) == kind) assign(c);
    }
  }
  if (!std::all_of(by_frequency.begin(), by_frequency.end(), assign)) {
    throw InputError(fmt::format("the dictionary has {} distinct characters, too many for the paper's two-byte codes",
                                 by_frequency.size()));
  }
  for (std::uint32_t c = 0; c < plane_size; ++c) {
    if (c < 0xd800 || c > 0xdfff) assign(c);
  }
  separators_.resize(paper_code::count);
  separators_[paper_code::space] = true;
  for (const char32_t mark : clause_ends)
    separators_[code_of(mark)] = std::find(by_frequency.begin(), by_frequency.end(), mark) == by_frequency.end();
}

std::uint16_t PaperTrie::code_of(std::uint32_t character) const {
  if (character < plane_size) return plane_codes_[character];
  const auto found = other_codes_.find(character);
  return found == other_codes_.end() ? paper_code::foreign : found->second;
}

std::string_view PaperTrie::spelling(std::uint32_t term) const {
  return term < paper_code::count ? std::string_view(spellings_[term]) : dictionary_[term - paper_code::count];
}

PaperTrieView PaperTrie::view() const {
  return {bases.data(),  checks.data(),
          states.data(), static_cast<std::uint32_t>(states.size()),
          terms.data(),  static_cast<std::uint32_t>(terms.size())};
}

}  // namespace breakeven::segment
