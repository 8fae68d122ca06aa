#pragma once

#include <array>
#include <functional>
#include <string_view>
#include <vector>

#include "impls/tfidf/matrix.hpp"

/// The options that decide which terms stay, and what they weigh. docs/tfidf.md has the details.
namespace breakeven::tfidf {

/// How a term's frequency tf in a document becomes its weight. df is the number of documents that have the term, and
/// a document's length is the sum of its terms' counts.
///
///     paper:    tf / length x ln(documents / df)
///     sklearn:  tf x (ln((documents + 1) / (df + 1)) + 1), and each row is then scaled to unit length
///     bm25:     tf / (tf + k1 x (1 - b + b x length / mean length)) x ln(1 + (documents - df + 0.5) / (df + 0.5))
enum class Weighting { paper, sklearn, bm25 };
inline constexpr std::array<std::string_view, 3> weighting_names{"paper", "sklearn", "bm25"};

/// What tf is: the term's count, 1 + ln(count), or 1.
enum class TermFrequency { count, sublinear, binary };
inline constexpr std::array<std::string_view, 3> term_frequency_names{"count", "sublinear", "binary"};

/// scikit-learn's idf: as above, without the two ones inside the logarithm, or 1 for every term.
enum class Idf { smooth, plain, none };
inline constexpr std::array<std::string_view, 3> idf_names{"smooth", "plain", "none"};

/// Which length of a row scikit-learn's weighting makes 1: the Euclidean one, the sum of its weights, or none.
enum class Norm { l2, l1, none };
inline constexpr std::array<std::string_view, 3> norm_names{"l2", "l1", "none"};

/// The choices within a Weighting.
struct Formula {
  TermFrequency tf = TermFrequency::count;
  Idf idf = Idf::smooth;  ///< for sklearn
  Norm norm = Norm::l2;   ///< for sklearn
  double k1 = 1.2;        ///< for bm25; at least 0
  double b = 0.75;        ///< for bm25; from 0 to 1

  bool operator==(const Formula&) const = default;
};

/// Returns each column's total count. It takes a pass over the matrix.
using SumCounts = std::function<std::vector<std::uint64_t>()>;

/// Says which terms stay in the matrix. The others still count in a document's length.
struct Pruning {
  std::size_t min_df = 1;        ///< a term must be in at least this many documents
  double max_df = 1;             ///< and in at most this share of them
  std::size_t max_features = 0;  ///< of those, this many with the highest counts stay, ties by bytes; 0 is all
  /// If set, replaces those three. It returns the columns that stay, in rising order. Of the matrix, it may read only
  /// the terms and their frequencies. A word that occurs only within n-grams has a frequency of 0, and never stays.
  std::function<std::vector<std::uint32_t>(const Matrix& terms, std::size_t documents, const SumCounts&)> choose;
};

}  // namespace breakeven::tfidf
