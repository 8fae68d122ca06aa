#pragma once

#include <array>
#include <cstddef>

namespace breakeven {

/// Calls `store(i, load(i))` for each index, with several loads before their stores. Many virtual machines forbid a
/// load to pass a store whose address is still unknown, and a plain loop of scattered stores then runs one at a time.
template <class Load, class Store>
[[gnu::always_inline]] inline void in_groups(std::size_t count, const Load& load, const Store& store) {
  constexpr std::size_t group = 8;
  std::size_t first = 0;
  for (; first + group <= count; first += group) {
    std::array<decltype(load(first)), group> loaded;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < group; ++i) loaded[i] = load(first + i);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < group; ++i) store(first + i, loaded[i]);
  }
  for (; first < count; ++first) store(first, load(first));
}

}  // namespace breakeven
