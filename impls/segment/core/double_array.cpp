#include "impls/segment/core/double_array.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <span>

#include "harness/runtime/error.hpp"
#include "impls/segment/characters.hpp"

namespace breakeven::segment {
namespace {

constexpr std::size_t most_slots = std::size_t{1} << 28;

/// A bitmap that grows, and that gives 56 bits at a time from any position.
class Bits {
 public:
  /// The bits that one unaligned load is sure to give.
  static constexpr std::size_t window_size = 56;

  void reach(std::size_t position) {
    if (const std::size_t bytes = position / 8 + 16; bytes > bytes_.size()) bytes_.resize(2 * bytes);
  }
  void set(std::size_t position) { bytes_[position / 8] |= 1U << position % 8; }

  std::uint64_t window(std::size_t position) const {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &bytes_[position / 8], sizeof(bits));
    return bits >> position % 8;
  }

 private:
  std::vector<std::uint8_t> bytes_;
};

/// Finds a base for each family, which is the children of one node. It takes the first at which all their slots are
/// free, and tries a window of bases at a time. The families must come largest first.
class Placer {
 public:
  std::uint32_t place(std::span<const std::uint32_t> labels) {
    const auto [lowest, highest] = std::minmax_element(labels.begin(), labels.end());
    // Where one family found no room, the next of its size has little chance. So the search starts a little before the
    // last family's place, and goes back to the first slot only when families have become a fifth smaller.
    constexpr std::size_t look_back_factor = 32;
    constexpr std::size_t most_look_back = 1 << 16;
    const std::size_t size = labels.size();
    if (size * 5 <= cursor_size_ * 4 || cursor_size_ == 0) {
      cursor_ = 0;
      cursor_size_ = size;
    }
    const std::size_t look_back = std::min(look_back_factor * size * size, most_look_back);
    std::size_t base = std::max<std::size_t>(cursor_, *lowest + look_back + 1) - *lowest - look_back;
    for (;; base += Bits::window_size) {
      slots_.reach(base + *highest);
      bases_.reach(base);
      if (const std::uint64_t open = open_bases(base, labels); open != 0) {
        base += std::countr_zero(open);
        break;
      }
    }
    bases_.set(base);
    for (const std::uint32_t label : labels) slots_.set(base + label);
    cursor_ = std::max(cursor_, base + *lowest);
    end_ = std::max(end_, base + *highest + 1);
    if (end_ > most_slots) throw InputError("the dictionary is too large for a double array of 2^28 slots");
    return static_cast<std::uint32_t>(base);
  }

  std::size_t end() const { return end_; }

 private:
  /// Returns a bit for each base from `first` on that is unused, and at which the slots of all the labels are free.
  std::uint64_t open_bases(std::size_t first, std::span<const std::uint32_t> labels) const {
    std::uint64_t open = ~bases_.window(first) & ((std::uint64_t{1} << Bits::window_size) - 1);
    for (std::size_t i = 0; i < labels.size() && open != 0; ++i) open &= ~slots_.window(first + labels[i]);
    return open;
  }

  Bits slots_;
  Bits bases_;
  std::size_t cursor_ = 0;
  std::size_t cursor_size_ = 0;
  std::size_t end_ = 1;
};

}  // namespace

std::vector<Node> build_tree(const Dictionary& dictionary, bool shortest) {
  std::vector<Node> nodes{{0, 0}};
  // The last word's nodes, by depth. As the words are sorted, no earlier word shares a longer prefix with the next.
  std::vector<std::uint32_t> path{0};
  for (std::uint32_t word = 0; word < dictionary.size(); ++word) {
    std::uint32_t depth = 0;
    bool is_wanted = true;
    for (Cursor cursor{dictionary[word].data(), dictionary[word].size(), 0}; is_wanted && cursor.at < cursor.size;) {
      const std::uint32_t character = cursor.next();
      if (++depth == path.size() || nodes[path[depth]].label != character) {
        path.resize(depth);
        path.push_back(static_cast<std::uint32_t>(nodes.size()));
        nodes.push_back({.parent = path[depth - 1], .label = character, .depth = depth});
      }
      is_wanted = !shortest || nodes[path[depth]].word == no_word;
    }
    if (is_wanted && !(shortest && depth == 1)) nodes[path[depth]].word = word;
  }
  return nodes;
}

std::size_t place_children(std::vector<Node>& nodes, bool of_root_too) {
  std::vector<std::uint32_t> starts(nodes.size() + 1);
  for (std::size_t n = 1; n < nodes.size(); ++n) ++starts[nodes[n].parent];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::uint32_t> labels(nodes.size());
  for (std::size_t n = nodes.size(); --n > 0;) labels[--starts[nodes[n].parent]] = nodes[n].label;

  const auto family = [&](std::uint32_t n) { return std::span(labels).subspan(starts[n], starts[n + 1] - starts[n]); };
  std::vector<std::uint32_t> parents;
  for (std::uint32_t n = of_root_too ? 0 : 1; n < nodes.size(); ++n) {
    if (!family(n).empty()) parents.push_back(n);
  }
  std::stable_sort(parents.begin(), parents.end(), [&](auto a, auto b) { return family(a).size() > family(b).size(); });
  Placer placer;
  for (const std::uint32_t parent : parents) nodes[parent].base = placer.place(family(parent));
  return placer.end();
}

}  // namespace breakeven::segment
