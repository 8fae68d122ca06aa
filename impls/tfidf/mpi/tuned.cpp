// A sample sort of the vocabularies. Each rank owns a range of terms, so the columns are the owners' own, end to end.
#include <algorithm>
#include <numeric>
#include <queue>
#include <ranges>

#include "harness/mpi/message.hpp"
#include "impls/tfidf/cluster.hpp"
#include "impls/tfidf/core/backends.hpp"
#include "impls/tfidf/core/phases.hpp"

namespace breakeven::tfidf {

/// Terms in the order of their bytes, as they travel.
struct TermList {
  std::string text;
  std::vector<std::uint32_t> sizes;
  std::vector<std::uint64_t> frequencies;
  /// The sums of their counts, if the options need those.
  std::vector<std::uint64_t> totals;

  std::size_t size() const { return sizes.size(); }
  void add(std::string_view term, std::uint64_t frequency) {
    text += term;
    sizes.push_back(term.size());
    frequencies.push_back(frequency);
  }
};

auto members_of(MaybeConst<TermList> auto& list) {
  return std::tie(list.text, list.sizes, list.frequencies, list.totals);
}

namespace {

std::uint64_t sum_of(std::span<const std::uint64_t> values) { return std::reduce(values.begin(), values.end()); }

/// Returns where the range of each rank starts among this rank's terms, and where the last ends.
std::vector<std::size_t> owners_ranges(const World& world, const Matrix& terms) {
  constexpr std::size_t samples_a_rank = 64;
  constexpr std::size_t longest_sample = 32;
  // Ranks sample at different places, or those with the same vocabulary would offer the same few terms.
  Names own;
  for (std::size_t i = 0; i < samples_a_rank && terms.terms() > 0; ++i) {
    const std::size_t place = (i * world.size() + world.rank()) * terms.terms() / (samples_a_rank * world.size());
    own.emplace_back(terms.term(place).substr(0, longest_sample));
  }
  Names samples;
  for (Names& some : gather_all(world, own)) std::ranges::move(some, std::back_inserter(samples));
  std::ranges::sort(samples);
  std::vector<std::size_t> starts(world.size() + 1, terms.terms());
  starts.front() = 0;
  const auto columns = std::views::iota(std::uint32_t{0}, static_cast<std::uint32_t>(terms.terms()));
  for (int rank = 1; rank < world.size() && !samples.empty(); ++rank) {
    const std::string_view first = samples[rank * samples.size() / world.size()];
    starts[rank] =
        std::ranges::partition_point(columns, [&](auto at) { return terms.term(at) < first; }) - columns.begin();
  }
  return starts;
}

/// The terms that a rank owns.
struct Owned {
  TermList terms;
  /// For each rank, where the terms that it has sent are among those.
  std::vector<std::vector<std::uint32_t>> places;
};

Owned merge_lists(const std::vector<TermList>& lists) {
  Owned owned{.places = std::vector<std::vector<std::uint32_t>>(lists.size())};
  using Head = std::pair<std::string_view, std::size_t>;
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
  const auto offer = [&](std::size_t list, const char* text) {
    const std::size_t next = owned.places[list].size();
    if (next < lists[list].size()) heads.emplace(std::string_view(text, lists[list].sizes[next]), list);
  };
  for (std::size_t list = 0; list < lists.size(); ++list) offer(list, lists[list].text.data());
  TermList& merged = owned.terms;
  for (std::string_view last; !heads.empty();) {
    const auto [term, list] = heads.top();
    heads.pop();
    if (merged.size() == 0 || term != last) {
      merged.add(last = term, 0);
      merged.totals.push_back(0);
    }
    const std::size_t at = owned.places[list].size();
    merged.frequencies.back() += lists[list].frequencies[at];
    if (!lists[list].totals.empty()) merged.totals.back() += lists[list].totals[at];
    owned.places[list].push_back(merged.size() - 1);
    offer(list, term.data() + term.size());
  }
  return owned;
}

/// Of the survivors of all ranks, keeps the `most` with the highest totals, and of equal ones the first.
void keep_commonest(const World& world, const TermList& terms, std::size_t most,
                    std::vector<std::uint32_t>& survivors) {
  std::vector<std::uint64_t> totals;
  totals.reserve(survivors.size());
  for (const std::uint32_t term : survivors) totals.push_back(terms.totals[term]);
  std::ranges::sort(totals);
  const auto count_above = [&](std::uint64_t total) -> std::uint64_t {
    return totals.end() - std::ranges::upper_bound(totals, total);
  };
  // The lowest total that is kept is the least above which fewer than `most` lie.
  std::uint64_t lowest = 0;
  for (std::uint64_t high = std::ranges::max(gather_all(world, totals.empty() ? 0 : totals.back())); lowest < high;) {
    const std::uint64_t middle = std::midpoint(lowest, high);
    sum_over(world, count_above(middle)) < most ? high = middle : lowest = middle + 1;
  }
  const std::vector<std::uint64_t> ties =
      gather_all(world, static_cast<std::uint64_t>(std::ranges::count(totals, lowest)));
  std::uint64_t kept = sum_over(world, count_above(lowest)) + sum_of(std::span(ties).first(world.rank()));
  std::vector<std::uint32_t> commonest;
  for (const std::uint32_t term : survivors) {
    if (terms.totals[term] > lowest || (terms.totals[term] == lowest && kept++ < most)) commonest.push_back(term);
  }
  survivors = std::move(commonest);
}

class VocabularyMerge {
 public:
  VocabularyMerge(const World& world, Model& model) : world_(world), model_(model) {}

  WeighingPlan plan(Matrix& terms, std::size_t documents, const SumCounts& sum_counts) {
    const Phase phase(phases::merge);
    const Options& options = model_.options;
    const bool needs_totals = options.pruning.max_features > 0 || options.weighting == Weighting::bm25;
    const std::vector<std::uint64_t> totals = needs_totals ? sum_counts() : std::vector<std::uint64_t>();
    model_.documents = sum_over(world_, documents);
    if (options.weighting == Weighting::bm25)
      model_.mean_length = mean_length_of(sum_over(world_, sum_of(totals)), model_.documents);

    const Owned owned = merge_lists(deal(world_, lists_for_owners(terms, totals)));
    const std::vector<ColumnOfTerm> columns = settle_columns(owned.terms);
    std::vector<std::vector<ColumnOfTerm>> answers(world_.size());
    for (int rank = 0; rank < world_.size(); ++rank) {
      for (const std::uint32_t place : owned.places[rank]) answers[rank].push_back(columns[place]);
    }
    WeighingPlan plan{.rows = {options.weighting, options.formula, model_.mean_length}};
    for (const auto& answer : deal(world_, std::move(answers)))
      plan.terms.insert(plan.terms.end(), answer.begin(), answer.end());
    forget_terms(terms, width_);
    return plan;
  }

 private:
  std::vector<TermList> lists_for_owners(const Matrix& terms, std::span<const std::uint64_t> totals) const {
    const std::vector<std::size_t> starts = owners_ranges(world_, terms);
    std::vector<TermList> lists(world_.size());
    for (int rank = 0; rank < world_.size(); ++rank) {
      for (std::size_t column = starts[rank]; column < starts[rank + 1]; ++column) {
        lists[rank].add(terms.term(column), terms.frequencies[column]);
        if (!totals.empty()) lists[rank].totals.push_back(totals[column]);
      }
    }
    return lists;
  }

  /// Prunes the terms that this rank owns, numbers those that stay, and adds them to rank 0's model.
  std::vector<ColumnOfTerm> settle_columns(const TermList& terms) {
    const Pruning& pruning = model_.options.pruning;
    std::vector<std::uint32_t> survivors;
    for (std::uint32_t term = 0; term < terms.size(); ++term) {
      if (has_allowed_frequency(terms.frequencies[term], model_.documents, pruning)) survivors.push_back(term);
    }
    if (pruning.max_features > 0) keep_commonest(world_, terms, pruning.max_features, survivors);
    const std::vector<std::uint64_t> counts = gather_all(world_, std::uint64_t{survivors.size()});
    width_ = sum_of(counts);
    if (width_ > INT32_MAX) throw InputError("a matrix has fewer than 2^31 columns; prune the terms, as by --min-df 2");

    std::vector<ColumnOfTerm> columns(terms.size());
    const std::uint64_t first_column = sum_of(std::span(counts).first(world_.rank()));
    TermList kept;
    for (std::size_t term = 0, start = 0; kept.size() < survivors.size(); start += terms.sizes[term++]) {
      if (term != survivors[kept.size()]) continue;
      columns[term] = {static_cast<std::uint32_t>(first_column + kept.size()),
                       static_cast<float>(idf_of(terms.frequencies[term], model_.documents, model_.options))};
      kept.add(std::string_view(terms.text).substr(start, terms.sizes[term]), terms.frequencies[term]);
    }
    for (const TermList& list : gather(world_, kept)) add_to_model(list);
    return columns;
  }

  void add_to_model(const TermList& list) {
    model_.term_text += list.text;
    for (std::size_t term = 0; term < list.size(); ++term) {
      model_.term_offsets.push_back(model_.term_offsets.back() + list.sizes[term]);
      model_.idf.push_back(idf_of(list.frequencies[term], model_.documents, model_.options));
    }
  }

  const World& world_;
  Model& model_;
  std::size_t width_ = 0;
};

}  // namespace

RankMatrix finish_on_ranks(Engine& engine, const World& world) {
  if (engine.options().pruning.choose) throw InputError("ranks prune only by min_df, max_df and max_features");
  Model model{.options = engine.options()};
  VocabularyMerge merge(world, model);
  Matrix& rows = engine.finish_by(std::bind_front(&VocabularyMerge::plan, &merge));
  return {rows, std::move(model)};
}

}  // namespace breakeven::tfidf
