#include "impls/recode/core/backends.hpp"
#include "impls/recode/core/packing.hpp"

namespace breakeven::recode {
namespace {

Fault plain_packed_loop(Source source, Destination destination, Map map) {
  BitReader reader(source.words, source.bits);
  BitWriter writer(destination.words, destination.bits);
  for (std::size_t i = 0; i < source.size; ++i) {
    const std::uint32_t reference = reader.next();
    if (reference >= map.size()) return outside_map(i);
    if (map[reference] > largest_value(destination.bits)) return too_wide(i);
    writer.put(map[reference]);
  }
  writer.finish();
  return no_fault;
}

}  // namespace

Fault plain_loop(Source source, Destination destination, Map map) {
  if (source.bits != 32 || destination.bits != 32) return plain_packed_loop(source, destination, map);
  for (std::size_t i = 0; i < source.size; ++i) {
    const std::uint32_t reference = source.words[i];
    if (reference >= map.size()) return outside_map(i);
    destination.words[i] = map[reference];
  }
  return no_fault;
}

}  // namespace breakeven::recode
