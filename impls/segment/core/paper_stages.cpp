#include "impls/segment/core/paper_stages.hpp"

#include <deque>
#include <numeric>

#include "harness/runtime/error.hpp"
#include "harness/runtime/parallel.hpp"
#include "impls/segment/core/backends.hpp"
#include "impls/segment/core/phases.hpp"

namespace breakeven::segment {
namespace {

constexpr std::size_t most_batch_bytes = std::size_t{1} << 31;

/// A GPU's threads interleave the terms of their fragments. The terms with one start come from one thread, shortest
/// first, so a stable counting sort by start is enough.
std::span<const Term> in_text_order(const Batch& batch, std::vector<std::uint32_t>& places,
                                    std::vector<Term>& ordered) {
  places.assign(batch.codes.size() + 1, 0);
  for (const Term term : batch.terms) ++places[term.start + 1];
  std::partial_sum(places.begin(), places.end(), places.begin());
  ordered.resize(batch.terms.size());
  for (const Term term : batch.terms) ordered[places[term.start]++] = term;
  return ordered;
}

}  // namespace

PaperEngine::PaperEngine(const Dictionary& dictionary, const Options& options)
    : stages_(std::make_unique<PaperStages>(dictionary, options)) {}
PaperEngine::~PaperEngine() = default;

Boundaries& PaperEngine::segment(Texts texts) { return stages_->segment(texts); }
Tally& PaperEngine::count(Texts texts) { return stages_->count(texts); }
TextCounts& PaperEngine::count_each(Texts texts) { return stages_->count_each(texts); }
std::uint64_t PaperEngine::host_fallback_bytes() const { return stages_->host_fallback_bytes(); }

PaperStages::PaperStages(const Dictionary& dictionary, const Options& options)
    : options_(options), trie_(dictionary), tally_(dictionary) {
  if (options.backend == Backend::mpi) throw InputError("segment has no mpi backend");
  if (options.backend == Backend::cuda) cutters_.push_back(make_cuda_batch_cutter(trie_, options));
  for (int thread = 0; options.backend != Backend::cuda && thread < threads_of(options); ++thread)
    cutters_.push_back(make_cpu_batch_cutter(trie_, options));
}

Boundaries& PaperStages::segment(Texts texts) {
  plan(texts);
  run({.filter = true, .cut = true, .collect = true, .counts = false});
  return assembly_.finish(static_cast<int>(cutters_.size()));
}

TextCounts& PaperStages::count_each(Texts texts) {
  plan(texts);
  run({.filter = true, .cut = true, .collect = true, .counts = true});
  return counts_;
}

Tally& PaperStages::count(Texts texts) {
  tally_.clear();
  for (const std::vector<TermCount>& text : count_each(texts)) {
    for (const auto& [word, count] : text) tally_.add(word, count);
  }
  return tally_;
}

void PaperStages::filter_all(Texts texts) {
  plan(texts);
  run({.filter = true});
}

void PaperStages::filter_and_cut_all(Texts texts, bool counts) {
  plan(texts);
  run({.filter = true, .cut = true, .counts = counts});
}

void PaperStages::cut_all(bool counts) { run({.cut = true, .counts = counts}); }

Boundaries& PaperStages::collect_boundaries() {
  run({.collect = true, .counts = false});
  return assembly_.finish(static_cast<int>(cutters_.size()));
}

TextCounts& PaperStages::collect_counts() {
  run({.collect = true, .counts = true});
  return counts_;
}

/// Groups the texts into batches.
void PaperStages::plan(Texts texts) {
  text_ = texts.bytes;
  ends_.assign(texts.ends.begin(), texts.ends.end());
  if (ends_.empty()) ends_.push_back(text_.size());
  if (ends_.back() != text_.size() || !std::is_sorted(ends_.begin(), ends_.end()))
    throw InputError("the texts' ends must rise to the size of their bytes");
  first_texts_ = cuts_ = {0};
  for (std::size_t text = 0; text < ends_.size(); ++text) {
    const std::size_t bytes = ends_[text] - cuts_.back();
    if (bytes >= most_batch_bytes) throw InputError("the paper's variants take batches of under 2 GiB");
    if (text + 1 - first_texts_.back() < options_.paper.batch_texts && text + 1 < ends_.size()) continue;
    first_texts_.push_back(text + 1);
    cuts_.push_back(ends_[text]);
  }
}

void PaperStages::run(Selection stages) {
  const std::size_t count = cuts_.size() - 1;
  batches_.resize(std::max(batches_.size(), stages.filter && stages.collect ? 2 * cutters_.size() : count));
  if (stages.cut) kernel_seconds_ = 0;
  if (stages.collect) {
    fallback_bytes_ = 0;
    stages.counts ? counts_.resize(ends_.size()) : assembly_.start(cuts_);
  }
  std::atomic<std::size_t> next{0};
  const auto work = [&](std::size_t worker, std::size_t) { drive(stages, worker, next); };
  parallel_for(std::min(cutters_.size(), count), 1, work, static_cast<int>(cutters_.size()));
}

/// Takes one batch after another through the stages, for one thread. On a GPU, one batch is cut while the next is
/// filtered.
void PaperStages::drive(Selection stages, std::size_t worker, std::atomic<std::size_t>& next) {
  const bool on_gpu = options_.backend == Backend::cuda;
  const Counting counting = !stages.counts               ? Counting::none
                            : options_.paper.count_apart ? Counting::separate
                                                         : Counting::fused;
  std::deque<std::pair<std::size_t, Batch*>> pending;
  const auto finish_all_but = [&](std::size_t left) {
    for (; pending.size() > left; pending.pop_front()) {
      const auto [index, batch] = pending.front();
      if (stages.cut && on_gpu) kernel_seconds_ += cutters_[worker]->wait(*batch);
      if (!stages.collect) continue;
      const Phase phase(phases::collect, index);
      stages.counts ? collect_counts(index, *batch) : collect_boundaries(index, *batch);
    }
  };
  for (std::size_t index = next++; index + 1 < cuts_.size(); index = next++) {
    Batch& batch = batches_[stages.filter && stages.collect ? 2 * worker + (on_gpu ? index % 2 : 0) : index];
    if (stages.filter) filter(index, batch);
    if (stages.cut) cutters_[worker]->submit(batch, counting);
    pending.emplace_back(index, &batch);
    finish_all_but(on_gpu && options_.paper.overlap ? 1 : 0);
  }
  finish_all_but(0);
}

void PaperStages::filter(std::size_t index, Batch& batch) const {
  const Phase phase(phases::filter, index);
  const std::size_t texts = first_texts_[index + 1] - first_texts_[index];
  Cursor cursor{text_.data() + cuts_[index], 0, 0};
  const std::size_t bytes = cuts_[index + 1] - cuts_[index];
  batch.codes.resize(bytes);
  batch.offsets.resize(bytes + 1);
  batch.fragments.resize(bytes + 1);
  batch.text_fragments.resize(texts + 1);
  const auto may_be_decimal_point = [&](std::uint32_t at) {
    return paper_code::run_kind(batch.codes[at]) == RunKind::point && at > 0 &&
           paper_code::run_kind(batch.codes[at - 1]) == RunKind::digit;
  };
  std::uint32_t codes = 0;
  std::uint32_t fragments = 0;
  for (std::size_t text = 0; text < texts; ++text) {
    batch.text_fragments[text] = fragments;
    cursor.size = ends_[first_texts_[index] + text] - cuts_[index];
    for (bool is_separated = true; cursor.at < cursor.size; ++codes) {
      batch.offsets[codes] = static_cast<std::uint32_t>(cursor.at);
      const std::uint16_t code = batch.codes[codes] = trie_.code_of(cursor.next());
      const bool separates = trie_.separates(code) && !may_be_decimal_point(codes);
      // Separators in a row stay with the fragment before them.
      if (is_separated && (!separates || fragments == batch.text_fragments[text])) batch.fragments[fragments++] = codes;
      is_separated = separates;
    }
  }
  batch.offsets[codes] = static_cast<std::uint32_t>(bytes);
  batch.fragments[fragments] = codes;
  batch.text_fragments[texts] = fragments;
  batch.codes.resize(codes);
  batch.fragments.resize(fragments + 1);
}

void PaperStages::collect_boundaries(std::size_t index, const Batch& batch) {
  std::vector<std::uint64_t> bits(divide_up(cuts_[index + 1] - cuts_[index], 64));
  const auto mark = [&](std::size_t code) { bits[batch.offsets[code] / 64] |= 1ULL << batch.offsets[code] % 64; };
  for (std::size_t code = 0; code < batch.codes.size(); ++code) {
    if (batch.codes[code] == paper_code::space) mark(code);
  }
  if (options_.rules.match != Algorithm::full) {
    for (const Term term : batch.terms) mark(term.start);
    return assembly_.put_bits(index, bits);
  }
  const bool on_gpu = options_.backend == Backend::cuda;
  std::uint32_t covered = 0;
  for (const Term term : on_gpu ? in_text_order(batch, places_, ordered_) : std::span<const Term>(batch.terms)) {
    if (term.start >= covered) mark(term.start);
    covered = std::max<std::uint32_t>(covered, term.start + term.length);
    const std::uint32_t first = batch.offsets[term.start];
    const std::uint32_t bytes = batch.offsets[term.start + term.length] - first;
    if (term.is_match) assembly_.matches(index).push_back({cuts_[index] + first, bytes});
  }
  assembly_.put_bits(index, bits);
}

/// The kernels count the terms that have a number, or all that they can compare. The rest are added up here by
/// spelling.
void PaperStages::collect_counts(std::size_t index, const Batch& batch) {
  std::unordered_map<std::string_view, std::uint32_t> by_spelling;
  for (std::size_t text = 0; text < batch.texts(); ++text) {
    std::vector<TermCount>& counts = counts_[first_texts_[index] + text];
    counts.clear();
    by_spelling.clear();
    const TermRange range = batch.ranges[text];
    for (std::size_t i = range.first; i < range.first + range.count; ++i) {
      const std::uint32_t start = batch.terms[i].start;
      const std::uint32_t length = batch.terms[i].length;
      if (length == 0) {
        counts.push_back({trie_.spelling(start), batch.counts[i]});
        continue;
      }
      const std::string_view word =
          text_.substr(cuts_[index] + batch.offsets[start], batch.offsets[start + length] - batch.offsets[start]);
      if (options_.paper.count_apart && batch.codes[start] != paper_code::foreign) {
        counts.push_back({word, batch.counts[i]});
        continue;
      }
      by_spelling[word] += batch.counts[i];
      if (options_.backend == Backend::cuda) fallback_bytes_ += word.size();
    }
    for (const auto& [word, count] : by_spelling) counts.push_back({word, count});
  }
}

}  // namespace breakeven::segment
