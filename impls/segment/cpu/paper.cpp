// The paper's kernels on one thread, which takes a batch's texts and fragments in turn.
#include "impls/segment/core/paper_batch.hpp"
#include "impls/segment/core/phases.hpp"

namespace breakeven::segment {
namespace {

class CpuBatchCutter final : public BatchCutter {
 public:
  CpuBatchCutter(const PaperTrie& trie, Rules rules) : trie_(trie.view()), rules_(rules) {}

  void submit(Batch& batch, Counting counting) override {
    batch.ranges.resize(batch.texts());
    batch.terms.resize(0);
    batch.counts.resize(0);
    if (counting == Counting::fused) return cut_and_count(batch);
    cut(batch);
    if (counting == Counting::separate) count_apart(batch);
  }

  double wait(Batch& /*batch*/) override { return 0; }

 private:
  template <class Emit>
  void cut_text(const Batch& batch, std::size_t text, const Emit& emit) const {
    for (std::size_t f = batch.text_fragments[text]; f < batch.text_fragments[text + 1]; ++f) {
      cut_fragment(trie_, rules_, batch.codes.data(), batch.fragments[f], batch.fragments[f + 1], emit);
    }
  }

  /// Appends what `terms_` and `counts_` hold to the batch.
  void put_text(Batch& batch, std::size_t text) {
    const std::size_t first = batch.terms.size();
    batch.ranges[text] = {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(terms_.size())};
    batch.terms.resize(first + terms_.size());
    batch.counts.resize(batch.counts.size() + counts_.size());
    std::copy(terms_.begin(), terms_.end(), batch.terms.begin() + first);
    std::copy(counts_.begin(), counts_.end(), batch.counts.end() - counts_.size());
    terms_.clear();
    counts_.clear();
  }

  void cut(Batch& batch) {
    const Phase phase(phases::segmentation);
    for (std::size_t text = 0; text < batch.texts(); ++text) {
      cut_text(batch, text, [&](Term term, std::uint32_t) { terms_.push_back(term); });
      put_text(batch, text);
    }
  }

  /// The paper's separate count, which compares each term with all later ones.
  static void count_apart(Batch& batch) {
    const Phase phase(phases::statistics);
    batch.counts.resize(batch.terms.size());
    for (TermRange& range : batch.ranges) {
      Term* const terms = batch.terms.data() + range.first;
      std::uint32_t* const counts = batch.counts.data() + range.first;
      std::fill_n(counts, range.count, 1);
      std::uint32_t distinct = 0;
      for (std::uint32_t current = 0; current < range.count; ++current) {
        if (counts[current] == 0) continue;
        for (std::uint32_t i = current + 1; i < range.count; ++i) {
          if (is_same_term(batch.codes.data(), terms[current], terms[i]))
            counts[current] += std::exchange(counts[i], 0);
        }
        terms[distinct] = terms[current];
        counts[distinct++] = counts[current];
      }
      range.count = distinct;
    }
  }

  /// The paper's fused count, which adds to a frequency table and reads all of it after each text.
  void cut_and_count(Batch& batch) {
    const Phase phase(phases::combined);
    table_.resize(trie_.table_size());
    const auto keep = [&](Term term, std::uint32_t count) {
      terms_.push_back(term);
      counts_.push_back(count);
    };
    for (std::size_t text = 0; text < batch.texts(); ++text) {
      cut_text(batch, text, [&](Term term, std::uint32_t place) {
        if (place == no_place) {
          keep(term, 1);
        } else {
          ++table_[place];
        }
      });
      const auto is_used = [](std::uint32_t count) { return count != 0; };
      for (auto place = table_.begin(); (place = std::find_if(place, table_.end(), is_used)) != table_.end();) {
        keep({trie_.term_at(static_cast<std::uint32_t>(place - table_.begin())), 0}, std::exchange(*place, 0));
      }
      put_text(batch, text);
    }
  }

  PaperTrieView trie_;
  Rules rules_;
  std::vector<std::uint32_t> table_;
  std::vector<Term> terms_;
  std::vector<std::uint32_t> counts_;
};

}  // namespace

std::unique_ptr<BatchCutter> make_cpu_batch_cutter(const PaperTrie& trie, const Options& options) {
  return std::make_unique<CpuBatchCutter>(trie, options.rules);
}

}  // namespace breakeven::segment
