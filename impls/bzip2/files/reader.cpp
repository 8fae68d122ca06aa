#include "impls/bzip2/files/reader.hpp"

#include <fmt/format.h>
#include <omp.h>

#include "datasets/io/decompress.hpp"
#include "harness/os/input_workers.hpp"
#include "harness/runtime/gpu.hpp"
#include "harness/runtime/system.hpp"

namespace breakeven::bzip2 {
namespace {

/// The first part is small, so that the start of a text comes soon. Later ones grow to a batch, or to several blocks,
/// since the block that a part's end cuts is read twice.
constexpr std::size_t first_part_bytes = std::size_t{1} << 20;
constexpr std::size_t least_full_part_bytes = std::size_t{3} << 20;
constexpr std::size_t growth = 4;

/// The room for text, as a multiple of the input. Text that shrinks more takes several steps.
constexpr std::size_t text_ratio = 5;

/// Text for the host needs two pinned buffers of a batch, so it comes in smaller batches than would fill the GPU.
constexpr std::size_t gpu_batch_blocks = 512;

/// A batch takes the GPU about as long however few blocks it has, so a reader that stays there starts with a large one.
constexpr std::size_t first_gpu_part_bytes = std::size_t{64} << 20;

class TextStream final : public datasets::ByteStream {
 public:
  TextStream(datasets::Stream source, const Options& options, int gpu)
      : ByteStream(source->name()), reader_(std::move(source), options, gpu, Reader::Padding::allowed) {}

 private:
  std::size_t produce(std::span<char> bytes) override {
    if (text_.empty()) text_ = reader_.next();
    const std::size_t count = text_.copy(bytes.data(), bytes.size());
    text_.remove_prefix(count);
    return count;
  }

  Reader reader_;
  std::string_view text_;
};

Options options_for(datasets::ByteStream& source, std::uint64_t gpu_pays_from) {
  // A file of a few blocks leaves the GPU nearly idle, and one of a single block all threads but one.
  constexpr std::uint64_t least_gpu_bytes = std::uint64_t{16} << 20;
  constexpr std::uint64_t least_threaded_bytes = std::uint64_t{64} << 10;
  const auto extent = source.unread_extent();
  const std::uint64_t size = extent ? extent->end - extent->first : UINT64_MAX;
  // Where threads read files side by side, each keeps to itself.
  if (omp_in_parallel() != 0 || size < least_threaded_bytes) return {.backend = Backend::seq};
  const auto [threads, gpu, is_unasked] = input_workers;
  const bool takes_gpu =
      gpu >= 0 && (is_unasked ? extent && size >= gpu_pays_from && gpu::select_unasked(gpu) : size >= least_gpu_bytes);
  return {.backend = takes_gpu ? Backend::cuda : Backend::omp, .threads = threads};
}

datasets::Stream open_with_workers(datasets::Stream source) {
  const Options options = options_for(*source, gpu_pays_for_host_from);
  return std::make_unique<TextStream>(std::move(source), options, input_workers.gpu);
}

datasets::GpuText open_on_gpu(datasets::Stream source) {
  const Options options = options_for(*source, gpu_pays_for_gpu_from);
  if (options.backend != Backend::cuda) return nullptr;
  const auto reader = std::make_shared<Reader>(std::move(source), options, input_workers.gpu, Reader::Padding::allowed,
                                               Reader::Memory::gpu);
  return [reader] {
    const std::string_view text = reader->next();
    return std::span(text.data(), text.size());
  };
}

Options for_streaming(Options options, Reader::Memory memory) {
  if (options.backend == Backend::seq) options.threads = 1;
  if (options.threads == 0) options.threads = usable_threads();
  if (options.backend == Backend::cuda && options.batch_blocks == 0 && memory == Reader::Memory::host)
    options.batch_blocks = gpu_batch_blocks;
  return options;
}

}  // namespace

Reader::Reader(datasets::Stream source, const Options& options, int gpu, Padding padding, Memory memory)
    : source_(std::move(source)),
      options_(for_streaming(options, memory)),
      gpu_(gpu),
      padding_(padding),
      memory_(memory),
      part_bytes_(memory == Memory::gpu ? first_gpu_part_bytes : first_part_bytes),
      worker_(options_.threads) {
  if (options_.backend == Backend::seq) swap_with_spare();
}

Reader::~Reader() {
  if (options_.backend == Backend::seq && has_ended_ && text_bytes_ < first_part_bytes) swap_with_spare();
}

/// Fresh memory costs ten times what a small file does, and a folder may hold thousands. So each thread keeps the
/// memory of its last small file.
void Reader::swap_with_spare() {
  thread_local std::unique_ptr<Engine> engine;
  thread_local HostArray<std::byte> bytes;
  thread_local HostArray<char> text;
  std::swap(engine_, engine);
  std::swap(parts_.back().bytes, bytes);
  std::swap(texts_.front().on_host, text);
  if (engine_) engine_->restart();
}

std::string_view Reader::next() try {
  while (!has_ended_) {
    if (!is_stepping_) start_step();
    has_ended_ = finish_step();
    const std::string_view text(texts_[turn_].room.data(), progress_.produced);
    if (options_.threads > 1 && !has_ended_ && !current_->pauses) {
      turn_ ^= 1;
      start_step();
    }
    if (!text.empty()) return text;
  }
  return {};
} catch (const Damage& damage) {
  is_stepping_ = false;
  has_ended_ = padding_ == Padding::allowed && damage.follows_last_stream && is_padding_from(damage.offset);
  if (has_ended_) return {};
  throw InputError(
      fmt::format("{}: {}{}", source_->name(), damage.what(), damage.offset > 0 ? "; get a new copy" : ""));
}

void Reader::read_ahead() {
  if (has_read_ahead_ || current_->is_last) return;
  const auto extent = source_->unread_extent();
  // One byte more than is left finds the file's end at once.
  const std::size_t wanted =
      extent ? std::min<std::uint64_t>(part_bytes_, extent->end - extent->first + 1) : part_bytes_;
  Part& part = *ahead_;
  part.bytes.resize(most_block_bytes + wanted);
  const std::span room(reinterpret_cast<char*>(part.bytes.data()) + most_block_bytes, wanted);
  part.size = 0;
  part.is_last = part.pauses = false;
  while (part.size < wanted && !part.is_last && !part.pauses) {
    const std::size_t count = source_->read(room.subspan(part.size));
    part.size += count;
    part.is_last = count == 0;
    part.pauses = !extent && count > 0 && ends_like_a_stream(std::as_bytes(room.first(part.size)));
  }
  has_read_ahead_ = true;
}

/// After a pause, all the text so far must be out before the source is waited for.
bool Reader::needs_input() const {
  if (current_->is_last || window_.size() > most_block_bytes) return false;
  return !current_->pauses || progress_.produced == 0;
}

void Reader::start_step() {
  if (needs_input()) {
    read_ahead();
    std::byte* const first = ahead_->bytes.data() + most_block_bytes - window_.size();
    std::ranges::copy(window_, first);
    window_ = {first, window_.size() + ahead_->size};
    std::swap(current_, ahead_);
    has_read_ahead_ = false;
  }
  worker_.start([this, &text = texts_[turn_]] { step(text); });
  is_stepping_ = true;
  if (options_.threads > 1 && !current_->pauses) read_ahead();
}

void Reader::make_room(Text& text) const {
  const std::size_t size = std::max({text.room.size(), most_block_text_bytes, text_ratio * current_->size});
  if (memory_ == Memory::host) {
    text.on_host.resize(size);
    if (options_.backend == Backend::cuda) text.on_host.pin();
    text.room = text.on_host;
  } else if (size > text.room.size()) {
    text = {};
    text.on_gpu = gpu::allocate(size);
    text.room = {text.on_gpu.get(), size};
  }
}

void Reader::step(Text& text) {
  const bool uses_gpu = options_.backend == Backend::cuda;
  if (!engine_) {
    if (const std::string obstacle = uses_gpu ? gpu::select(gpu_) : ""; !obstacle.empty()) throw InputError(obstacle);
    engine_ = make_engine(options_);
  }
  make_room(text);
  if (uses_gpu) current_->bytes.pin();
  progress_ = engine_->step(window_, current_->is_last, text.room);
}

/// Returns whether the file has ended.
bool Reader::finish_step() {
  worker_.wait();
  is_stepping_ = false;
  window_ = window_.subspan(progress_.consumed);
  offset_ += progress_.consumed;
  text_bytes_ += progress_.produced;
  // A part that held a few blocks more than a batch would leave most threads idle for those.
  const std::size_t full_part_bytes = std::max(least_full_part_bytes, engine_->batch_bytes() / 4 * 3);
  part_bytes_ = std::min(growth * part_bytes_, full_part_bytes);
  return engine_->has_ended();
}

bool Reader::is_padding_from(std::uint64_t offset) {
  std::string rest;
  const auto append = [&](const std::byte* bytes, std::size_t size) {
    rest.append(reinterpret_cast<const char*>(bytes), std::min(size, datasets::tar_record_bytes));
  };
  append(window_.data() + (offset - offset_), window_.size() - (offset - offset_));
  if (has_read_ahead_) append(ahead_->bytes.data() + most_block_bytes, ahead_->size);
  return datasets::is_tar_padding(rest.append(source_->peek(datasets::tar_record_bytes)), offset);
}

void read_all_input_through_engine() { datasets::read_bzip2_with(open_with_workers, open_on_gpu); }

}  // namespace breakeven::bzip2
