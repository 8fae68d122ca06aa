#include "impls/xml/core/outline.hpp"

#include <algorithm>

namespace breakeven::xml {

bool Outline::append(const Outline& next) {
  const std::size_t closed = std::min(next.ends.size(), starts.size());
  const auto match = [](const UnresolvedTag& end, const UnresolvedTag& start) { return end.name == start.name; };
  if (!std::equal(next.ends.begin(), next.ends.begin() + closed, starts.rbegin(), match)) return false;

  peak = std::max(peak, depth() + next.peak);
  if (closed > 0 && closed == starts.size() && !emptied_at) emptied_at = next.ends[closed - 1].offset;
  starts.resize(starts.size() - closed);
  ends.insert(ends.end(), next.ends.begin() + closed, next.ends.end());
  for (const UnresolvedTag& start : next.starts) starts.push_back({start.offset, start.name, start.id + elements});
  elements += next.elements;
  attributes += next.attributes;
  cursor = next.cursor;
  return true;
}

Renumbering::Renumbering(const Outline& before, const Outline& stretch)
    : first_element(before.elements), first_attribute(before.attributes), outer_(stretch.ends.size() + 1) {
  for (std::size_t closed = 0; closed < outer_.size(); ++closed) outer_[closed] = before.parent_after(closed);
}

}  // namespace breakeven::xml
