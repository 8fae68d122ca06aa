#include "impls/tfidf/similar.hpp"

#include <cmath>

#include "harness/runtime/error.hpp"
#include "python/native/calls.hpp"

namespace breakeven::python {
namespace {

/// A matrix whose arrays have been checked, and which it keeps alive.
class SparseRows {
 public:
  SparseRows(Input<float> values, Input<std::uint32_t> columns, Input<std::uint64_t> offsets, std::size_t width)
      : values_(std::move(values)), columns_(std::move(columns)), offsets_(std::move(offsets)), width_(width) {
    const WithoutGil released;
    if (!is_sound()) throw InputError("the sparse matrix is damaged: its indices are out of range or out of order");
    if (!std::ranges::all_of(span_of(values_), [](float value) { return std::isfinite(value); }))
      throw InputError("the matrix has a value that is NaN, infinite or too large for float32");
  }

  tfidf::Rows view() const { return {span_of(offsets_), columns_.data(), values_.data(), width_}; }

 private:
  bool is_sound() const {
    const auto offsets = span_of(offsets_);
    if (offsets.empty() || offsets.front() != 0 || !std::ranges::is_sorted(offsets) ||
        offsets.back() > std::min(columns_.size(), values_.size()))
      return false;
    for (std::size_t row = 0; row + 1 < offsets.size(); ++row) {
      const auto columns = span_of(columns_).subspan(offsets[row], offsets[row + 1] - offsets[row]);
      if (std::ranges::adjacent_find(columns, std::greater_equal()) != columns.end()) return false;
      if (!columns.empty() && columns.back() >= width_) return false;
    }
    return true;
  }

  Input<float> values_;
  Input<std::uint32_t> columns_;
  Input<std::uint64_t> offsets_;
  std::size_t width_;
};

/// Returns each query's rows and their scores, end to end, with -1 and 0 in the places that are left.
nb::tuple top_k(const SparseRows& queries, const SparseRows& corpus, std::size_t most, bool is_cosine,
                double least_score, bool skips_own, Place place) {
  std::vector<std::int64_t> rows;
  std::vector<double> scores;
  {
    const WithoutGil released;
    const AtPlace at(place);
    const tfidf::Neighbours found =
        tfidf::find_similar(queries.view(), corpus.view(),
                            {most, place.backend(), place.threads, is_cosine ? tfidf::Score::cosine : tfidf::Score::dot,
                             least_score, skips_own, SignalCheck()});
    rows.assign(found.counts.size() * most, -1);
    scores.assign(rows.size(), 0);
    for (std::size_t query = 0; query < found.counts.size(); ++query) {
      for (std::size_t at_rank = query * most; const tfidf::Neighbour neighbour : found.of(query)) {
        rows[at_rank] = neighbour.document;
        scores[at_rank++] = neighbour.score;
      }
    }
  }
  return nb::make_tuple(own_in_numpy<std::int64_t>(std::move(rows)), own_in_numpy<double>(std::move(scores)));
}

}  // namespace

void bind_similar(nb::module_& module) {
  nb::class_<SparseRows>(module, "SparseRows")
      .def(nb::init<Input<float>, Input<std::uint32_t>, Input<std::uint64_t>, std::size_t>());
  module.def("top_k", top_k);
}

}  // namespace breakeven::python
