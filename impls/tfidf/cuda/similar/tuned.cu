// A block takes one query at a time. It adds the products, rounded up to integers, to a few thousand counters in shared
// memory, each of which stands for many documents. No product is negative, so a counter is an upper bound for each of
// them. Only a document whose counter reaches the *bar*, the score of the last of the best so far, is scored exactly.
#include "harness/runtime/cuda/block.cuh"
#include "impls/tfidf/cuda/similar/search.hpp"

namespace breakeven::tfidf {
namespace {

constexpr unsigned query_threads = most_tuned_terms;
constexpr unsigned query_warps = query_threads / warp_threads;
constexpr unsigned queries_a_multiprocessor = 4;
constexpr unsigned score_counters = 8192;
/// The documents are taken in ranges that have about this many postings. More would fill the counters with noise.
constexpr unsigned visits_a_range = 2 * score_counters;
/// A thread loads this many postings before it uses the first.
constexpr unsigned postings_in_flight = 4;
constexpr unsigned visits_a_round = postings_in_flight * query_threads;
/// No candidate is added once there are this many, but every thread may be adding one just then.
constexpr unsigned enough_candidates = 2 * most_tuned_neighbours;
constexpr unsigned most_candidates = enough_candidates + query_threads;
constexpr unsigned candidate_slots = 2 * most_candidates;
constexpr std::uint32_t empty_slot = ~0U;
/// The longest lists are left out while they can add no more than this share of the bar to any score.
constexpr float skipped_share_of_bar = 0.25F;
/// More than all the roundings of single precision in a sum over a query's terms.
constexpr float estimate_slack = 1.001F;

/// What is left of a term's postings.
struct QueryTerm {
  const Posting* postings;
  std::uint32_t size;
  float weight;
};

struct QueryMemory {
  alignas(16) std::uint32_t counters[score_counters];
  /// The query, by rising column.
  std::uint32_t columns[most_tuned_terms];
  float values[most_tuned_terms];
  /// Its terms from the rarest on, and the most that each adds to a score.
  QueryTerm terms[most_tuned_terms];
  float bounds[most_tuned_terms];
  /// The postings that a walk visits are numbered through all terms, and this is where each term's end.
  std::uint32_t visit_ends[most_tuned_terms];
  /// The first `scored` candidates are the best so far, in order. `slots` is a hash set of all.
  std::uint32_t candidates[most_candidates];
  double scores[most_candidates];
  std::uint32_t slots[candidate_slots];
  std::uint32_t candidate_count;
  std::uint32_t query;
};

/// The search for one query. The whole block calls each function, unless its comment says otherwise.
class QuerySearch {
 public:
  __device__ QuerySearch(const DeviceSearch& search, std::uint32_t query, QueryMemory& memory)
      : search_(search), query_(query), memory_(memory), bar_(search.least_score) {}

  /// Returns the query's count.
  __device__ std::uint32_t run(const float* largest) {
    const std::uint64_t* offsets = search_.queries.offsets + query_;
    if (offsets[1] - offsets[0] > most_tuned_terms) return open_query;
    term_count_ = static_cast<unsigned>(offsets[1] - offsets[0]);
    load_terms(offsets[0], largest);
    if (visits_ == 0) return 0;

    start_walk(threadIdx.x < term_count_ ? memory_.terms[threadIdx.x].size : 0);
    add_up(min(visits_, visits_a_round));
    score_likeliest();
    if (!skip_longest_lists()) return query_for_the_host;

    const std::uint32_t documents = search_.corpus.size;
    const std::uint32_t ranges = min(visits_ / visits_a_range, documents / score_counters) + 1;
    for (std::uint32_t range = 1; range <= ranges; ++range) {
      const std::uint32_t own_visits = postings_before(std::uint64_t{documents} * range / ranges);
      start_walk(own_visits);
      add_up(visits_);
      if (range == 1) score_likeliest();
      score_promising();
      if (own_visits == 0) continue;
      memory_.terms[threadIdx.x].postings += own_visits;
      memory_.terms[threadIdx.x].size -= own_visits;
    }
    if (threadIdx.x < scored_) {
      search_.neighbours[std::size_t{query_} * search_.most + threadIdx.x] = {memory_.candidates[threadIdx.x],
                                                                              memory_.scores[threadIdx.x]};
    }
    return scored_;
  }

 private:
  __device__ void load_terms(std::uint64_t first_entry, const float* largest) {
    QueryTerm term{};
    float bound = 0;
    if (threadIdx.x < term_count_) {
      const std::uint32_t column = memory_.columns[threadIdx.x] = search_.queries.columns[first_entry + threadIdx.x];
      const float value = memory_.values[threadIdx.x] = search_.queries.values[first_entry + threadIdx.x];
      const std::uint64_t* offsets = search_.posting_offsets + column;
      const double length = search_.queries.squares == nullptr ? 1 : sqrt(search_.queries.squares[query_]);
      term = {search_.postings + offsets[0], static_cast<std::uint32_t>(offsets[1] - offsets[0]),
              static_cast<float>(value / length)};
      bound = term.weight * largest[column];
      memory_.visit_ends[threadIdx.x] = term.size;
    }
    empty_slots();
    if (threadIdx.x == 0) memory_.candidate_count = 0;
    __syncthreads();
    if (threadIdx.x < term_count_) {
      unsigned rank = 0;
      for (unsigned other = 0; other < term_count_; ++other)
        rank += memory_.visit_ends[other] < term.size + (other < threadIdx.x ? 1 : 0) ? 1 : 0;
      memory_.terms[rank] = term;
      memory_.bounds[rank] = bound;
    }
    __syncthreads();
    float highest_score = 0;
    for (unsigned i = 0; i < term_count_; ++i) {
      highest_score += memory_.bounds[i];
      visits_ += memory_.terms[i].size;
    }
    // A counter cannot overflow even if all its documents have the highest score.
    const std::uint32_t documents_a_counter = search_.corpus.size / score_counters + 1;
    units_ = static_cast<float>(min((1U << 31) / documents_a_counter, 1U << 22)) / highest_score;
  }

  /// Leaves out the terms that can add little. Returns false if the rest suit the host.
  __device__ bool skip_longest_lists() {
    while (term_count_ > 1 && skipped_ + memory_.bounds[term_count_ - 1] <= skipped_share_of_bar * bar_)
      skipped_ += memory_.bounds[--term_count_];
    Visits visits;
    for (unsigned i = 0; i < term_count_; ++i) visits.add(memory_.terms[i].size, search_.corpus.size);
    visits_ = static_cast<std::uint32_t>(visits.all);
    return !visits.suit_the_host();
  }

  /// Returns how many of what is left of this thread's term's postings lie before a document.
  __device__ std::uint32_t postings_before(std::uint32_t document) const {
    if (threadIdx.x >= term_count_) return 0;
    const QueryTerm term = memory_.terms[threadIdx.x];
    if (document == search_.corpus.size) return term.size;
    std::uint32_t low = 0;
    for (std::uint32_t high = term.size; low < high;) {
      const std::uint32_t middle = (low + high) / 2;
      if (term.postings[middle].document < document)
        low = middle + 1;
      else
        high = middle;
    }
    return low;
  }

  /// Zeroes the counters, and makes the walks visit so many postings of this thread's term.
  __device__ void start_walk(std::uint32_t own_visits) {
    for (unsigned i = threadIdx.x; i < score_counters / 4; i += query_threads)
      reinterpret_cast<uint4*>(memory_.counters)[i] = {};
    const BlockSum<std::uint32_t> sum = block_sum(own_visits);
    memory_.visit_ends[threadIdx.x] = sum.before + own_visits;
    visits_ = sum.total;
    __syncthreads();
  }

  /// Loads this thread's postings of the round that starts at `first`, each multiplied by its term's weight. `term`
  /// carries on from round to round. Past the last visit, the document is empty_slot.
  __device__ void load_round(std::uint32_t first, unsigned& term, Posting (&products)[postings_in_flight]) const {
    float weights[postings_in_flight]{};
#pragma unroll
    for (unsigned k = 0; k < postings_in_flight; ++k) {
      const std::uint32_t visit = first + k * query_threads + threadIdx.x;
      products[k] = {empty_slot, 0};
      if (visit >= visits_) continue;
      while (visit >= memory_.visit_ends[term]) ++term;
      const QueryTerm list = memory_.terms[term];
      products[k] = list.postings[visit - (term == 0 ? 0 : memory_.visit_ends[term - 1])];
      weights[k] = list.weight;
    }
#pragma unroll
    for (unsigned k = 0; k < postings_in_flight; ++k) products[k].value *= weights[k];
  }

  __device__ std::uint32_t& counter_of(std::uint32_t document) const {
    return memory_.counters[document % score_counters];
  }

  __device__ void add_up(std::uint32_t visits) {
    unsigned term = 0;
    for (std::uint32_t first = 0; first < visits; first += visits_a_round) {
      Posting products[postings_in_flight];
      load_round(first, term, products);
#pragma unroll
      for (const Posting product : products) {
        if (product.document != empty_slot)
          atomic_add(&counter_of(product.document), static_cast<std::uint32_t>(product.value * units_) + 1);
      }
    }
    __syncthreads();
  }

  /// Raises the bar with the documents of the first round, which is of the rarest terms, that have high counters.
  __device__ void score_likeliest() {
    unsigned term = 0;
    Posting products[postings_in_flight];
    load_round(0, term, products);
    std::uint64_t best = 0;  // a counter, and its document below that
#pragma unroll
    for (const Posting product : products) {
      if (product.document != empty_slot && !is_own(product.document))
        best = max(best, std::uint64_t{counter_of(product.document)} << 32 | product.document);
    }
    // Other warps often have the same best documents, so a warp goes on until it has added its own share.
    const unsigned share = search_.most / query_warps + 2;
    for (unsigned added = 0, tried = 0; added < share && tried < 4 * share; ++tried) {
      std::uint64_t in_warp = best;
      for (unsigned step = warp_threads / 2; step > 0; step /= 2)
        in_warp = max(in_warp, __shfl_xor_sync(whole_warp, in_warp, step));
      if (in_warp == 0) break;
      if (best == in_warp) best = 0;
      const bool is_new = lane_index() == 0 && offer(static_cast<std::uint32_t>(in_warp)) == Offer::added;
      added += __ballot_sync(whole_warp, is_new) != 0 ? 1 : 0;
    }
    __syncthreads();
    score_candidates();
  }

  /// Returns the lowest counter that a document can have if its score reaches the bar.
  __device__ std::uint32_t least_counter() const {
    const double units = (bar_ / estimate_slack - skipped_ * estimate_slack) * units_;
    return static_cast<std::uint32_t>(fmin(fmax(units, 0.0), double{~0U}));
  }

  __device__ void score_promising() {
    unsigned term = 0;
    std::uint32_t least = least_counter();
    for (std::uint32_t first = 0; first < visits_; first += visits_a_round) {
      Posting products[postings_in_flight];
      load_round(first, term, products);
      for (;;) {
        bool must_wait = false;
#pragma unroll
        for (Posting& product : products) {
          if (product.document == empty_slot || counter_of(product.document) < least) continue;
          if (!is_own(product.document) && offer(product.document) == Offer::no_room)
            must_wait = true;
          else
            product.document = empty_slot;
        }
        if (__syncthreads_or(must_wait) == 0) break;
        score_candidates();
        least = least_counter();
      }
    }
    score_candidates();
  }

  enum class Offer { added, known, no_room };

  /// Makes a document a candidate. Any thread may call it.
  __device__ Offer offer(std::uint32_t document) const {
    if (atomicOr(&memory_.candidate_count, 0) >= enough_candidates) return Offer::no_room;
    if (!put_into_slot(document)) return Offer::known;
    memory_.candidates[atomic_add(&memory_.candidate_count, 1)] = document;
    return Offer::added;
  }

  /// Returns false if it is there already. Any thread may call it.
  __device__ bool put_into_slot(std::uint32_t document) const {
    constexpr std::uint32_t golden_ratio = 0x9e3779b1;
    for (std::uint32_t slot = __umulhi(document * golden_ratio, candidate_slots);; ++slot) {
      const std::uint32_t found = atomicCAS(&memory_.slots[slot % candidate_slots], empty_slot, document);
      if (found == empty_slot || found == document) return found == empty_slot;
    }
  }

  __device__ void empty_slots() const {
    for (unsigned i = threadIdx.x; i < candidate_slots; i += query_threads) memory_.slots[i] = empty_slot;
  }

  /// Scores the new candidates, keeps the best of all, and raises the bar. A barrier must lie before it.
  __device__ void score_candidates() {
    const std::uint32_t count = memory_.candidate_count;
    for (std::uint32_t i = scored_ + threadIdx.x / warp_threads; i < count; i += query_warps) {
      const double score = exact_score(memory_.candidates[i]);
      if (lane_index() == 0) memory_.scores[i] = score;
    }
    __syncthreads();
    if (count == scored_) return;

    constexpr unsigned turns = most_candidates / query_threads;
    Neighbour own[turns]{};
    std::uint32_t ranks[turns];
    scored_ = 0;
    empty_slots();
#pragma unroll
    for (unsigned turn = 0; turn < turns; ++turn) {
      const unsigned i = turn * query_threads + threadIdx.x;
      if (i < count) own[turn] = {memory_.candidates[i], memory_.scores[i]};
      ranks[turn] = own[turn].score > 0 && own[turn].score >= bar_ ? 0 : search_.most;
      for (unsigned other = 0; other < count && ranks[turn] < search_.most; ++other)
        ranks[turn] += ranks_before({memory_.candidates[other], memory_.scores[other]}, own[turn]) ? 1 : 0;
      scored_ += __syncthreads_count(ranks[turn] < search_.most);
    }
#pragma unroll
    for (unsigned turn = 0; turn < turns; ++turn) {
      if (ranks[turn] >= search_.most) continue;
      memory_.candidates[ranks[turn]] = own[turn].document;
      memory_.scores[ranks[turn]] = own[turn].score;
      put_into_slot(own[turn].document);
    }
    if (threadIdx.x == 0) memory_.candidate_count = scored_;
    __syncthreads();
    if (scored_ == search_.most) bar_ = memory_.scores[scored_ - 1];
  }

  /// Returns the score with the same bits as the plain search's, which also sums by rising column. A warp calls it.
  __device__ double exact_score(std::uint32_t document) const {
    const DeviceRows& corpus = search_.corpus;
    const auto terms = static_cast<unsigned>(search_.queries.offsets[query_ + 1] - search_.queries.offsets[query_]);
    const std::uint64_t end = corpus.offsets[document + 1];
    double dot = 0;
    for (std::uint64_t first = corpus.offsets[document]; first < end; first += warp_threads) {
      const std::uint64_t entry = min(first + lane_index(), end - 1);
      const std::uint32_t column = corpus.columns[entry];
      const double value = corpus.values[entry];
      unsigned place = 0;
      for (unsigned step = most_tuned_terms / 2; step > 0; step /= 2)
        place += place + step < terms && memory_.columns[place + step] <= column ? step : 0;
      const double product = value * memory_.values[place];
      const bool is_shared = memory_.columns[place] == column && first + lane_index() < end;
      for (unsigned lanes = __ballot_sync(whole_warp, is_shared); lanes != 0; lanes &= lanes - 1)
        dot += __shfl_sync(whole_warp, product, __ffs(lanes) - 1);
    }
    return corpus.squares == nullptr ? dot : cosine(dot, search_.queries.squares[query_], corpus.squares[document]);
  }

  __device__ bool is_own(std::uint32_t document) const { return search_.skips_own && document == query_; }

  const DeviceSearch& search_;
  std::uint32_t query_;
  QueryMemory& memory_;
  /// All threads hold the same values in these.
  double bar_;
  std::uint32_t scored_ = 0;
  unsigned term_count_ = 0;
  std::uint32_t visits_ = 0;
  /// What a score of 1 adds to a counter, and the most that the skipped terms add to a score.
  float units_ = 0;
  float skipped_ = 0;
};

__global__ void __launch_bounds__(query_threads, queries_a_multiprocessor)
    tuned_find_neighbours(DeviceSearch search, const float* largest, std::uint32_t* next_query) {
  extern __shared__ uint4 shared_memory[];
  auto& memory = *reinterpret_cast<QueryMemory*>(shared_memory);
  for (;;) {
    if (threadIdx.x == 0) memory.query = atomic_add(next_query, 1);
    __syncthreads();
    const std::uint32_t query = memory.query;
    if (query >= search.queries.size) return;
    const std::uint32_t count = QuerySearch(search, query, memory).run(largest);
    if (threadIdx.x == 0) search.counts[query] = count;
    __syncthreads();
  }
}

}  // namespace

void search_by_estimates(const DeviceSearch& search, const float* largest, std::uint32_t* next_query,
                         cudaStream_t stream) {
  const std::size_t resident = queries_a_multiprocessor * device_attribute(cudaDevAttrMultiProcessorCount);
  launch("tuned_find_neighbours", tuned_find_neighbours,
         {std::min<std::size_t>(resident, search.queries.size), query_threads, sizeof(QueryMemory)}, stream, search,
         largest, next_query);
}

}  // namespace breakeven::tfidf
