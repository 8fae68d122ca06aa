#pragma once

#include "impls/recode/column.hpp"

/// What a lane of the packed kernel does with its group of 32 references, which at a width of `bits` fill `bits` words.
namespace breakeven::recode {

using Group = std::uint32_t[group_size];  // NOLINT(modernize-avoid-c-arrays): kernels index it

/// Returns the distance in shared memory from one lane's words to the next lane's. It is odd, so that the lanes use
/// different banks.
BREAKEVEN_HOST_DEVICE constexpr int group_stride(int bits) { return bits | 1; }

/// Returns where a word of a warp's tile lies in shared memory. At an even width, a gap follows each group: at two
/// bits, the words 0, 1, 2, 3, 4 lie at 0, 1, 3, 4, 6.
template <int bits>
BREAKEVEN_HOST_DEVICE unsigned padded_place(unsigned word) {
  return bits % 2 == 0 ? word + word / bits : word;
}

/// Zeroes the values above `largest`, and all from `used` on, which lie past the column's end. Returns the index of the
/// first used value that was too large, or group_size if there is none.
BREAKEVEN_HOST_DEVICE inline int clear_invalid(Group& group, int used, std::uint32_t largest) {
  std::uint32_t most = 0;
#ifdef __CUDA_ARCH__
#pragma unroll
#endif
  for (const std::uint32_t value : group) most = most > value ? most : value;
  int first_bad = group_size;
  if (most <= largest && used >= group_size) return first_bad;
#ifdef __CUDA_ARCH__
#pragma unroll
#endif
  for (int k = group_size - 1; k >= 0; --k) {
    if (k < used && group[k] > largest) first_bad = k;
    if (k >= used || group[k] > largest) group[k] = 0;
  }
  return first_bad;
}

}  // namespace breakeven::recode
