#pragma once

#include <cmath>
#include <map>

#include "harness/runtime/random.hpp"
#include "impls/tfidf/similar.hpp"
#include "tests/support.hpp"

/// The tuned searches leave work out, and must still give the very bits of the CPU's plain search.
namespace breakeven::tfidf::properties {

struct OwnedRows {
  std::vector<std::uint64_t> offsets{0};
  std::vector<std::uint32_t> columns;
  std::vector<float> values;
  std::size_t width = 0;

  void add(const std::map<std::uint32_t, float>& row) {
    for (const auto& [column, value] : row) {
      columns.push_back(column);
      values.push_back(value);
    }
    offsets.push_back(columns.size());
  }

  Rows first(std::size_t rows) const { return {{offsets.data(), rows + 1}, columns.data(), values.data(), width}; }
  Rows all() const { return first(offsets.size() - 1); }
};

/// The seed also picks the corpus's kind: how many terms nearly all rows have, how rare the others are, how many values
/// there are, and how often a row repeats. Few values make many ties.
inline OwnedRows random_rows(std::uint64_t seed, std::size_t rows) {
  const CounterRandom random(seed);
  std::uint64_t draws = 0;
  const auto below = [&](std::uint64_t bound) { return random.below(bound, draws++); };
  const auto one_of = [&](std::initializer_list<std::size_t> choices) {
    return choices.begin()[below(choices.size())];
  };
  const std::size_t common_terms = one_of({0, 1, 1, 2, 6, 30});
  const float common_weight = std::ldexp(1.0F, 1 - static_cast<int>(one_of({0, 2, 4, 12})));
  const std::size_t other_terms = one_of({1, 3, 12});
  const std::size_t levels = one_of({1, 2, 1000});
  const bool is_skewed = below(2) == 0;
  const std::size_t repeats_in_100 = one_of({0, 10, 95});
  OwnedRows result{.width = common_terms + rows * one_of({1, 4, 50})};
  const auto value = [&] { return 1 + static_cast<float>(below(levels)) / static_cast<float>(levels); };
  std::map<std::uint32_t, float> row;
  while (result.offsets.size() <= rows) {
    if (below(100) >= repeats_in_100) {
      row.clear();
      for (std::uint32_t term = 0; term < common_terms; ++term) {
        if (below(100) < 97 - 2 * term) row[term] = common_weight * value();
      }
      for (std::size_t count = below(other_terms + 1); count > 0; --count) {
        const std::uint64_t range = result.width - common_terms;
        row[common_terms + below(is_skewed ? 1 + (range >> below(16)) % range : range)] = value();
      }
    }
    result.add(row);
  }
  return result;
}

inline void require_plain_result(Rows queries, Rows corpus, Search search) {
  const Neighbours found = find_similar(queries, corpus, search);
  search.is_plain = true;
  if (search.backend == Backend::cuda) search.backend = Backend::omp;
  const Neighbours expected = find_similar(queries, corpus, search);
  BOOST_REQUIRE(found.counts == expected.counts);
  for (std::size_t query = 0; query < queries.size(); ++query) {
    const auto is_same = [](Neighbour a, Neighbour b) { return a.document == b.document && a.score == b.score; };
    BOOST_REQUIRE_MESSAGE(std::ranges::equal(found.of(query), expected.of(query), is_same), "query " << query);
  }
}

inline void matches_the_plain_search(Backend backend, std::uint64_t seeds) {
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    BOOST_TEST_CONTEXT("seed " << seed) {
      const OwnedRows rows = random_rows(seed, seed % 8 == 0 ? 40'000 : 3000 + seed);
      require_plain_result(rows.first(150), rows.all(),
                           {.most = std::array<std::size_t, 5>{1, 2, 5, 5, 40}.at(seed % 5),
                            .backend = backend,
                            .threads = 2,
                            .score = seed % 3 == 0 ? Score::dot : Score::cosine,
                            .least_score = seed % 7 == 0 ? 0.5 : 0,
                            .skips_own = seed % 2 == 1});
    }
  }
}

inline void keeps_what_single_precision_would_lose(Backend backend) {
  for (const float odd : {1e-30F, 1e30F, -1.0F, 0.0F}) {
    OwnedRows rows{.width = 3};
    rows.add({{0, odd}, {1, 1}});
    rows.add({{0, odd}, {2, 1}});
    rows.add({{0, 2 * odd}});
    for (const Score score : {Score::cosine, Score::dot}) {
      require_plain_result(rows.all(), rows.all(), {.most = 2, .backend = backend, .score = score, .skips_own = true});
      BOOST_TEST(find_similar(rows.all(), rows.all(), {.most = 3, .backend = backend, .score = score}).counts[0] ==
                 (odd == 0 ? 1 : 3));
    }
  }
}

/// A search that visited the common term's postings for each query would take 10^11 steps here. Returns the rows.
inline OwnedRows copes_with_a_term_in_every_document(Backend backend) {
  constexpr std::uint32_t documents = 300'000;
  OwnedRows rows{.width = documents + 2};
  for (std::uint32_t row = 0; row < documents; ++row) rows.add({{0, 1}, {row + 1, 1}, {row + 2, 1}});
  const Neighbours found = find_similar(rows.all(), rows.all(), {.most = 4, .backend = backend, .skips_own = true});
  const std::vector<std::uint32_t> expected{999, 1001, 0, 1};
  BOOST_TEST(std::ranges::equal(found.of(1000), expected, {}, &Neighbour::document));
  BOOST_TEST(found.left_to_host == (backend == Backend::cuda ? documents : 0));
  return rows;
}

}  // namespace breakeven::tfidf::properties
