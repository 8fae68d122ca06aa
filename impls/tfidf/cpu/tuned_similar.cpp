// The tuned search estimates every score in single precision, and computes exactly only those that may be among the
// best. It takes a query's terms from the rarest on, and leaves out the commonest if a bound shows that it can.
#include <algorithm>
#include <bit>
#include <cfloat>

#include "harness/runtime/host/groups.hpp"
#include "harness/runtime/host_buffer.hpp"
#include "harness/runtime/parallel.hpp"
#include "impls/tfidf/cpu/tuned_similar_index.hpp"
#include "impls/tfidf/cpu/tuned_similar_scan.hpp"

namespace breakeven::tfidf {
namespace {

/// Computing one exact score takes about as long as visiting this many postings, and so many more for each entry.
constexpr std::size_t visits_a_score = 100;
constexpr std::size_t visits_an_entry = 8;

/// A pass takes this many sums at a time. On 100,000 paragraphs, half and twice as many are both slower.
constexpr std::size_t sums_a_block = 8192;
/// The lists come from the last cache, and are too short for the processor to start fetching ahead by itself.
constexpr std::size_t postings_a_line = 64 / sizeof(Posting);
constexpr std::size_t postings_ahead = 8 * postings_a_line;

/// Returns the score with the same bits as the plain search's, which also sums by rising column.
double exact_score(const Scoring& scoring, std::size_t query, std::uint32_t document) {
  const double dot = dot_of(scoring.queries, query, scoring.corpus, document);
  return scoring.squares.empty() ? dot : cosine(dot, scoring.query_squares[query], scoring.squares[document]);
}

class TunedRanker final : public Ranker {
 public:
  TunedRanker(const Scoring& scoring, std::shared_ptr<SimilarityIndex> index)
      : scoring_(scoring),
        index_(std::move(index)),
        memory_(divide_up(scoring.corpus.size(), sums_a_step) * sums_a_step * sizeof(float), 1),
        sums_(memory_.as<float>()),
        score_cost_(visits_a_score + visits_an_entry * scoring.corpus.entries() / scoring.corpus.size()) {}

  std::size_t rank(std::size_t query, std::span<Neighbour> room) override {
    start(query, room.size());
    // Taking a sum through its posting costs about eight visits.
    const auto needs_a_pass = [this] { return 8 * visits_ >= pass_cost(); };
    while (has_uncommon_rest() && !needs_a_pass()) add_next_term();
    if (!needs_a_pass()) {
      if (BestNeighbours best(room, scoring_.least_score); rank_without_a_pass(best)) return best.finish();
    }
    BestNeighbours best(room, scoring_.least_score);
    rank_by_a_pass(best);
    return best.finish();
  }

 private:
  struct Term {
    std::span<const Posting> list;
    std::uint32_t column;
    float weight;
    /// Of this term and all after it: the Euclidean length of their weights, and the number of their postings.
    float rest_length = 0;
    std::size_t rest_visits = 0;
  };

  void start(std::size_t query, std::size_t most) {
    const Rows& queries = scoring_.queries;
    const double scale = scale_of(scoring_.query_squares, query);
    terms_.clear();
    for (std::size_t entry = queries.offsets[query]; entry < queries.offsets[query + 1]; ++entry) {
      const std::uint32_t column = queries.columns[entry];
      terms_.push_back({index_->list(column), column, static_cast<float>(queries.values[entry] * scale)});
      __builtin_prefetch(terms_.back().list.data());
    }
    std::ranges::sort(terms_, {}, [](const Term& term) { return term.list.size(); });
    double square = 0;
    std::size_t visits = 0;
    for (auto term = terms_.rbegin(); term != terms_.rend(); ++term) {
      term->rest_length = static_cast<float>(std::sqrt(square += double{term->weight} * term->weight));
      term->rest_visits = visits += term->list.size();
    }
    query_ = query;
    most_ = most;
    rest_ = terms_;
    visits_ = 0;
    // Each term adds one rounding to a sum. Its factors, their product and the bounds have a few more.
    slack_ = 1 + static_cast<float>(terms_.size() + 16) * FLT_EPSILON;
  }

  bool has_uncommon_rest() const { return !rest_.empty() && !index_->is_common(rest_.front().column); }

  /// Adds a term's postings to the sums, at least up to the document `end`, and returns those that are left.
  std::span<const Posting> add_up_to(std::span<const Posting> list, float weight, std::size_t end) {
    float* const sums = sums_.data();
    const auto add = [&](const Posting* some, std::size_t count) {
      // A list names each document once, so a group's sums can all be read before any is written.
      in_groups(
          count,
          [&](std::size_t i) {
            return Posting{some[i].document, sums[some[i].document] + weight * some[i].value};
          },
          [&](std::size_t, Posting sum) { sums[sum.document] = sum.value; });
    };
    for (; list.size() >= postings_a_line; list = list.subspan(postings_a_line)) {
      if (list.front().document >= end) return list;
      __builtin_prefetch(list.data() + std::min(postings_ahead, list.size()));
      add(list.data(), postings_a_line);
    }
    add(list.data(), list.size());
    return {};
  }

  /// Takes the next term from the rest, and starts to fetch its postings.
  const Term& next_term() {
    const Term& term = rest_.front();
    for (std::size_t at = 0; at < std::min(postings_ahead, term.list.size()); at += postings_a_line)
      __builtin_prefetch(&term.list[at]);
    visits_ += term.list.size();
    rest_ = rest_.subspan(1);
    return term;
  }

  void add_next_term() {
    const Term& term = next_term();
    add_up_to(term.list, term.weight, sums_.size());
  }

  bool is_own(std::uint32_t document) const { return scoring_.skips_own && document == query_; }

  void score(std::uint32_t document, BestNeighbours& best) const {
    if (!is_own(document)) best.offer({document, exact_score(scoring_, query_, document)});
  }

  /// By Cauchy and Schwarz, the terms that are left add at most this much to a score for each unit of a row's share.
  float rest_factor() const { return rest_.empty() ? 0 : rest_.front().rest_length * index_->share_unit(); }
  std::size_t rest_visits() const { return rest_.empty() ? 0 : rest_.front().rest_visits; }

  /// Returns the visits that take as long as a pass over all sums.
  std::size_t pass_cost() const { return sums_.size() / 8; }

  /// Returns the lowest estimate that a document with this score can have.
  float floor_of(double score) const {
    return static_cast<float>(std::clamp<double>(score / slack_, FLT_MIN, FLT_MAX));
  }

  bool may_reach(Posting candidate, float floor) const {
    return candidate.value + rest_factor() * static_cast<float>(index_->shares()[candidate.document]) >= floor;
  }

  /// Moves the sums of the documents in the first lists, of at most `most_visits` postings, to the candidates.
  void take_visited(std::size_t lists, std::size_t most_visits) {
    candidates_.clear();
    for (const Term& term : std::span(terms_).first(lists)) {
      for (const Posting posting : term.list.first(std::min(term.list.size(), most_visits))) {
        if (const float sum = std::exchange(sums_[posting.document], 0); sum > 0)
          candidates_.push_back({posting.document, sum});
      }
      most_visits -= std::min(term.list.size(), most_visits);
    }
  }

  void put_back_candidates() {
    for (const Posting candidate : candidates_) sums_[candidate.document] = candidate.value;
  }

  /// Scores the candidates with the highest sums, which raises the bar for the others. Returns those others.
  std::span<const Posting> score_likeliest(BestNeighbours& best) {
    const std::size_t likely = std::min(candidates_.size(), most_ + 1);
    std::ranges::nth_element(candidates_, candidates_.begin() + likely, std::greater(), &Posting::value);
    score_all(std::span(candidates_).first(likely), best);
    return std::span(candidates_).subspan(likely);
  }

  /// Keeps in `promising_` those of the candidates that may be among the best, and returns their number.
  std::size_t keep_promising(std::span<const Posting> candidates, const BestNeighbours& best) {
    promising_.clear();
    std::ranges::copy_if(candidates, std::back_inserter(promising_),
                         [&, floor = floor_of(best.least())](Posting each) { return may_reach(each, floor); });
    return promising_.size();
  }

  void score_all(std::span<const Posting> candidates, BestNeighbours& best) const {
    const Rows& corpus = scoring_.corpus;
    for (const Posting candidate : candidates) __builtin_prefetch(&corpus.offsets[candidate.document]);
    for (const Posting candidate : candidates) {
      __builtin_prefetch(corpus.columns + corpus.offsets[candidate.document]);
      __builtin_prefetch(corpus.values + corpus.offsets[candidate.document]);
    }
    for (const Posting candidate : candidates) {
      if (may_reach(candidate, floor_of(best.least()))) score(candidate.document, best);
    }
  }

  /// Looks only at the documents in the lists so far, and at the head of those that are left. It gives up, and leaves
  /// the sums as they were, where that would take longer than a pass.
  bool rank_without_a_pass(BestNeighbours& best) {
    take_visited(terms_.size() - rest_.size(), visits_);
    const std::size_t budget = rest_.empty() ? SIZE_MAX : std::max(4 * most_, pass_cost() / score_cost_);
    if (keep_promising(score_likeliest(best), best) <= budget) {
      score_all(promising_, best);
      constexpr float largest_share = 255;
      if (rest_factor() * largest_share < floor_of(best.least()) || score_unvisited(budget, best)) return true;
    }
    put_back_candidates();
    return false;
  }

  /// Returns a score that the best documents reach, from a few that share the query's rarest terms.
  double first_bar(std::size_t added_terms) {
    constexpr std::size_t most_visits = 512;
    take_visited(added_terms, most_visits + most_);
    put_back_candidates();
    trial_.resize(most_);
    BestNeighbours best(trial_, scoring_.least_score);
    score_likeliest(best);
    return best.least();
  }

  /// Moves those sums of a block that may be among the best to the candidates, and zeroes all. Returns the new floor.
  float take_wanted_sums(std::size_t begin, std::size_t end, float floor) {
    for (std::size_t at = begin; at < end; at += sums_a_step) {
      auto [first, bits] = zero_unwanted_sums(sums_.first(end), index_->shares(), rest_factor(), floor, at);
      for (at = first; bits != 0; bits &= bits - 1) {
        const auto document = static_cast<std::uint32_t>(first + std::countr_zero(bits));
        const float sum = std::exchange(sums_[document], 0);
        if (is_own(document)) continue;
        candidates_.push_back({document, sum});
        if (sum <= floor) continue;
        highest_.push_back(sum);
        std::ranges::push_heap(highest_, std::greater());
        if (highest_.size() < most_) continue;
        floor = std::max(floor, floor_of(highest_.front() / slack_));
        std::ranges::pop_heap(highest_, std::greater());
        highest_.pop_back();
      }
    }
    return floor;
  }

  /// Adds the pending terms and reads the sums, block by block, so that each sum comes to L1 only once.
  void pass(float floor) {
    candidates_.clear();
    highest_.clear();
    for (std::size_t begin = 0; begin < sums_.size(); begin += sums_a_block) {
      const std::size_t end = std::min(begin + sums_a_block, sums_.size());
      for (Term& term : pending_) term.list = add_up_to(term.list, term.weight, end);
      floor = take_wanted_sums(begin, end, floor);
    }
  }

  /// Adds terms until those that are left can add little to a usual document, and then reads all sums.
  void rank_by_a_pass(BestNeighbours& best) {
    // The first bar costs some scores, which the postings that it may spare must far outweigh.
    constexpr std::size_t least_gain = 8;
    pending_.clear();
    const std::size_t added_terms = terms_.size() - rest_.size();
    while (has_uncommon_rest()) pending_.push_back(next_term());
    const bool may_skip = rest_visits() > least_gain * most_ * score_cost_;
    const double bar = may_skip ? first_bar(added_terms) : scoring_.least_score;
    // On Wikispeedia's paragraphs and articles, a larger share of the bar leaves too many candidates.
    constexpr double share_of_bar = 0.3;
    while (!rest_.empty() && (!may_skip || rest_factor() * index_->mean_share() > share_of_bar * bar))
      pending_.push_back(next_term());
    pass(floor_of(bar));
    if (keep_promising(score_likeliest(best), best) * score_cost_ > rest_visits() + pass_cost() && !rest_.empty()) {
      // The bound has left too many, so their sums are completed after all.
      for (const Posting candidate : promising_) sums_[candidate.document] = candidate.value;
      while (!rest_.empty()) add_next_term();
      for (Posting& candidate : promising_) candidate.value = sums_[candidate.document];
      std::ranges::fill(sums_, 0);
      candidates_.swap(promising_);
      keep_promising(score_likeliest(best), best);
    }
    score_all(promising_, best);
  }

  /// Scores the documents that have only the terms that are left in common with the query. It walks down all their
  /// lists by value, until no document further down can be among the best. This is Fagin's threshold algorithm.
  bool score_unvisited(std::size_t budget, BestNeighbours& best) {
    if (rest_.size() > budget) return false;
    std::vector<std::span<const Posting>> lists;
    for (const Term& term : rest_) lists.push_back(index_->by_value(term.column));
    // The sums, which are all zero now, mark the documents that need no score any more.
    std::vector<std::uint32_t> marked;
    const auto mark = [&](std::uint32_t document) { sums_[marked.emplace_back(document)] = 1; };
    for (const Posting visited : candidates_) mark(visited.document);
    bool is_done = false;
    for (std::size_t depth = 0; !is_done && marked.size() - candidates_.size() <= budget; ++depth) {
      double most_further_down = 0;
      for (std::size_t i = 0; i < rest_.size(); ++i) {
        if (depth >= lists[i].size()) continue;
        const Posting posting = lists[i][depth];
        most_further_down += static_cast<double>(rest_[i].weight) * posting.value;
        if (sums_[posting.document] != 0) continue;
        mark(posting.document);
        score(posting.document, best);
      }
      is_done = most_further_down == 0 || most_further_down * slack_ < best.least();
    }
    for (const std::uint32_t document : marked) sums_[document] = 0;
    return is_done;
  }

  const Scoring& scoring_;
  std::shared_ptr<SimilarityIndex> index_;
  HostBuffer memory_;
  std::span<float> sums_;  ///< all zeros between queries
  std::size_t score_cost_;
  std::vector<Posting> candidates_;  ///< documents with their sums
  std::vector<Posting> promising_;
  std::vector<float> highest_;  ///< a heap, with the lowest on top
  std::vector<Neighbour> trial_;

  std::size_t query_ = 0;
  std::size_t most_ = 0;
  std::vector<Term> terms_;     ///< by rising number of postings
  std::span<const Term> rest_;  ///< those that have not been added to the sums, and are not pending
  std::vector<Term> pending_;   ///< those that a pass has taken from the rest, with the postings still to add
  std::size_t visits_ = 0;
  /// An estimate is within this factor, which is a little above 1, of what it stands for.
  float slack_ = 1;
};

}  // namespace

MakeRanker tuned_rankers(const Scoring& scoring, const ScaledPostings& postings, std::size_t most) {
  return [&scoring, index = std::make_shared<SimilarityIndex>(scoring, postings, most)] {
    return std::make_unique<TunedRanker>(scoring, index);
  };
}

}  // namespace breakeven::tfidf
