#include "impls/tfidf/cuda/tuned_store.hpp"

#include "harness/runtime/parallel.hpp"
#include "impls/tfidf/core/phases.hpp"
#include "impls/tfidf/tfidf.hpp"

namespace breakeven::tfidf {
namespace {

constexpr std::size_t staged_chunk_bytes = std::size_t{1} << 20;
constexpr int staged_lanes = 2;

template <class T>
void fetch_pinned(HostArray<T>& array, const T* source, std::size_t count, cudaStream_t stream) {
  array.resize(count);
  array.pin();
  copy_async(array.data(), source, array.bytes(), stream);
}

/// Into the array's end, from `first` on. The two types are of one size.
template <class Host, class Device>
void fetch_at(HostArray<Host>& array, std::size_t first, const Device* source, std::size_t count, cudaStream_t stream) {
  static_assert(sizeof(Host) == sizeof(Device));
  array.unpin();  // a copy must not straddle the end of what is pinned
  array.resize(std::max(array.size(), first + count));
  copy_async(array.data() + first, source, count * sizeof(Host), stream);
}

/// These two call `fetch(array, source, count)` for each array of the terms, or of the rows.
template <class Fetch>
void fetch_terms(const DeviceMatrix& source, Matrix& destination, const Fetch& fetch) {
  const bool has_terms = source.term_offsets != nullptr;
  destination.model_terms = has_terms ? 0 : source.terms;
  fetch(destination.term_offsets, source.term_offsets, has_terms ? source.terms + 1 : 0);
  fetch(destination.term_text, source.term_text, source.term_bytes);
  fetch(destination.frequencies, source.frequencies, has_terms ? source.terms : 0);
}

template <class Fetch>
void fetch_rows(const DeviceMatrix& source, Matrix& destination, const Fetch& fetch) {
  fetch(destination.columns, source.columns, source.entries);
  fetch(destination.values, source.values, source.entries);
  fetch(destination.row_offsets, source.row_offsets, source.documents + 1);
}

}  // namespace

void download_terms(const DeviceMatrix& source, Matrix& destination, cudaStream_t stream) {
  fetch_terms(source, destination, [&](auto&&... what) { fetch_pinned(what..., stream); });
}

void download(const DeviceMatrix& source, Matrix& destination, StreamHandle stream) {
  device_phase(phases::dma, stream, 0, [&] {
    fetch_rows(source, destination, [&](auto&&... what) { fetch_pinned(what..., stream); });
    download_terms(source, destination, stream);
  });
  synchronize(stream);
}

StagedDownload::StagedDownload(int threads)
    : pipeline_({.output_bytes = staged_chunk_bytes, .lanes = staged_lanes, .threads = threads},
                {phases::dma, phases::dma, phases::dma, phases::dma}) {}

template <class T>
void StagedDownload::fetch(HostArray<T>& array, const T* source, std::size_t count) {
  array.resize(count);
  const std::span bytes = std::as_writable_bytes(std::span(array.data(), count));
  const auto locate = [&](std::size_t index) {
    const std::span rest = bytes.subspan(index * staged_chunk_bytes);
    return StagedPipeline::Chunk{.output = rest.first(std::min(rest.size(), staged_chunk_bytes))};
  };
  const auto find_on_gpu = [&](std::size_t index, std::byte* /*lane*/, cudaStream_t /*stream*/) {
    return reinterpret_cast<const std::byte*>(source) + index * staged_chunk_bytes;
  };
  pipeline_.run({.chunks = divide_up(bytes.size(), staged_chunk_bytes),
                 .stage_input = false,
                 .stage_output = true,
                 .locate = locate,
                 .process = find_on_gpu});
}

void StagedDownload::operator()(const DeviceMatrix& source, Matrix& destination, cudaStream_t stream) {
  synchronize(stream);
  const auto staged = [this](auto&&... what) { fetch(what...); };
  fetch_rows(source, destination, staged);
  fetch_terms(source, destination, staged);
}

void RowStore::clear() {
  batches_.clear();
  parked_lengths_.resize(0);
  parked_entries_ = 0;
}

RowStoreView RowStore::rows_from(std::size_t first, std::size_t count) {
  const std::size_t kept = first - parked_lengths_.size();
  // Rows of an earlier call for the same documents survive, as they need no more room.
  return {terms_.data(), counts_.data(), starts_.grow(kept + count, kept, state_.stream) + kept,
          lengths_.grow(kept + count, kept, state_.stream) + kept};
}

void RowStore::make_room(std::size_t more_entries) {
  terms_.grow(state_->entries + more_entries, state_->entries, state_.stream);
  counts_.grow(state_->entries + more_entries, state_->entries, state_.stream);
}

std::size_t RowStore::device_bytes(std::size_t documents) const {
  constexpr std::size_t row_bytes = sizeof(std::uint64_t) + sizeof(std::uint32_t) + row_classes * sizeof(RowToWrite);
  return state_->entries * 2 * sizeof(std::uint32_t) + (documents - parked_lengths_.size()) * row_bytes;
}

void RowStore::park(std::size_t end, Matrix& matrix) {
  cudaStream_t stream = state_.stream;
  const Batch batch{parked_lengths_.size(), end - parked_lengths_.size(), parked_entries_, state_->entries};
  device_phase(phases::dma, stream, batches_.size(), [&] {
    fetch_at(matrix.columns, batch.first_entry, terms_.data(), batch.entries, stream);
    fetch_at(matrix.values, batch.first_entry, counts_.data(), batch.entries, stream);
    fetch_at(matrix.row_offsets, batch.first_row, starts_.data(), batch.rows, stream);
    fetch_at(parked_lengths_, batch.first_row, lengths_.data(), batch.rows, stream);
  });
  synchronize(stream);
  state_.zero(&state_.device()->entries);
  parked_entries_ += batch.entries;
  batches_.push_back(batch);
}

void RowStore::write_parked(MatrixWriter& writer, Weigher weigher, Matrix& matrix) {
  cudaStream_t stream = state_.stream;
  std::size_t written = 0;
  for (std::size_t number = 0; number < batches_.size(); ++number) {
    const Batch& batch = batches_[number];
    RowStoreView rows{};
    device_phase(phases::dma, stream, number, [&] {
      const auto* counts = reinterpret_cast<const std::uint32_t*>(matrix.values.data());
      rows = {terms_.assign(matrix.columns.data() + batch.first_entry, batch.entries, stream),
              counts_.assign(counts + batch.first_entry, batch.entries, stream),
              starts_.assign(matrix.row_offsets.data() + batch.first_row, batch.rows, stream),
              lengths_.assign(parked_lengths_.data() + batch.first_row, batch.rows, stream)};
    });
    DeviceMatrix part;
    device_phase(phases::weigh, stream, number,
                 [&] { writer.write_rows(rows, batch.rows, batch.entries, weigher, part); });
    device_phase(phases::dma, stream, number, [&] {
      fetch_at(matrix.columns, written, part.columns, part.entries, stream);
      fetch_at(matrix.values, written, part.values, part.entries, stream);
      fetch_at(matrix.row_offsets, batch.first_row, part.row_offsets, batch.rows, stream);
    });
    synchronize(stream);
    for (std::size_t row = 0; row < batch.rows; ++row) matrix.row_offsets[batch.first_row + row] += written;
    written += part.entries;
  }
  matrix.columns.resize(written);
  matrix.values.resize(written);
  matrix.row_offsets.resize(parked_lengths_.size() + 1);
  matrix.row_offsets[parked_lengths_.size()] = written;
}

}  // namespace breakeven::tfidf
