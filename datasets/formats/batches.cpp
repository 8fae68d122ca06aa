#include "datasets/formats/batches.hpp"

namespace breakeven::datasets {

Batches::Batches(Background& worker, BatchSizes sizes, Take take)
    : worker_(worker), sizes_(sizes), take_(std::move(take)) {
  restart(open());
}

void Batches::restart(Batch& batch) const {
  // A reader may overfill it, and growing would unpin it. Room that is never touched costs nothing.
  batch.text.resize(2 * size());
  batch.text.resize(0);
  batch.offsets.resize(1);
  batch.offsets[0] = 0;
}

void Batches::append_bytes(std::string_view bytes) {
  Batch& batch = open();
  batch.text.append(bytes);
  batch.offsets.resize(2);
  batch.offsets[1] = batch.text.size();
  if (batch.text.size() >= size()) hand_over();
}

void Batches::hand_over() {
  Batch& full = open();
  if (full.documents() == 0 || has_failed_) return;
  has_failed_ = true;  // unless the end is reached
  worker_.wait();
  sizes_.first = std::min(2 * sizes_.first, sizes_.most);
  turn_ = 1 - turn_;
  restart(open());
  const std::size_t whole = full.offsets[full.documents()];
  open().text.append(full.view().substr(whole));
  full.text.resize(whole);
  worker_.start([this, &full] { take_(full); });
  has_failed_ = false;
}

void Batches::drain() {
  hand_over();
  worker_.wait();
}

void Batches::pin(Batch& batch) const {
  const std::size_t size = batch.text.size();
  if (size < sizes_.most / 2) return;
  batch.text.resize(std::max(size, sizes_.most + sizes_.most / 16));
  batch.text.pin();
  batch.text.resize(size);
}

void Batches::release() {
  worker_.start([this] {
    for (Batch& batch : batches_) batch.text.unpin();
  });
  worker_.wait();
}

}  // namespace breakeven::datasets
