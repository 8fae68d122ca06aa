#include "impls/segment/core/assembly.hpp"

#include <atomic>

#include "harness/runtime/parallel.hpp"

namespace breakeven::segment {

void Assembly::start(std::span<const std::size_t> cuts) {
  cuts_.assign(cuts.begin(), cuts.end());
  result_.bits.resize(divide_up(cuts.back(), 64));
  // Two pieces share the element in which a cut falls, and each ORs its bits into it.
  for (const std::size_t cut : cuts) {
    if (cut % 64 != 0) result_.bits[cut / 64] = 0;
  }
  matches_.resize(cuts.size() - 1);
  for (std::vector<Match>& list : matches_) list.clear();
}

void Assembly::put_bits(std::size_t piece, std::span<const std::uint64_t> bits) {
  const std::size_t begin = cuts_[piece];
  const std::size_t end = cuts_[piece + 1];
  if (begin == end) return;
  const std::size_t shift = begin % 64;
  const std::size_t size = divide_up(shift + end - begin, 64);
  std::uint64_t* const out = &result_.bits[begin / 64];
  // The bits that the shift pushes into the next element. It takes two steps, as a shift by 64 is undefined.
  const auto spill = [&](std::size_t i) { return bits[i] >> 1 >> (63 - shift); };
  const auto put_edge = [&](std::size_t i) {
    const std::uint64_t value = (i < bits.size() ? bits[i] << shift : 0) | (i > 0 ? spill(i - 1) : 0);
    const bool is_shared = (i == 0 && shift != 0) || (i == size - 1 && end % 64 != 0);
    if (is_shared) {
      std::atomic_ref(out[i]).fetch_or(value, std::memory_order_relaxed);
    } else {
      out[i] = value;
    }
  };
  put_edge(0);
  for (std::size_t i = 1; i + 1 < size; ++i) out[i] = bits[i] << shift | spill(i - 1);
  put_edge(size - 1);
}

Boundaries& Assembly::finish(int threads) {
  std::vector<std::size_t> starts{0};
  for (const std::vector<Match>& list : matches_) starts.push_back(starts.back() + list.size());
  result_.matches.resize(starts.back());
  const auto copy = [&](std::size_t piece, std::size_t) {
    std::copy(matches_[piece].begin(), matches_[piece].end(), result_.matches.begin() + starts[piece]);
  };
  if (starts.back() > 0) parallel_for(matches_.size(), 1, copy, threads);
  return result_;
}

}  // namespace breakeven::segment
