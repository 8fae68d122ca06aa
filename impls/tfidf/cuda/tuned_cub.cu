// CUB's merge sort is slow to compile, so it has a file of its own.
#include <cub/device/device_merge_sort.cuh>

#include "harness/runtime/cuda/scratch.hpp"
#include "impls/tfidf/cuda/tuned_matrix.hpp"

namespace breakeven::tfidf {
namespace {

struct ByBytes {
  VocabularyView terms;

  __device__ bool operator()(const TermKey& a, const TermKey& b) const {
    if (a.prefix != b.prefix) return a.prefix < b.prefix;
    if (a.more != b.more) return a.more < b.more;
    return a.term != b.term && by_text(a.term, b.term);
  }

  __device__ __noinline__ bool by_text(std::uint32_t a, std::uint32_t b) const {
    const auto* first = reinterpret_cast<const std::uint8_t*>(terms.text + terms.starts[a]);
    const auto* second = reinterpret_cast<const std::uint8_t*>(terms.text + terms.starts[b]);
    const std::uint32_t shared = min(terms.lengths[a], terms.lengths[b]);
    for (std::uint32_t i = sizeof(TermKey::prefix) + sizeof(TermKey::more); i < shared; ++i) {
      if (first[i] != second[i]) return first[i] < second[i];
    }
    return terms.lengths[a] < terms.lengths[b];
  }
};

}  // namespace

void sort_terms(TermKey* keys, std::size_t count, VocabularyView terms, DeviceArray<std::byte>& scratch,
                cudaStream_t stream) {
  if (count == 0) return;
  with_scratch(scratch, "sorting the terms", [&](void* memory, std::size_t& bytes) {
    return cub::DeviceMergeSort::SortKeys(memory, bytes, keys, static_cast<std::uint32_t>(count), ByBytes{terms},
                                          stream);
  });
}

}  // namespace breakeven::tfidf
