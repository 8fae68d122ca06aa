#include "impls/bzip2/cpu/tuned_steps.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "impls/bzip2/cpu/tuned_runs.cpp"
#include <hwy/foreach_target.h>  // must precede highway.h

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace breakeven::bzip2::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

void find_block_runs(const std::uint8_t* packed, Block& block, std::vector<std::uint32_t>& counts) {
  constexpr hn::CappedTag<std::uint8_t, 64> tag;
  const std::uint32_t size = block.packed_bytes;
  std::uint32_t text_bytes = size;
  counts.clear();
  for (std::uint32_t at = 0; at < size;) {
    const auto first = hn::LoadU(tag, packed + at);
    auto differences = hn::Zero(tag);
    for (unsigned i = 1; i < run_head_bytes; ++i)
      differences = hn::Or(differences, hn::Xor(first, hn::LoadU(tag, packed + at + i)));
    const auto starts_run = hn::Eq(differences, hn::Zero(tag));
    if (hn::AllFalse(tag, starts_run)) {
      at += hn::Lanes(tag);
      continue;
    }
    at += hn::FindFirstTrue(tag, starts_run) + run_head_bytes;
    if (at == size) block.fault = Fault::open_run;
    if (at >= size) break;
    counts.push_back(at);
    text_bytes += packed[at++] - 1;
  }
  block.text_bytes = text_bytes;
}

}  // namespace breakeven::bzip2::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace breakeven::bzip2 {

HWY_EXPORT(find_block_runs);

void find_runs(const std::uint8_t* packed, Block& block, std::vector<std::uint32_t>& counts) {
  HWY_DYNAMIC_DISPATCH(find_block_runs)(packed, block, counts);
}

}  // namespace breakeven::bzip2
#endif
