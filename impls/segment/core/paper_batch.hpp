#pragma once

#include "impls/segment/core/paper_trie.hpp"

namespace breakeven::segment {

enum class Counting { none, separate, fused };
inline constexpr std::array<std::string_view, 3> counting_names{"none", "separate", "fused"};

struct TermRange {
  std::uint32_t first;
  std::uint32_t count;
};

/// Texts as the paper's filter leaves them, and the terms buffer that comes back.
struct Batch {
  HostArray<std::uint16_t> codes;
  /// For each code, and one more: its first byte.
  std::vector<std::uint32_t> offsets;
  /// Each fragment's first code and each text's first fragment, with one more at the end.
  HostArray<std::uint32_t> fragments;
  HostArray<std::uint32_t> text_fragments;

  /// By text. Its terms are in no fixed order.
  HostArray<TermRange> ranges;
  HostArray<Term> terms;
  /// Beside the terms, when counting.
  HostArray<std::uint32_t> counts;

  std::size_t texts() const { return text_fragments.size() - 1; }
};

/// Runs the paper's kernels. The results of a batch are in place once `wait` returns.
class BatchCutter {
 public:
  virtual ~BatchCutter() = default;

  /// At most two batches are submitted and not yet waited for.
  virtual void submit(Batch& batch, Counting counting) = 0;
  /// Returns its kernels' seconds, if it ran on a GPU.
  virtual double wait(Batch& batch) = 0;
};

std::unique_ptr<BatchCutter> make_cpu_batch_cutter(const PaperTrie& trie, const Options& options);
std::unique_ptr<BatchCutter> make_cuda_batch_cutter(const PaperTrie& trie, const Options& options);

}  // namespace breakeven::segment
