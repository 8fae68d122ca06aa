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

/// Causes of a DocumentError.
inline constexpr const char* bad_bounds = "its offsets fall, or its last byte is not an ASCII separator";
inline constexpr const char* count_too_large = "one term occurs in it more than 2^31 times";

/// Sorts `terms` into the matrix with their frequencies, and returns each one's column. An empty term is left out.
std::vector<std::uint32_t> order_terms(std::span<const std::string_view> terms,
                                       std::span<const std::uint32_t> frequencies, Matrix& matrix, int threads);

/// Prunes the vocabulary of a matrix with so many documents, and returns each old column's new one. `sum_counts`
/// returns each old column's total count, and is called only if the options need that.
std::vector<ColumnOfTerm> prune_terms(Matrix& matrix, std::size_t documents, const Options& options,
                                      const std::function<std::vector<std::uint64_t>()>& sum_counts);

/// Turns a matrix of counts into the weights that the options ask for, pruned, in place.
void reweigh(Matrix& matrix, const Options& options);

}  // namespace breakeven::tfidf
