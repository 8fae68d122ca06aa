// The steps of the tuned trainer that decide what is multiplied: drawing, scoring and listing each word's documents.
#include "impls/ssi/cuda/tuned_kernels.cuh"

namespace breakeven::ssi::tuned {
namespace {

constexpr unsigned block_threads = 128;
constexpr unsigned score_warps = 16;

/// Cuts a sparse row into pieces of about equal size. The whole warp calls it.
__device__ void add_pieces(const Pieces& pieces, std::uint64_t first, std::uint32_t size, std::uint32_t dense_row) {
  const std::uint32_t count = piece_count(size);
  Piece* piece = pieces.pieces + warp_reserve(pieces.count, count);
  cut_row(first, size, count, [&](std::uint64_t start, std::uint32_t taken) { *piece++ = {start, taken, dense_row}; });
}

/// A thread draws each document of each triple. The first thread to claim a document gives it its place and its pieces,
/// and the warp then sets that place's semantic vector to b and its gradient to zero.
__global__ void tuned_draw(Batch batch, TripleSampler sampler, std::uint64_t first, SparseRows documents,
                           DeviceModel model, Pieces pieces, std::uint32_t* next_count) {
  const auto own = static_cast<std::uint32_t>(thread_index());
  if (own == 0) *next_count = 0;
  bool is_first = false;
  std::uint32_t place = 0;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  if (own < 3 * batch.triples) {
    const Triple triple = sampler(first + own / 3);
    const std::uint32_t document = own % 3 == 0 ? triple.query : own % 3 == 1 ? triple.relevant : triple.other;
    begin = documents.offsets[document];
    end = documents.ends[document];
    const std::uint64_t wanted = std::uint64_t{batch.stamp} << 32 | (batch.places_are_documents ? document : own);
    std::uint64_t claim = batch.claims[document];
    if (claim >> 32 != batch.stamp) {
      const std::uint64_t found = atomic_swap_if(&batch.claims[document], claim, wanted);
      is_first = found == claim;
      claim = is_first ? wanted : found;
    }
    batch.places[own] = place = static_cast<std::uint32_t>(claim);
  }
  add_pieces(pieces, begin, is_first ? static_cast<std::uint32_t>(end - begin) : 0, place);

  const unsigned firsts = __ballot_sync(whole_warp, is_first);
  for (unsigned start = 0; start < model.stride; start += 4 * warp_threads) {
    const unsigned column = start + 4 * lane_index();
    const float4 bias = four_at(model.bias() + min(column, model.stride - 4));
    for (unsigned left = firsts; left != 0; left &= left - 1) {
      const std::size_t at = std::size_t{__shfl_sync(whole_warp, place, __ffs(left) - 1)} * model.stride + column;
      if (column >= model.stride) continue;
      *reinterpret_cast<float4*>(batch.semantic + at) = bias;
      *reinterpret_cast<float4*>(batch.gradients + at) = {};
    }
  }
}

__global__ void tuned_start_at_bias(float* semantic, std::size_t floats, DeviceModel model) {
  if (thread_index() < floats) semantic[thread_index()] = model.bias()[thread_index() % model.stride];
}

/// Takes three semantic vectors. The whole warp calls it, and each lane gets the result.
__device__ float lead_of(const float* query, const float* relevant, const float* other, unsigned dimensions) {
  float lead = 0;
  for (unsigned column = 4 * lane_index(); column < dimensions; column += 4 * warp_threads) {
    const float4 q = four_at(query + column);
    const float4 a = four_at(relevant + column);
    const float4 b = four_at(other + column);
    lead += q.x * (a.x - b.x) + q.y * (a.y - b.y) + q.z * (a.z - b.z) + q.w * (a.w - b.w);
  }
  return __shfl_sync(whole_warp, warp_inclusive_sum(lead), warp_threads - 1);
}

__global__ void tuned_find_leads(const Triple* triples, std::size_t count, const float* semantic, DeviceModel model,
                                 float* leads) {
  if (warp_index() >= count) return;
  const Triple triple = triples[warp_index()];
  const auto row = [&](std::size_t place) { return semantic + place * model.stride; };
  const float lead = lead_of(row(triple.query), row(triple.relevant), row(triple.other), model.dimensions);
  if (lane_index() == 0) leads[warp_index()] = lead;
}

/// A warp scores each triple. One address takes an atomic add only every 10 ns, so a block sums its steps for b first.
__global__ void __launch_bounds__(score_warps* warp_threads)
    tuned_score(Batch batch, DeviceModel model, float margin, float bias_rate) {
  constexpr unsigned columns_at_a_time = 4 * warp_threads;
  __shared__ float4 differences[score_warps][warp_threads];
  const bool is_triple = warp_index() < batch.triples;
  const std::uint32_t* places = batch.places + (is_triple ? 3 * warp_index() : 0);
  const std::size_t query = std::size_t{places[0]} * model.stride;
  const std::size_t relevant = std::size_t{places[1]} * model.stride;
  const std::size_t other = std::size_t{places[2]} * model.stride;
  const auto difference_at = [&](unsigned column) {
    const float4 a = four_at(batch.semantic + relevant + column);
    const float4 b = four_at(batch.semantic + other + column);
    return float4{a.x - b.x, a.y - b.y, a.z - b.z, a.w - b.w};
  };

  const float lead =
      lead_of(batch.semantic + query, batch.semantic + relevant, batch.semantic + other, model.dimensions);
  const bool falls_short = !(lead >= margin) && is_triple;
  const int updates = __syncthreads_count(falls_short && lane_index() == 0);
  if (updates == 0) return;
  if (threadIdx.x == 0) atomic_add(&batch.tally->updates, updates);
  if (falls_short && lane_index() < 3) batch.moved[places[lane_index()]] = batch.stamp;

  for (unsigned start = 0; start < model.dimensions; start += columns_at_a_time) {
    const unsigned column = start + 4 * lane_index();
    float4 difference{};
    if (falls_short && column < model.dimensions) {
      const float4 q = four_at(batch.semantic + query + column);
      difference = difference_at(column);
      add_to(batch.gradients + query + column, 1, difference);
      add_to(batch.gradients + relevant + column, 1, q);
      add_to(batch.gradients + other + column, -1, q);
    }
    if (bias_rate == 0) continue;
    // b gets the query's gradient alone, as those of the other two documents cancel.
    differences[threadIdx.x / warp_threads][lane_index()] = difference;
    __syncthreads();
    if (threadIdx.x < warp_threads && column < model.dimensions) {
      for (unsigned warp = 1; warp < score_warps; ++warp) accumulate(difference, 1, differences[warp][lane_index()]);
      add_to(model.bias() + column, bias_rate, difference);
    }
    __syncthreads();
  }
}

/// In both of these, a block takes each document.
__global__ void tuned_count_documents(SparseRows documents, std::uint64_t* counts) {
  const std::uint64_t end = documents.ends[blockIdx.x];
  for (std::uint64_t i = documents.offsets[blockIdx.x] + threadIdx.x; i < end; i += blockDim.x)
    atomic_add(&counts[documents.indices[i]], 1);
}

__global__ void tuned_list_documents(SparseRows documents, std::uint64_t* cursors, Pieces pieces) {
  const std::uint64_t end = documents.ends[blockIdx.x];
  for (std::uint64_t i = documents.offsets[blockIdx.x] + threadIdx.x; i < end; i += blockDim.x) {
    const std::uint64_t at = atomic_add(&cursors[documents.indices[i]], 1);
    pieces.indices[at] = blockIdx.x;
    pieces.weights[at] = documents.weights[i];
  }
}

/// Turns each word's count into the start of its list. The lists' order does not matter, so no scan is needed.
__global__ void tuned_place_words(std::uint32_t words, std::uint64_t* cursors, Pieces pieces) {
  const auto word = static_cast<std::uint32_t>(thread_index());
  const std::uint64_t count = word < words ? cursors[word] : 0;
  const std::uint64_t first = warp_reserve(&cursors[words], count);
  if (word < words) cursors[word] = first;
  add_pieces(pieces, first, static_cast<std::uint32_t>(count), word);
}

}  // namespace

void draw(const Batch& batch, TripleSampler sampler, std::uint64_t first, SparseRows documents, DeviceModel model,
          const Pieces& pieces, std::uint32_t* next_count, cudaStream_t stream) {
  launch("tuned_draw", tuned_draw, threads_for(3 * batch.triples, block_threads), stream, batch, sampler, first,
         documents, model, pieces, next_count);
}

void score(const Batch& batch, DeviceModel model, float margin, float bias_rate, cudaStream_t stream) {
  launch("tuned_score", tuned_score, threads_for(batch.triples * warp_threads, score_warps * warp_threads), stream,
         batch, model, margin, bias_rate);
}

void start_at_bias(float* semantic, std::size_t count, DeviceModel model, cudaStream_t stream) {
  const std::size_t floats = count * model.stride;
  launch("tuned_start_at_bias", tuned_start_at_bias, threads_for(floats), stream, semantic, floats, model);
}

void find_leads(const Triple* triples, std::size_t count, const float* semantic, DeviceModel model, float* leads,
                cudaStream_t stream) {
  launch("tuned_find_leads", tuned_find_leads, threads_for(count * warp_threads), stream, triples, count, semantic,
         model, leads);
}

void count_documents(SparseRows documents, std::uint64_t* counts, cudaStream_t stream) {
  launch("tuned_count_documents", tuned_count_documents, {documents.rows, block_threads}, stream, documents, counts);
}

void transpose(SparseRows documents, std::uint32_t words, std::uint64_t* cursors, const Pieces& pieces,
               cudaStream_t stream) {
  count_documents(documents, cursors, stream);
  launch("tuned_place_words", tuned_place_words, threads_for(words), stream, words, cursors, pieces);
  launch("tuned_list_documents", tuned_list_documents, {documents.rows, block_threads}, stream, documents, cursors,
         pieces);
}

}  // namespace breakeven::ssi::tuned
