#pragma once

#include <atomic>

#include "impls/segment/core/assembly.hpp"
#include "impls/segment/core/paper_batch.hpp"
#include "impls/segment/paper_engine.hpp"

namespace breakeven::segment {

/// What a PaperEngine does, on any backend. Each batch of texts goes through three stages: it is filtered into two-byte
/// codes, the codes are cut into terms, and the terms are collected into the result.
class PaperStages {
 public:
  PaperStages(const Dictionary& dictionary, const Options& options);

  Boundaries& segment(Texts texts);
  Tally& count(Texts texts);
  TextCounts& count_each(Texts texts);
  std::uint64_t host_fallback_bytes() const { return fallback_bytes_; }

  /// These run only some stages, so that the benchmark can time those alone. Every batch is then held in memory.
  void filter_all(Texts texts);
  void filter_and_cut_all(Texts texts, bool counts);
  void cut_all(bool counts);
  Boundaries& collect_boundaries();
  TextCounts& collect_counts();
  std::span<Batch> batches() { return batches_; }

  const PaperTrie& trie() const { return trie_; }

  /// Returns the time that kernels took in the last cut on a GPU.
  double kernel_seconds() const { return kernel_seconds_; }

 private:
  /// The stages that a run does, and whether it counts.
  struct Selection {
    bool filter;
    bool cut;
    bool collect;
    bool counts;
  };

  void plan(Texts texts);
  void run(Selection stages);
  void drive(Selection stages, std::size_t worker, std::atomic<std::size_t>& next);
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

  /// Room for ordering a GPU's terms, which one thread does.
  std::vector<std::uint32_t> places_;
  std::vector<Term> ordered_;

  Assembly assembly_;
  TextCounts counts_;
  Tally tally_;
  std::uint64_t fallback_bytes_ = 0;
  double kernel_seconds_ = 0;
};

}  // namespace breakeven::segment
