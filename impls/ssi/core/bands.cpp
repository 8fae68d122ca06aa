#include "impls/ssi/core/bands.hpp"

#include <algorithm>
#include <numeric>

#include "harness/runtime/parallel.hpp"
#include "impls/ssi/core/simd.hpp"

namespace breakeven::ssi {
namespace {

// A share is the documents that a thread embeds at a time. Their semantic vectors and a band should fit L2 together.
constexpr std::size_t band_bytes = std::size_t{512} << 10;
constexpr std::size_t share_bytes = std::size_t{384} << 10;
// Each band loads and stores a document's semantic vector once, so a band must not be too narrow to repay that.
constexpr std::size_t least_entries_a_visit = 8;
constexpr std::size_t least_bands_a_thread = 3;
constexpr std::size_t visits_ahead = 3;

/// The hardware's prefetcher cannot follow so many documents at once.
void prefetch_entries(SparseVector vector) {
  for (const std::size_t at : {std::size_t{0}, vector.size}) {
    __builtin_prefetch(vector.words + at);
    __builtin_prefetch(vector.weights + at);
  }
}

}  // namespace

SparseVector Bands::part(std::size_t place, std::size_t band) const {
  const std::uint32_t* cut = &cuts_[place * (bands_ + 1) + band];
  return {vectors_[place].words + cut[0], vectors_[place].weights + cut[0], cut[1] - cut[0]};
}

std::vector<std::size_t> Bands::share_out(std::size_t entries, std::size_t stride) const {
  const std::size_t shares = threads_ * divide_up(vectors_.size() * stride * sizeof(float), threads_ * share_bytes);
  std::vector<std::size_t> starts;
  for (std::size_t place = 0, passed = 0; place < vectors_.size(); passed += vectors_[place++].size) {
    if (passed * shares >= starts.size() * (entries + 1)) starts.push_back(place);
  }
  starts.push_back(vectors_.size());
  return starts;
}

void Bands::embed(const Model& model, const Documents& documents, std::span<const std::uint32_t> chosen,
                  float* semantic, const KnownVector& known) {
  if (chosen.empty()) return;
  const std::size_t stride = model.stride();
  std::size_t entries = 0;
  vectors_.clear();
  for (const std::uint32_t document : chosen) entries += vectors_.emplace_back(vector_of(documents, document)).size;
  const std::size_t fitting = divide_up(model.words() * stride * sizeof(float), band_bytes);
  bands_ =
      std::max(least_bands_a_thread * threads_, std::min(fitting, entries / chosen.size() / least_entries_a_visit));
  cuts_.resize(chosen.size() * (bands_ + 1));
  is_known_.resize(chosen.size());

  const std::vector<std::size_t> starts = share_out(entries, stride);
  const auto embed_share = [&](std::size_t share, std::size_t) {
    for (std::size_t place = starts[share]; place < starts[share + 1]; ++place) {
      const float* given = known ? known(chosen[place]) : nullptr;
      is_known_[place] = static_cast<std::uint8_t>(given != nullptr);
      std::copy_n(given != nullptr ? given : model.bias(), stride, semantic + place * stride);
      const SparseVector vector = vectors_[place];
      for (std::uint32_t band = 0, at = 0; band <= bands_; ++band) {
        const std::size_t first_word = band * model.words() / bands_;
        while (at < vector.size && vector.words[at] < first_word) ++at;
        cuts_[place * (bands_ + 1) + band] = at;
      }
    }
    for (std::size_t band = 0; band < bands_; ++band) {
      for (std::size_t place = starts[share]; place < starts[share + 1]; ++place) {
        if (is_known_[place] != 0) continue;
        if (place + visits_ahead < starts[share + 1]) prefetch_entries(part(place + visits_ahead, band));
        if (const SparseVector some = part(place, band); some.size > 0)
          add_rows(model, some, semantic + place * stride);
      }
    }
  };
  parallel_for(starts.size() - 1, 1, embed_share, threads_);
}

std::vector<std::size_t> Bands::fullest_first(std::span<const std::uint32_t> places) const {
  constexpr std::size_t sample = 64;
  std::vector<std::size_t> entries(bands_);
  for (std::size_t i = 0; i < places.size(); i += divide_up(places.size(), sample)) {
    for (std::size_t band = 0; band < bands_; ++band) entries[band] += part(places[i], band).size;
  }
  std::vector<std::size_t> order(bands_);
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) { return entries[a] > entries[b]; });
  return order;
}

void Bands::update(Model& model, std::span<const std::uint32_t> places, const float* gradients) const {
  const std::size_t stride = model.stride();
  const std::vector<std::size_t> order = fullest_first(places);
  const auto update_band = [&](std::size_t turn, std::size_t) {
    const std::size_t band = order[turn];
    for (std::size_t i = 0; i < places.size(); ++i) {
      if (i + 2 * visits_ahead < places.size()) {
        __builtin_prefetch(&cuts_[places[i + 2 * visits_ahead] * (bands_ + 1) + band]);
        prefetch_entries(part(places[i + visits_ahead], band));
        for (std::size_t k = 0; k < stride; k += 16) __builtin_prefetch(gradients + places[i + 1] * stride + k);
      }
      if (const SparseVector some = part(places[i], band); some.size > 0)
        add_to_rows(model, some, gradients + places[i] * stride);
    }
  };
  parallel_for(bands_, 1, update_band, threads_);
}

std::vector<float> embed_all(const Model& model, const Documents& documents, std::span<const std::uint32_t> chosen,
                             int threads) {
  constexpr std::size_t at_a_time = 1 << 16;
  std::vector<float> semantic(chosen.size() * model.stride());
  Bands bands(threads);
  for (std::size_t first = 0; first < chosen.size(); first += at_a_time) {
    bands.embed(model, documents, chosen.subspan(first, std::min(at_a_time, chosen.size() - first)),
                &semantic[first * model.stride()]);
  }
  return semantic;
}

}  // namespace breakeven::ssi
