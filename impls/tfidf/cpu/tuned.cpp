// The tuned variant on one thread or many. Threads take runs of documents, and share out a very long one.
#include <omp.h>

#include <numeric>

#include "harness/runtime/parallel.hpp"
#include "impls/tfidf/core/backends.hpp"
#include "impls/tfidf/core/order_terms.hpp"
#include "impls/tfidf/core/phases.hpp"
#include "impls/tfidf/cpu/tuned_counter.hpp"
#include "impls/tfidf/cpu/tuned_rows.hpp"

namespace breakeven::tfidf {
namespace {

// Threads take text in tasks. Many tasks for each thread let them all finish at about the same time.
constexpr std::size_t tasks_a_thread = 32;
constexpr std::size_t least_task_bytes = std::size_t{16} << 10;
constexpr std::size_t most_task_bytes = std::size_t{512} << 10;
// This much text cannot overflow a count that was in range before it.
constexpr std::size_t most_bytes_unchecked = std::size_t{1} << 30;

class TunedEngine final : public Engine {
 public:
  explicit TunedEngine(const Options& options) : Engine(options), tables_(options), cache_(tables_.view()) {
    for (int thread = 0; thread < options.threads; ++thread) counters_.emplace_back(cache_, options.ngrams);
  }

  std::size_t row_store_bytes() const override {
    std::size_t bytes = tasks_.size() * sizeof(Task);
    for (const Counter& counter : counters_) bytes += counter.store().bytes();
    return bytes;
  }

 private:
  /// A run of documents, and where their rows are stored.
  struct Task {
    std::size_t first_row;
    std::size_t rows;
    const Counter* counter = nullptr;
    std::size_t first_word = 0;
  };

  void start() override {
    cache_.clear(options_.threads);
    parallel_for(
        counters_.size(), 1, [this](std::size_t i, std::size_t) { counters_[i].clear(); }, options_.threads);
    tasks_.clear();
  }

  /// Calls `body` with each index and its thread's counter.
  template <class Body>
  void share_out(std::size_t count, const Body& body) {
    const bool alone = options_.threads == 1 || count <= 1;
    const auto one = [&](std::size_t index, std::size_t) { body(index, counters_[alone ? 0 : omp_get_thread_num()]); };
    parallel_for(count, 1, one, options_.threads);
  }

  std::size_t task_bytes(std::size_t all_bytes) const {
    if (options_.tuned.chunk_bytes > 0) return options_.tuned.chunk_bytes;
    return std::clamp(all_bytes / tasks_a_thread / counters_.size(), least_task_bytes, most_task_bytes);
  }

  void take(Corpus corpus) override {
    const Phase phase(phases::fused);
    // Until the end, a row's offset holds the length of the row before.
    matrix_.row_offsets.resize(documents_ + corpus.documents + 1);
    const std::size_t usual = task_bytes(corpus.bytes());
    // A document is shared out if it would take a quarter of a thread's time, and is far longer than a task.
    const std::size_t fair_share = options_.threads == 1 ? SIZE_MAX : corpus.bytes() / 4 / counters_.size();
    const std::size_t longest = std::min(most_bytes_unchecked, std::max(fair_share, 16 * usual));

    const std::size_t first_task = tasks_.size();
    for (std::size_t first = 0; first < corpus.documents; first += tasks_.back().rows) {
      const std::uint64_t* ends = corpus.offsets + first + 1;
      const auto fitting =
          std::upper_bound(ends, ends + (corpus.documents - first), ends[-1] + std::min(usual, longest)) - ends;
      tasks_.push_back({documents_ + first, std::max<std::size_t>(1, fitting)});
      // An n-gram would cross the cuts between the threads' pieces.
      if (corpus[first].size() > longest && options_.ngrams.most == 1) count_together(corpus[first], tasks_.back());
    }
    share_out(tasks_.size() - first_task, [&](std::size_t index, Counter& counter) {
      Task& task = tasks_[first_task + index];
      if (task.counter != nullptr) return;
      task = {task.first_row, task.rows, &counter, counter.store().size()};
      counter.count_documents(corpus.slice(task.first_row - documents_, task.rows),
                              &matrix_.row_offsets[task.first_row + 1]);
    });
  }

  /// Returns the first place from `bytes` on at which `text` can be cut without splitting a token.
  std::size_t cut(std::string_view text, std::size_t bytes) const {
    if (bytes >= text.size()) return text.size();
    const char* at = text.data() + bytes;
    const char* end = text.data() + text.size();
    while (at < end && is_continuation(*at)) ++at;
    return cache_.rules().alphabet.token_end(at, end) - text.data();
  }

  /// Counts one long document on all threads, and stores its row with the first thread's.
  void count_together(std::string_view text, Task& task) {
    std::vector<std::uint32_t> totals;
    const std::size_t piece_bytes = task_bytes(text.size());
    while (!text.empty()) {
      std::vector<std::string_view> pieces;
      for (std::size_t bytes = 0; !text.empty() && bytes < most_bytes_unchecked; bytes += pieces.back().size()) {
        pieces.push_back(text.substr(0, cut(text, std::min(piece_bytes, most_bytes_unchecked))));
        text.remove_prefix(pieces.back().size());
      }
      share_out(pieces.size(), [&](std::size_t piece, Counter& counter) { counter.count_text(pieces[piece]); });
      for (Counter& counter : counters_) {
        if (!counter.hand_over(totals)) throw DocumentError(task.first_row, count_too_large);
      }
    }
    Counter& keeper = counters_.front();
    keeper.take_over(totals);
    task = {task.first_row, 1, &keeper, keeper.store().size()};
    matrix_.row_offsets[task.first_row + 1] = keeper.end_row();
  }

  void order_vocabulary(Weigher weigher) {
    const Phase phase(phases::order);
    cache_.terms().list_strings(terms_, options_.threads);
    const Names ngram_text = options_.ngrams.most > 1 ? spell_out_ngrams(terms_, options_.threads) : Names();
    constexpr std::size_t grain = 4096;
    frequencies_.resize(terms_.size());
    const auto sum = [&](std::size_t first, std::size_t count) {
      std::fill_n(&frequencies_[first], count, 0);
      for (const Counter& counter : counters_) {
        for (std::size_t term = first; term < first + count; ++term) frequencies_[term] += counter.frequency(term);
      }
    };
    parallel_for(terms_.size(), grain, sum, options_.threads);

    const std::span columns = sorter_.order_terms(terms_, frequencies_, matrix_, options_.threads);
    described_.resize(terms_.size());
    const auto describe = [&](std::size_t first, std::size_t count) {
      for (std::size_t term = first; term < first + count; ++term) {
        if (frequencies_[term] > 0) described_[term] = {columns[term], weigher.idf(frequencies_[term])};
      }
    };
    parallel_for(terms_.size(), grain, describe, options_.threads);
  }

  void complete() override {
    const Weigher weigher{documents_, wants_counts()};
    order_vocabulary(weigher);

    const Phase phase(phases::weigh);
    const std::size_t zeros = std::ranges::count_if(matrix_.frequencies, [&](auto df) { return weigher.drops(df); });
    HostArray<std::uint64_t>& offsets = matrix_.row_offsets;
    offsets.resize(documents_ + 1);
    offsets[0] = 0;
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin(),
                     [zeros](std::uint64_t sum, std::uint64_t length) { return sum + length - zeros; });
    matrix_.columns.resize(offsets[documents_]);
    matrix_.values.resize(offsets[documents_]);
    share_out(tasks_.size(), [&](std::size_t index, Counter&) {
      const Task& task = tasks_[index];
      write_rows({task.counter->store().data() + task.first_word, task.first_row, task.rows, zeros}, described_,
                 weigher, matrix_);
    });
  }

  TermRules tables_;
  SpellingCache cache_;
  std::deque<Counter> counters_;
  std::vector<Task> tasks_;
  // These are by term. Fresh pages for each corpus would take longer than the threads take to fill them.
  std::vector<std::string_view> terms_;
  HostArray<std::uint32_t> frequencies_;
  HostArray<ColumnOfTerm> described_;
  TermSorter sorter_;
};

}  // namespace

std::unique_ptr<Engine> make_cpu_tuned(const Options& options) { return std::make_unique<TunedEngine>(options); }

}  // namespace breakeven::tfidf
