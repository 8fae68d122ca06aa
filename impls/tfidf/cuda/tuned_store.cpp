#include "impls/tfidf/cuda/tuned_store.hpp"

#include "impls/tfidf/core/phases.hpp"
#include "impls/tfidf/tfidf.hpp"

namespace breakeven::tfidf {
namespace {

template <class T>
void fetch_pinned(HostArray<T>& array, const T* source, std::size_t count, cudaStream_t stream) {
  array.resize(count);
  array.pin();
  copy_async(array.data(), source, array.bytes(), stream);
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

void download_staged(const DeviceMatrix& source, Matrix& destination, StagedCopier& copier, cudaStream_t stream) {
  const auto staged = [&](auto& array, const auto* elements, std::size_t count) {
    array.resize(count);
    copier.download(array.data(), elements, array.bytes(), stream);
  };
  fetch_rows(source, destination, staged);
  fetch_terms(source, destination, staged);
}

template <class Host, class Device>
void RowStore::fetch_at(HostArray<Host>& array, std::size_t first, const Device* source, std::size_t count) {
  static_assert(sizeof(Host) == sizeof(Device));
  array.resize(std::max(array.size(), first + count));
  copier_.download(array.data() + first, source, count * sizeof(Host), state_.stream);
}

template <class Device, class Host>
Device* RowStore::bring_back(DeviceArray<Device>& array, const Host* source, std::size_t count) {
  static_assert(sizeof(Host) == sizeof(Device));
  copier_.upload(array.reserve(count), source, count * sizeof(Host), state_.stream);
  return array.data();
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
  const Batch batch{parked_lengths_.size(), end - parked_lengths_.size(), parked_entries_, state_->entries};
  fetch_at(matrix.columns, batch.first_entry, terms_.data(), batch.entries);
  fetch_at(matrix.values, batch.first_entry, counts_.data(), batch.entries);
  fetch_at(matrix.row_offsets, batch.first_row, starts_.data(), batch.rows);
  fetch_at(parked_lengths_, batch.first_row, lengths_.data(), batch.rows);
  state_.zero(&state_.device()->entries);
  parked_entries_ += batch.entries;
  batches_.push_back(batch);
}

void RowStore::write_parked(MatrixWriter& writer, Weigher weigher, Matrix& matrix) {
  cudaStream_t stream = state_.stream;
  std::size_t written = 0;
  for (std::size_t number = 0; number < batches_.size(); ++number) {
    const Batch& batch = batches_[number];
    const RowStoreView rows{bring_back(terms_, matrix.columns.data() + batch.first_entry, batch.entries),
                            bring_back(counts_, matrix.values.data() + batch.first_entry, batch.entries),
                            bring_back(starts_, matrix.row_offsets.data() + batch.first_row, batch.rows),
                            bring_back(lengths_, parked_lengths_.data() + batch.first_row, batch.rows)};
    DeviceMatrix part;
    device_phase(phases::weigh, stream, number,
                 [&] { writer.write_rows(rows, batch.rows, batch.entries, weigher, part); });
    fetch_at(matrix.columns, written, part.columns, part.entries);
    fetch_at(matrix.values, written, part.values, part.entries);
    fetch_at(matrix.row_offsets, batch.first_row, part.row_offsets, batch.rows);
    for (std::size_t row = 0; row < batch.rows; ++row) matrix.row_offsets[batch.first_row + row] += written;
    written += part.entries;
  }
  matrix.columns.resize(written);
  matrix.values.resize(written);
  matrix.row_offsets.resize(parked_lengths_.size() + 1);
  matrix.row_offsets[parked_lengths_.size()] = written;
}

}  // namespace breakeven::tfidf
