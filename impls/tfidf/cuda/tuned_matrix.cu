// Makes the matrix: gives the sorted terms their idf, and then weighs each row and sorts it by column.
#include <utility>

#include "harness/runtime/cuda/block.cuh"
#include "harness/runtime/cuda/scan.hpp"
#include "impls/tfidf/core/phases.hpp"
#include "impls/tfidf/cuda/tuned_matrix.hpp"

namespace breakeven::tfidf {
namespace {

/// Sorting a row takes four words for each entry: a bucket's end, and the entry's column, value and bucket.
constexpr std::size_t words_per_entry = 4;
constexpr unsigned entry_bytes = words_per_entry * sizeof(std::uint32_t);

/// How the rows of one class are sorted.
struct WritingShape {
  unsigned threads;       ///< of a block
  unsigned most_entries;  ///< of a row in this class
};

/// The rows of this class get half a warp each. A row waits for three loads in turn, so more rows must be under way.
constexpr unsigned lanes_a_short_row = warp_threads / 2;
constexpr unsigned entries_a_lane = 4;
constexpr WritingShape short_rows{.threads = 256, .most_entries = lanes_a_short_row * entries_a_lane};
/// It is above every column, and the difference of the two still fits 31 bits.
constexpr std::uint32_t no_column = INT32_MAX;
/// Those of the next classes get a block each, which sorts in shared memory.
constexpr WritingShape medium_rows{.threads = 32, .most_entries = 192};
constexpr WritingShape long_rows{.threads = 256, .most_entries = 1280};
constexpr WritingShape longer_rows{.threads = 512, .most_entries = 3840};
/// A row that fits no block's shared memory is sorted in global memory, where there is no limit.
constexpr WritingShape oversize_rows{.threads = most_block_threads, .most_entries = 0};

struct Lists {
  RowToWrite* rows[row_classes];
  WritingShape shapes[row_classes];
};

Lists shapes_for_device() {
  constexpr unsigned room_for_sums = 1024;
  const unsigned most = (device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) - room_for_sums) / entry_bytes;
  const WritingShape longest_fitting_rows{.threads = most_block_threads, .most_entries = most};
  return {.shapes{short_rows, medium_rows, long_rows, longer_rows, longest_fitting_rows, oversize_rows}};
}

/// Writes each column's frequency, with a zero after the last, for an exclusive sum to follow.
__global__ void measure_terms(VocabularyView terms, const TermKey* keys, Weigher weigher, DeviceMatrix matrix,
                              std::uint64_t* entries_before, Counters* counters) {
  const std::size_t column = thread_index();
  if (column == matrix.terms) entries_before[column] = 0;
  if (column >= matrix.terms) return;
  const std::uint32_t term = keys[column].term;
  const std::uint32_t frequency = terms.frequencies[term];
  entries_before[column] = matrix.frequencies[column] = frequency;
  if (weigher.drops(frequency)) atomicAdd(&counters->zero_terms, 1);
}

__global__ void describe_terms(const TermKey* keys, Weigher weigher, DeviceMatrix matrix,
                               const std::uint64_t* entries_before, TermInMatrix* described) {
  const auto column = static_cast<std::uint32_t>(thread_index());
  if (column >= matrix.terms) return;
  const std::uint32_t term = keys[column].term;
  const double share = static_cast<double>(entries_before[column]) / static_cast<double>(entries_before[matrix.terms]);
  described[term] = {column, static_cast<std::uint32_t>(share * UINT32_MAX), weigher.idf(matrix.frequencies[column])};
}

/// Writes each row's length in the matrix, for an exclusive sum to follow, and lists all but the short rows by class.
__global__ void list_rows(RowStoreView rows, DeviceMatrix matrix, Lists lists, Counters* counters) {
  const auto row = static_cast<std::uint32_t>(thread_index());
  const std::uint32_t length = row < matrix.documents ? rows.lengths[row] : counters->zero_terms;
  if (row <= matrix.documents) matrix.row_offsets[row] = length - counters->zero_terms;
  bool is_listed = length == counters->zero_terms || length <= short_rows.most_entries;
#pragma unroll
  for (int size = 1; size < row_classes; ++size) {
    const bool is_long = size + 1 == row_classes;
    const bool fits = !is_listed && (is_long || length <= lists.shapes[size].most_entries);
    const std::uint32_t place = warp_reserve(&counters->matrix.rows[size], fits ? 1 : 0);
    if (fits) lists.rows[size][place] = {is_long ? atomic_add(&counters->matrix.long_row_entries, length) : 0, row};
    is_listed = is_listed || fits;
  }
}

/// Goes through all rows, and weighs the short ones. An entry's place is the number of columns below its own.
__global__ void weigh_short_rows(RowStoreView rows, const TermInMatrix* described, Weigher weigher,
                                 DeviceMatrix matrix) {
  __shared__ uint4 all_columns[short_rows.threads / lanes_a_short_row][short_rows.most_entries / 4];
  uint4* fours = all_columns[threadIdx.x / lanes_a_short_row];
  const std::size_t row = thread_index() / lanes_a_short_row;
  const unsigned lane = threadIdx.x % lanes_a_short_row;
  std::uint32_t length = 0;
  std::uint64_t start = 0;
  std::uint64_t offset = 0;
  if (row < matrix.documents) {
    length = rows.lengths[row];
    start = rows.starts[row];
    offset = matrix.row_offsets[row];
  }
  if (length > short_rows.most_entries) length = 0;
  if (__all_sync(whole_warp, length == 0) != 0) return;

  std::uint32_t counts[entries_a_lane];
  std::uint32_t terms[entries_a_lane];
  TermInMatrix held[entries_a_lane];
  std::uint64_t kept_tokens = 0;
#pragma unroll
  for (unsigned k = 0; k < entries_a_lane; ++k) {
    const unsigned i = k * lanes_a_short_row + lane;
    terms[k] = i < length ? __ldcs(rows.terms + start + i) : absent;
    counts[k] = i < length ? __ldcs(rows.counts + start + i) : 0;
  }
#pragma unroll
  for (unsigned k = 0; k < entries_a_lane; ++k) held[k] = terms[k] != absent ? described[terms[k]] : TermInMatrix{};
#pragma unroll
  for (unsigned k = 0; k < entries_a_lane; ++k) {
    if (held[k].idf == 0) held[k].column = no_column;
    reinterpret_cast<std::uint32_t*>(fours)[k * lanes_a_short_row + lane] = held[k].column;
    kept_tokens += counts[k];
  }
#pragma unroll
  for (unsigned step = 1; step < lanes_a_short_row; step *= 2)
    kept_tokens += __shfl_xor_sync(whole_warp, kept_tokens, step);
  __syncwarp();

  const float scale = Weigher::scale(kept_tokens);
#pragma unroll
  for (unsigned pair = 0; pair < entries_a_lane; pair += 2) {
    if (pair * lanes_a_short_row >= length) return;
    std::uint32_t ranks[2]{};
#pragma unroll 1
    for (const uint4* four = fours; four < fours + (length + 3) / 4; ++four) {
      const std::uint32_t others[]{four->x, four->y, four->z, four->w};
      // A difference has its top bit set where `other` is the smaller column.
#pragma unroll
      for (const std::uint32_t other : others) {
        ranks[0] += (other - held[pair].column) >> 31;
        ranks[1] += (other - held[pair + 1].column) >> 31;
      }
    }
#pragma unroll
    for (unsigned k = pair; k < pair + 2; ++k) {
      if (held[k].column == no_column) continue;
      __stcs(matrix.columns + offset + ranks[k - pair], held[k].column);
      __stcs(matrix.values + offset + ranks[k - pair], weigher.weight(counts[k], scale, held[k].idf));
    }
  }
}

/// A block weighs a row and bucket-sorts it, with as many buckets as entries. The terms' positions rise with their
/// columns and spread evenly, so a bucket holds about one entry, and each finds its place by looking at the others
/// there.
template <bool in_shared_memory>
__global__ void __launch_bounds__(most_block_threads)
    weigh_rows(const RowToWrite* list, RowStoreView rows, const TermInMatrix* described, Weigher weigher,
               DeviceMatrix matrix, std::uint32_t* scratch) {
  extern __shared__ uint4 shared_memory[];
  const RowToWrite job = list[blockIdx.x];
  const std::uint32_t length = rows.lengths[job.row];
  const std::uint32_t* terms = rows.terms + rows.starts[job.row];
  const std::uint32_t* counts = rows.counts + rows.starts[job.row];
  const std::uint64_t offset = matrix.row_offsets[job.row];
  std::uint32_t* ends = in_shared_memory ? reinterpret_cast<std::uint32_t*>(shared_memory)
                                         : scratch + words_per_entry * job.scratch_entry;
  std::uint32_t* columns = ends + length;
  std::uint32_t* buckets = columns + length;
  auto* values = reinterpret_cast<float*>(buckets + length);

  // Scattered reads limit this kernel's speed, so each thread keeps its first terms in registers for the second pass.
  constexpr unsigned most_held = 5;
  TermInMatrix held[most_held];
#pragma unroll
  for (unsigned k = 0; k < most_held; ++k) {
    if (const std::uint32_t i = k * blockDim.x + threadIdx.x; i < length) held[k] = described[__ldcs(terms + i)];
  }
  const auto for_each_entry = [&](auto visit) {
#pragma unroll
    for (unsigned k = 0; k < most_held; ++k) {
      if (const std::uint32_t i = k * blockDim.x + threadIdx.x; i < length) visit(held[k], counts[i]);
    }
#pragma unroll 2
    for (std::uint32_t i = most_held * blockDim.x + threadIdx.x; i < length; i += blockDim.x)
      visit(described[terms[i]], counts[i]);
  };

  for (std::uint32_t i = threadIdx.x; i < length; i += blockDim.x) ends[i] = 0;
  __syncthreads();
  std::uint64_t kept_tokens = 0;
  for_each_entry([&](TermInMatrix term, std::uint32_t count) {
    kept_tokens += count;
    if (term.idf != 0) atomicAdd(ends + __umulhi(term.position, length), 1);
  });
  const float scale = Weigher::scale(block_sum(kept_tokens).total);
  __syncthreads();

  const std::uint32_t share = (length + blockDim.x - 1) / blockDim.x | 1;  // odd, so that threads use different banks
  const std::uint32_t first = min(length, threadIdx.x * share);
  const std::uint32_t last = min(length, first + share);
  std::uint32_t own = 0;
  for (std::uint32_t i = first; i < last; ++i) own += ends[i];
  auto [start, size] = block_sum(own);
  for (std::uint32_t i = first; i < last; ++i) {
    const std::uint32_t count = ends[i];
    ends[i] = start;
    start += count;
  }
  __syncthreads();

  for_each_entry([&](TermInMatrix term, std::uint32_t count) {
    if (term.idf == 0) return;
    const std::uint32_t bucket = __umulhi(term.position, length);
    const std::uint32_t place = atomicAdd(ends + bucket, 1);
    columns[place] = term.column;
    buckets[place] = bucket;
    values[place] = weigher.weight(count, scale, term.idf);
  });
  __syncthreads();

  for (std::uint32_t i = threadIdx.x; i < size; i += blockDim.x) {
    const std::uint32_t bucket = buckets[i];
    const std::uint32_t column = columns[i];
    std::uint32_t rank = bucket == 0 ? 0 : ends[bucket - 1];
#pragma unroll 1
    for (std::uint32_t other = rank, end = ends[bucket]; other < end; ++other) rank += columns[other] < column ? 1 : 0;
    __stcs(matrix.columns + offset + rank, column);
    __stcs(matrix.values + offset + rank, values[i]);
  }
}

}  // namespace

void MatrixWriter::start_sorting(VocabularyView terms, std::size_t most_terms) {
  is_sorting_ = true;
  sorting_.fork(state_.stream);
  device_phase(phases::order, sorting_.get(), 0,
               [&] { sorter_.sort(terms, state_.device(), most_terms, sorting_.get()); });
}

void MatrixWriter::stop_sorting() {
  if (std::exchange(is_sorting_, false)) synchronize(sorting_.get());
}

void MatrixWriter::order_terms(VocabularyView terms, Weigher weigher, DeviceMatrix& matrix) {
  cudaStream_t stream = state_.stream;
  const std::uint32_t count = state_->terms;
  const bool is_beside = std::exchange(is_sorting_, false);
  if (!is_beside) sorter_.sort(terms, state_.device(), count, stream);
  const SortedTerms sorted = sorter_.spell_out(terms, count, state_->term_bytes, is_beside ? sorting_.get() : stream);
  if (is_beside) sorting_.join(stream);
  matrix.terms = count;
  matrix.term_bytes = state_->term_bytes;
  matrix.term_offsets = sorted.offsets;
  matrix.term_text = sorted.text;
  matrix.frequencies = frequencies_.reserve(count);
  std::uint64_t* entries_before = entries_before_.reserve(count + 1);
  launch("measure_terms", measure_terms, threads_for(count + 1), stream, terms, sorted.keys, weigher, matrix,
         entries_before, state_.device());
  exclusive_sum(entries_before, count + 1, scratch_, stream);
  launch("describe_terms", describe_terms, threads_for(count), stream, sorted.keys, weigher, matrix, entries_before,
         described_.reserve(count));
}

void MatrixWriter::write_rows(RowStoreView rows, std::size_t count, std::size_t entries, Weigher weigher,
                              DeviceMatrix& matrix) {
  cudaStream_t stream = state_.stream;
  matrix.documents = count;
  matrix.row_offsets = row_offsets_.reserve(count + 1);
  matrix.columns = columns_.reserve(entries);
  matrix.values = values_.reserve(entries);
  Lists lists = shapes_for_device();
  for (int size = 1; size < row_classes; ++size) lists.rows[size] = lists_.at(size).reserve(count);
  state_.zero(&state_.device()->matrix);
  launch("list_rows", list_rows, threads_for(count + 1), stream, rows, matrix, lists, state_.device());
  state_.request();
  exclusive_sum(matrix.row_offsets, count + 1, scratch_, stream);
  launch("weigh_short_rows", weigh_short_rows, threads_for(count * lanes_a_short_row, short_rows.threads), stream, rows,
         described_.data(), weigher, matrix);
  state_.receive();

  matrix.entries = entries - count * state_->zero_terms;
  std::uint32_t* scratch = long_row_scratch_.reserve(words_per_entry * state_->matrix.long_row_entries);
  state_.side_by_side(state_->matrix.rows, [&](std::size_t size, cudaStream_t own_stream) {
    const WritingShape shape = lists.shapes[size];
    const Grid grid{state_->matrix.rows[size], shape.threads, std::size_t{shape.most_entries} * entry_bytes};
    launch("weigh_rows", shape.most_entries > 0 ? weigh_rows<true> : weigh_rows<false>, grid, own_stream,
           lists.rows[size], rows, described_.data(), weigher, matrix, scratch);
  });
}

}  // namespace breakeven::tfidf
