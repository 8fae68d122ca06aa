#include "impls/recode/merge.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "harness/runtime/error.hpp"

namespace breakeven::recode {
namespace {

constexpr std::uint32_t vacant = std::numeric_limits<std::uint32_t>::max();

std::uint32_t append(Dictionary& dictionary, std::string_view value) {
  if (dictionary.size() == vacant) throw InputError("a dictionary holds at most 4,294,967,295 distinct values");
  dictionary.push_back(value);
  return static_cast<std::uint32_t>(dictionary.size() - 1);
}

/// Numbers values in order of first appearance. Open addressing spares the allocation of a node for each.
class Interner {
 public:
  std::uint32_t intern(std::string_view value) {
    if (2 * values_.size() >= slots_.size()) grow();
    std::uint32_t& slot = slot_of(value);
    if (slot == vacant) slot = append(values_, value);
    return slot;
  }

  const Dictionary& values() const { return values_; }

 private:
  std::uint32_t& slot_of(std::string_view value) {
    for (std::size_t hash = std::hash<std::string_view>()(value);; ++hash) {
      std::uint32_t& slot = slots_[hash & (slots_.size() - 1)];
      if (slot == vacant || values_[slot] == value) return slot;
    }
  }

  void grow() {
    slots_.assign(std::max<std::size_t>(1024, 2 * slots_.size()), vacant);
    for (std::uint32_t id = 0; id < values_.size(); ++id) slot_of(values_[id]) = id;
  }

  Dictionary values_;
  std::vector<std::uint32_t> slots_;
};

}  // namespace

EncodedColumn encode(std::span<const std::string_view> values) {
  EncodedColumn column;
  Interner interner;
  column.references.reserve(values.size());
  for (const std::string_view value : values) column.references.push_back(interner.intern(value));

  const Dictionary& distinct = interner.values();
  std::vector<std::uint32_t> order(distinct.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](std::uint32_t a, std::uint32_t b) { return distinct[a] < distinct[b]; });
  std::vector<std::uint32_t> rank(distinct.size());
  for (const std::uint32_t id : order) rank[id] = append(column.dictionary, distinct[id]);
  for (std::uint32_t& reference : column.references) reference = rank[reference];
  return column;
}

MergedDictionary merge(const Dictionary& main, const Dictionary& delta) {
  MergedDictionary merged;
  auto old_value = main.begin();
  auto new_value = delta.begin();
  while (old_value != main.end() || new_value != delta.end()) {
    const bool in_main = new_value == delta.end() || (old_value != main.end() && *old_value <= *new_value);
    const bool in_delta = old_value == main.end() || (new_value != delta.end() && *new_value <= *old_value);
    const std::uint32_t reference = append(merged.dictionary, in_main ? *old_value : *new_value);
    if (in_main) {
      merged.main_map.push_back(reference);
      ++old_value;
    }
    if (in_delta) {
      merged.delta_map.push_back(reference);
      ++new_value;
    }
  }
  return merged;
}

}  // namespace breakeven::recode
