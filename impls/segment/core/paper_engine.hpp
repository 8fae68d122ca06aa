#pragma once

#include <atomic>

#include "impls/segment/core/assembly.hpp"
#include "impls/segment/core/paper_batch.hpp"

namespace breakeven::segment {

struct TermCount {
  std::string_view word;
  std::uint32_t count;
};

/// For each text, its distinct words in no fixed order. They point into the engine and the texts.
using TextCounts = std::vector<std::vector<TermCount>>;

/// The paper's workflow on any backend: filter a batch, cut it, and collect its terms. A batch must be under 2 GiB.
class PaperEngine final : public Engine {
 public:
  PaperEngine(const Dictionary& dictionary, const Options& options);

  Boundaries& segment(Texts texts) override;
  Tally& count(Texts texts) override;
  TextCounts& count_each(Texts texts);
  std::uint64_t host_fallback_bytes() const override { return fallback_bytes_; }

  /// The three stages apart, to time the middle one. Every batch is then held in memory.
  void filter_all(Texts texts);
  void cut_all(bool counts);
  Boundaries& collect_boundaries();
  TextCounts& collect_counts();
  std::span<Batch> batches() { return batches_; }

  const PaperTrie& trie() const { return trie_; }

  /// In the last cut on a GPU.
  double kernel_seconds() const { return kernel_seconds_; }

 private:
  struct Stages {
    bool filter;
    bool cut;
    bool collect;
    bool counts;
  };

  void plan(Texts texts);
  void run(Stages stages);
  void drive(Stages stages, std::size_t worker, std::atomic<std::size_t>& next);
  void filter(std::size_t index, Batch& batch) const;
  void collect_boundaries(std::size_t index, const Batch& batch);
  void collect_counts(std::size_t index, const Batch& batch);

  Options options_;
  PaperTrie trie_;
  std::vector<std::unique_ptr<BatchCutter>> cutters_;
  std::vector<Batch> batches_;

  std::string_view text_;
  std::vector<std::uint64_t> ends_;
  /// Each batch's first text and first byte, with one more at the end.
  std::vector<std::size_t> first_texts_;
  std::vector<std::size_t> cuts_;

  Assembly assembly_;
  TextCounts counts_;
  Tally tally_;
  std::uint64_t fallback_bytes_ = 0;
  double kernel_seconds_ = 0;
};

}  // namespace breakeven::segment
