// A warp takes each row, and goes through it twice: to count what stays, and to write that.
#include "harness/runtime/cuda/block.cuh"
#include "harness/runtime/cuda/scan.hpp"
#include "impls/tfidf/cuda/tuned_reweigh.hpp"

namespace breakeven::tfidf {
namespace {

template <class T>
__device__ T warp_total(T value) {
  return __shfl_sync(whole_warp, warp_inclusive_sum(value), warp_threads - 1);
}

__global__ void add_counts(DeviceMatrix counts, std::uint64_t* totals) {
  if (const std::size_t entry = thread_index(); entry < counts.entries)
    atomic_add(totals + counts.columns[entry], __float_as_uint(counts.values[entry]));
}

/// Writes each row's new length, with a zero after the last, for an exclusive sum to follow.
__global__ void measure_rows(DeviceMatrix counts, const ColumnOfTerm* terms, std::uint64_t* lengths) {
  const std::size_t row = thread_index() / warp_threads;
  if (row > counts.documents) return;
  const std::uint64_t end = counts.row_offsets[min(row + 1, counts.documents)];
  std::uint32_t kept = 0;
  for (std::uint64_t entry = counts.row_offsets[row] + lane_index(); entry < end; entry += warp_threads)
    kept += terms[counts.columns[entry]].idf != 0 ? 1 : 0;
  kept = warp_total(kept);
  if (lane_index() == 0) lengths[row] = kept;
}

__global__ void weigh_kept_entries(DeviceMatrix counts, const ColumnOfTerm* terms, RowFormula formula,
                                   DeviceMatrix weights) {
  const std::size_t row = thread_index() / warp_threads;
  if (row >= counts.documents) return;
  const std::uint64_t begin = counts.row_offsets[row];
  const std::uint64_t end = counts.row_offsets[row + 1];
  std::uint64_t length = 0;
  double sum = 0;
  for (std::uint64_t entry = begin + lane_index(); entry < end; entry += warp_threads) {
    const std::uint32_t count = __float_as_uint(counts.values[entry]);
    length += count;
    // The one weighting that normalises takes nothing from the row's length.
    if (formula.normalises()) sum += formula.part_of_norm(formula.weight(count, 1, terms[counts.columns[entry]].idf));
  }
  const float factor = formula.row_factor(warp_total(length));
  const double to_unit_length = formula.normalises() ? formula.to_unit_length(warp_total(sum)) : 1;

  std::uint64_t place = weights.row_offsets[row];
  for (std::uint64_t first = begin; first < end; first += warp_threads) {
    const std::uint64_t entry = first + lane_index();
    const ColumnOfTerm term = entry < end ? terms[counts.columns[entry]] : ColumnOfTerm{};
    const unsigned keepers = __ballot_sync(whole_warp, term.idf != 0);
    if (term.idf != 0) {
      const float weight = formula.weight(__float_as_uint(counts.values[entry]), factor, term.idf);
      weights.columns[place + rank_among(keepers)] = term.column;
      weights.values[place + rank_among(keepers)] = static_cast<float>(weight * to_unit_length);
    }
    place += __popc(keepers);
  }
}

}  // namespace

std::vector<std::uint64_t> DeviceReweigher::sum_columns(const DeviceMatrix& counts, cudaStream_t stream) {
  std::vector<std::uint64_t> totals(counts.terms);
  launch("add_counts", add_counts, threads_for(counts.entries), stream, counts, totals_.fill(counts.terms, 0, stream));
  copy_async(totals.data(), totals_.data(), totals.size() * sizeof(std::uint64_t), stream);
  synchronize(stream);
  return totals;
}

void DeviceReweigher::weigh_rows(DeviceMatrix& matrix, const WeighingPlan& plan, RowStoreView room,
                                 cudaStream_t stream) {
  const DeviceMatrix counts = matrix;
  const ColumnOfTerm* described = terms_.assign(plan.terms.data(), plan.terms.size(), stream);
  matrix.row_offsets = row_offsets_.reserve(matrix.documents + 1);
  matrix.columns = room.terms;
  matrix.values = reinterpret_cast<float*>(room.counts);
  const Grid grid = threads_for((matrix.documents + 1) * warp_threads);
  launch("measure_rows", measure_rows, grid, stream, counts, described, matrix.row_offsets);
  exclusive_sum(matrix.row_offsets, matrix.documents + 1, scratch_, stream);
  copy_async(&matrix.entries, matrix.row_offsets + matrix.documents, sizeof(matrix.entries), stream);
  synchronize(stream);
  launch("weigh_kept_entries", weigh_kept_entries, grid, stream, counts, described, plan.rows, matrix);
}

}  // namespace breakeven::tfidf
