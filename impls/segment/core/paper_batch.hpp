#pragma once

#include "impls/segment/core/paper_trie.hpp"

namespace breakeven::segment {

/// Whether terms are counted: not at all, in a pass of their own, or in the pass that cuts them.
enum class Counting { none, separate, fused };
inline constexpr std::array<std::string_view, 3> counting_names{"none", "separate", "fused"};

struct TermRange {
  std::uint32_t first;
  std::uint32_t count;
};

/// Some texts as the paper's filter leaves them, and the terms that come back. The filter turns each character into a
/// two-byte code, and cuts each text into fragments that no word reaches out of.
struct Batch {
  HostArray<std::uint16_t> codes;
  /// Where each code's character starts in the batch's bytes, with one more at the end.
  std::vector<std::uint32_t> offsets;
  /// Each fragment's first code and each text's first fragment, with one more at the end.
  HostArray<std::uint32_t> fragments;
  HostArray<std::uint32_t> text_fragments;

  /// Where each text's terms lie in `terms`. They are in no fixed order.
  HostArray<TermRange> ranges;
  HostArray<Term> terms;
  /// Each term's count, when counting.
  HostArray<std::uint32_t> counts;

  std::size_t texts() const { return text_fragments.size() - 1; }
};

/// Runs the paper's kernels. The results of a batch are in place once `wait` returns.
class BatchCutter {
 public:
  virtual ~BatchCutter() = default;

  /// Starts on a batch. At most two may be under way at once.
  virtual void submit(Batch& batch, Counting counting) = 0;
  /// Waits for a batch, and returns the seconds that its kernels took on a GPU, or else zero.
  virtual double wait(Batch& batch) = 0;
};

std::unique_ptr<BatchCutter> make_cpu_batch_cutter(const PaperTrie& trie, const Options& options);
std::unique_ptr<BatchCutter> make_cuda_batch_cutter(const PaperTrie& trie, const Options& options);

}  // namespace breakeven::segment
