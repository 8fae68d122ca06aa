#include "impls/tfidf/bench/peer_checks.hpp"

#include <fmt/format.h>

#include <bit>
#include <cstring>
#include <map>
#include <numeric>

#include "impls/tfidf/core/scoring.hpp"
#include "impls/tfidf/tfidf.hpp"

namespace breakeven::tfidf {
namespace {

constexpr std::uint32_t hashed_columns = 1 << 20;

/// Austin Appleby's MurmurHash3 of 32 bits, with the seed 0, by which scikit-learn hashes a term.
std::int32_t murmur_hash(std::string_view text) {
  const auto mixed = [](std::string_view bytes) {
    std::uint32_t word = 0;
    bytes.copy(reinterpret_cast<char*>(&word), sizeof word);
    return std::rotl(word * 0xcc9e2d51, 15) * 0x1b873593;
  };
  std::uint32_t hash = 0;
  const std::size_t size = text.size();
  for (; text.size() >= 4; text.remove_prefix(4)) hash = std::rotl(hash ^ mixed(text), 13) * 5 + 0xe6546b64;
  hash ^= mixed(text) ^ static_cast<std::uint32_t>(size);
  hash = (hash ^ hash >> 16) * 0x85ebca6b;
  hash = (hash ^ hash >> 13) * 0xc2b2ae35;
  return static_cast<std::int32_t>(hash ^ hash >> 16);
}

Matrix hashed(const Matrix& counts) {
  std::vector<std::uint32_t> column_of(counts.terms());
  for (std::size_t term = 0; term < counts.terms(); ++term)
    column_of[term] = std::abs(std::int64_t{murmur_hash(counts.term(term))}) % hashed_columns;
  Matrix result;
  std::vector<std::uint32_t> frequencies(hashed_columns);
  result.row_offsets.append(std::array<std::uint64_t, 1>{0});
  for (std::size_t row = 0; row < counts.documents(); ++row) {
    std::map<std::uint32_t, float> sums;
    for (std::size_t entry = counts.row_offsets[row]; entry < counts.row_offsets[row + 1]; ++entry)
      sums[column_of[counts.columns[entry]]] += counts.values[entry];
    for (const auto& [column, sum] : sums) {
      result.columns.append({&column, 1});
      result.values.append({&sum, 1});
      ++frequencies[column];
    }
    result.row_offsets.append(std::array<std::uint64_t, 1>{result.entries()});
  }
  const Options weighting = sklearn_options();
  for (std::size_t entry = 0; entry < result.entries(); ++entry)
    result.values[entry] *=
        static_cast<float>(idf_of(frequencies[result.columns[entry]], counts.documents(), weighting));
  for (std::size_t row = 0; row < counts.documents(); ++row)
    make_unit_length(
        {result.values.data() + result.row_offsets[row], result.values.data() + result.row_offsets[row + 1]});
  return result;
}

}  // namespace

Check check_hashed_rows(const datasets::MappedTensors& output, const Matrix& counts) {
  Matrix actual;
  actual.row_offsets.append(output.view<std::uint64_t>("row_offsets"));
  actual.columns.append(output.view<std::uint32_t>("columns"));
  actual.values.append(output.view<float>("values"));
  return compare_rows(actual, hashed(counts), 1);
}

Check check_rounded_neighbours(const datasets::MappedTensors& output, const Matrix& matrix, Score score,
                               const Neighbours& expected) {
  const std::span documents = output.view<std::uint32_t>("documents");
  const std::span scores = output.view<float>("scores");
  const std::size_t total = std::reduce(expected.counts.begin(), expected.counts.end(), std::size_t{0});
  if (!std::ranges::equal(output.view<std::uint32_t>("counts"), expected.counts) || documents.size() != total ||
      scores.size() != total)
    return Check::wrong("some document has too many or too few neighbours");
  const auto true_score = [&](std::size_t a, std::size_t b) {
    const double dot = dot_of(matrix, a, matrix, b);
    return score == Score::dot ? dot : cosine(dot, dot_of(matrix, a, matrix, a), dot_of(matrix, b, matrix, b));
  };
  for (std::size_t row = 0, at = 0; row < expected.counts.size(); ++row) {
    // Each of a row's terms adds a rounding to a sum in single precision, and its two lengths add a few more.
    const double share = static_cast<double>(matrix.row_offsets[row + 1] - matrix.row_offsets[row] + 8) * 0x1p-23;
    std::vector<std::uint32_t> met{static_cast<std::uint32_t>(row)};
    for (const Neighbour wanted : expected.of(row)) {
      const auto is_near = [&](double found) { return std::abs(found - wanted.score) <= share * wanted.score; };
      const std::uint32_t other = documents[at];
      if (other >= matrix.documents() || contains(met, other) || !is_near(scores[at]) ||
          !is_near(true_score(row, other))) {
        return Check::wrong(fmt::format("neighbour {} of document {} is {} at {}, not {} at {}", met.size(), row, other,
                                        scores[at], wanted.document, wanted.score));
      }
      met.push_back(other);
      ++at;
    }
  }
  return Check::done();
}

}  // namespace breakeven::tfidf
