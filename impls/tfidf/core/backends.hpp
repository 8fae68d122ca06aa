#pragma once

#include <functional>
#include <span>

#include "impls/tfidf/core/weight.hpp"
#include "impls/tfidf/tfidf.hpp"

/// What the engines share on the host.
namespace breakeven::tfidf {

/// Each backend's factory. In their options, `threads` is never zero.
std::unique_ptr<Engine> make_cpu_paper(const Options& options);
std::unique_ptr<Engine> make_cpu_tuned(const Options& options);
std::unique_ptr<Engine> make_cuda_paper(const Options& options);
std::unique_ptr<DeviceEngine> make_cuda_tuned(const Options& options);

int threads_of(const Options& options);

/// Returns how many documents one of the paper's variants takes at a time.
std::size_t batch_of(const Options& options);

/// No thread or chunk shares a document that is cut into n-grams.
inline constexpr std::size_t longest_with_ngrams = std::size_t{256} << 20;

/// Causes of a DocumentError.
inline constexpr const char* bad_bounds = "its offsets fall, or its last byte is not an ASCII separator";
inline constexpr const char* too_long_for_ngrams = "with n-grams, a document may have at most 256 MiB";
inline constexpr const char* count_too_large = "one term occurs in it more than 2^31 times";

/// Whether a term that is in so many of the documents passes min_df and max_df.
bool has_allowed_frequency(std::uint64_t frequency, std::size_t documents, const Pruning& pruning);

inline double mean_length_of(std::uint64_t all_counts, std::size_t documents) {
  return static_cast<double>(all_counts) / static_cast<double>(documents > 0 ? documents : 1);
}

/// Takes the vocabulary out of a matrix whose columns, which are so many, are kept elsewhere.
void forget_terms(Matrix& matrix, std::size_t columns);

/// Prunes the vocabulary of a matrix with so many documents, and returns each old column's new one. `sum_counts` is
/// called only if the options need that.
std::vector<ColumnOfTerm> prune_terms(Matrix& matrix, std::size_t documents, const Options& options,
                                      const SumCounts& sum_counts);

/// Replaces the matrix's vocabulary with the model's, and returns each old column's new one.
std::vector<ColumnOfTerm> adopt_terms(Matrix& matrix, const Model& model, int threads);

/// Returns each column's total, of a matrix of counts.
std::vector<std::uint64_t> sum_columns(const Matrix& matrix, int threads);

/// Turns a matrix of counts into weights, in place.
void reweigh(Matrix& matrix, const WeighingPlan& plan, int threads);

}  // namespace breakeven::tfidf
