#include "impls/recode/merge.hpp"

#include "harness/runtime/error.hpp"
#include "impls/recode/core/encoder.hpp"
#include "impls/recode/core/order.hpp"
#include "impls/recode/core/phases.hpp"

namespace breakeven::recode {

EncodedColumn encode(std::span<const std::string_view> values, Order order) {
  Encoder encoder(1);
  encoder.add({&values, 1});
  const Encoder::Sorted sorted = encoder.sort(order);
  EncodedColumn column{Dictionary(sorted.dictionary.size())};
  column.references.reserve(values.size());
  for (std::size_t row = 0; row < values.size(); ++row)
    column.dictionary[column.references.emplace_back(sorted.map[encoder.numbers[row]])] = values[row];
  return column;
}

MergedDictionary merge(const Dictionary& main, const Dictionary& delta, Order order) {
  const Phase phase(phases::merge);
  MergedDictionary merged;
  merged.dictionary.reserve(main.size() + delta.size());
  merged.main_map.reserve(main.size());
  merged.delta_map.reserve(delta.size());
  auto old_value = main.begin();
  auto new_value = delta.begin();
  while (old_value != main.end() || new_value != delta.end()) {
    if (merged.dictionary.size() == UINT32_MAX)
      throw InputError("a dictionary holds at most 4,294,967,295 distinct values");
    const int side = new_value == delta.end()  ? -1
                     : old_value == main.end() ? 1
                                               : compare(*old_value, *new_value, order);
    const auto reference = static_cast<std::uint32_t>(merged.dictionary.size());
    merged.dictionary.push_back(side <= 0 ? *old_value : *new_value);
    if (side <= 0) {
      merged.main_map.push_back(reference);
      ++old_value;
    }
    if (side >= 0) {
      merged.delta_map.push_back(reference);
      ++new_value;
    }
  }
  return merged;
}

}  // namespace breakeven::recode
