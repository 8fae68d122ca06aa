// The plain search adds up every product in double precision, and looks at every sum.
#include "harness/runtime/host/groups.hpp"
#include "impls/tfidf/core/scoring.hpp"

namespace breakeven::tfidf {
namespace {

class PlainRanker final : public Ranker {
 public:
  PlainRanker(const Scoring& scoring, std::shared_ptr<const Postings> postings)
      : scoring_(scoring), postings_(std::move(postings)), sums_(scoring.corpus.size()) {}

  std::size_t rank(std::size_t query, std::span<Neighbour> room) override {
    const std::vector<double>& squares = scoring_.squares;
    if (squares.empty()) return rank_by(query, room, [](double dot, std::uint32_t, double) { return dot; });
    return rank_by(query, room,
                   [&, square = scoring_.query_squares[query]](double dot, std::uint32_t other, double least) {
                     // Comparing squares spares most candidates the root and the division. The margin is far wider than
                     // any rounding.
                     constexpr double margin = 1 - 1e-9;
                     const bool is_hopeless = dot <= 0 || dot * dot <= margin * least * least * square * squares[other];
                     return is_hopeless ? 0 : cosine(dot, square, squares[other]);
                   });
  }

 private:
  /// `score_of(dot, other, least)` gives the score of the document `other`. It may give 0 for one below `least`.
  template <class ScoreOf>
  std::size_t rank_by(std::size_t query, std::span<Neighbour> room, const ScoreOf& score_of) {
    std::size_t visits = 0;
    for_each_list(query, [&](double value, std::span<const Posting> list) {
      visits += list.size();
      in_groups(
          list.size(), [&](std::size_t i) { return list[i].document; },
          [&, sums = sums_.data()](std::size_t i, std::uint32_t other) { sums[other] += value * list[i].value; });
    });
    if (scoring_.skips_own && query < sums_.size()) sums_[query] = 0;

    BestNeighbours best(room, scoring_.least_score);
    const auto offer = [&](std::uint32_t other) {
      best.offer({other, score_of(std::exchange(sums_[other], 0), other, best.least())});
    };
    if (visits >= sums_.size() / 2) {
      for (std::uint32_t other = 0; other < sums_.size(); ++other) offer(other);
    } else {
      for_each_list(query, [&](double, std::span<const Posting> list) {
        for (const Posting posting : list) offer(posting.document);
      });
    }
    return best.finish();
  }

  template <class Visit>
  void for_each_list(std::size_t query, const Visit& visit) const {
    const Rows& queries = scoring_.queries;
    const Posting* all = postings_->all.data();
    for (std::size_t entry = queries.offsets[query]; entry < queries.offsets[query + 1]; ++entry) {
      const std::uint64_t* offsets = &postings_->offsets[queries.columns[entry]];
      visit(queries.values[entry], {all + offsets[0], all + offsets[1]});
    }
  }

  const Scoring& scoring_;
  std::shared_ptr<const Postings> postings_;
  std::vector<double> sums_;  ///< all zeros between queries
};

}  // namespace

MakeRanker plain_rankers(const Scoring& scoring, int threads) {
  return [&scoring, postings = std::make_shared<const Postings>(scoring.corpus, threads)] {
    return std::make_unique<PlainRanker>(scoring, postings);
  };
}

}  // namespace breakeven::tfidf
