#include "harness/runtime/pipeline.hpp"

#include <algorithm>
#include <cstring>

#include "harness/runtime/host/streaming.hpp"
#include "harness/runtime/parallel.hpp"

namespace breakeven {
namespace {

/// What one of several threads stages at a time.
constexpr std::size_t staging_grain = std::size_t{256} << 10;

/// Keeps the parts of one buffer on pages of their own.
std::size_t whole_pages(std::size_t bytes) {
  constexpr std::size_t page_bytes = 4096;
  return divide_up(bytes, page_bytes) * page_bytes;
}

/// In a lane's buffers, a table follows the chunk's bytes.
std::size_t table_offset(const StagedPipeline::Input& input) { return whole_pages(input.bytes.size()); }

std::size_t lane_bytes(const StagedPipeline::Input& input) {
  return input.table.empty() ? input.bytes.size() : table_offset(input) + input.table.size();
}

/// A lane grows by a little more than it must, so that similar chunks do not each reallocate.
std::size_t with_slack(std::size_t bytes) { return bytes + bytes / 8; }

}  // namespace

StagedPipeline::StagedPipeline(const Shape& shape, const Labels& labels)
    : shape_(shape),
      stage_label_(&labels.stage),
      upload_label_(&labels.upload),
      download_label_(&labels.download),
      unstage_label_(&labels.unstage),
      lanes_(static_cast<std::size_t>(shape.lanes) * shape.threads) {
  const std::size_t stride = whole_pages(shape.device_bytes);
  device_.reserve(lanes_.size() * stride);
  for (std::size_t i = 0; i < lanes_.size(); ++i) {
    lanes_[i].stream = streams_.emplace_back("lane").get();
    lanes_[i].device = {device_.data() + i * stride, stride};
  }
}

StagedPipeline::StagedPipeline(int lanes, int threads, const PhaseLabel& upload, const PhaseLabel* stage)
    : shape_{.lanes = lanes, .threads = 1}, threads_a_chunk_(threads), stage_label_(stage), upload_label_(&upload) {
  if (lanes < 1 || threads < 1) throw std::logic_error("a pipeline needs a lane and a thread");
  lanes_.resize(lanes);
  cudaStream_t uploads = streams_.emplace_back("upload").get();
  for (Lane& lane : lanes_) lane.stream = uploads;
}

std::size_t StagedPipeline::working_bytes() const {
  std::size_t bytes = device_.size() + staged_input_.size() + staged_output_.size();
  for (const Lane& lane : lanes_) bytes += lane.grown_device.size() + lane.grown_input.size();
  return bytes;
}

/// Copies the table, and if asked the bytes, into the lane's pinned buffer. Returns what to upload in place of `input`.
StagedPipeline::Input StagedPipeline::stage(Input input, bool stages_bytes, std::size_t index, Lane& lane) const {
  const Input staged{stages_bytes ? input.bytes : std::span<const std::byte>(), input.table};
  const std::size_t bytes = lane_bytes(staged);
  if (bytes == 0) return input;
  lane.uploaded.wait();
  std::optional<Phase> phase;
  if (stage_label_ != nullptr) phase.emplace(*stage_label_, index);
  if (bytes > lane.staged_input.size()) {
    lane.grown_input = pinned_buffer(with_slack(bytes), threads_a_chunk_);
    lane.staged_input = lane.grown_input.bytes();
  }
  const auto copy_to = [&](std::size_t offset, std::span<const std::byte> source) {
    const std::span<std::byte> copy = lane.staged_input.subspan(offset, source.size());
    const auto copy_piece = [&](std::size_t first, std::size_t count) {
      stream_copy(&copy[first], &source[first], count);
    };
    // A lone thread's chunks tend to fit its cache, where ordinary stores suit. Large chunks bypass the cache.
    if (threads_a_chunk_ == 1) {
      // Not std::ranges::copy, which GCC 12 compiles to a slower loop when the source is const.
      if (!source.empty()) std::memcpy(copy.data(), source.data(), source.size());
    } else {
      parallel_for(source.size(), staging_grain, copy_piece, threads_a_chunk_);
    }
    return copy;
  };
  if (stages_bytes) input.bytes = copy_to(0, input.bytes);
  if (!input.table.empty()) input.table = copy_to(table_offset(staged), input.table);
  return input;
}

/// Enqueues the copy into the lane's device buffer.
void StagedPipeline::upload(const Input& input, std::size_t index, Lane& lane) const {
  if (const std::size_t bytes = lane_bytes(input); bytes > lane.device.size()) {
    lane.device = {};  // growing frees the old buffer first, and may then fail
    lane.grown_device.reserve(with_slack(bytes));
    lane.device = {lane.grown_device.data(), lane.grown_device.size()};
  }
  const auto copy_to = [&](std::size_t offset, std::span<const std::byte> source) {
    copy_async(lane.device.data() + offset, source.data(), source.size(), lane.stream);
    return lane.device.subspan(offset, source.size());
  };
  device_phase(*upload_label_, lane.stream, index, [&] {
    lane.on_device = {};
    if (!input.table.empty()) lane.on_device.table = copy_to(table_offset(input), input.table);
    lane.on_device.bytes = copy_to(0, input.bytes);
  });
}

/// After an exception the caller may free its memory next, so nothing may still be on its way from or to there.
void StagedPipeline::drain() noexcept {
  for (const Stream& stream : streams_) cudaStreamSynchronize(stream.get());
  for (Lane& lane : lanes_) lane.awaited_output = {};
}

void StagedPipeline::run_in_order(const Sequence& sequence) try {
  const auto lane_of = [this](std::size_t index) -> Lane& { return lanes_[index % lanes_.size()]; };
  std::size_t sent = sequence.first_index;
  bool has_ended = false;
  for (std::size_t index = sequence.first_index;; ++index) {
    for (; !has_ended && sent < index + lanes_.size(); ++sent) {
      const std::optional<Input> input = sequence.next(sent);
      has_ended = !input;
      if (has_ended) break;
      Lane& lane = lane_of(sent);
      upload(stage(*input, sequence.stage_input, sent, lane), sent, lane);
      lane.uploaded.record(lane.stream);
    }
    if (index == sent) break;
    lane_of(index).uploaded.hold_up(sequence.stream);
    if (!sequence.process(index, lane_of(index).on_device)) break;
  }
  for (const Stream& stream : streams_) synchronize(stream.get());
} catch (...) {
  drain();
  cudaStreamSynchronize(sequence.stream);
  throw;
}

void StagedPipeline::allocate_staging(const Job& job) {
  const auto allocate = [this](HostBuffer& buffer, std::size_t bytes, std::span<std::byte> Lane::*part) {
    if (buffer.size() > 0) return;
    const std::size_t stride = whole_pages(bytes);
    buffer = pinned_buffer(lanes_.size() * stride, shape_.threads);
    for (std::size_t i = 0; i < lanes_.size(); ++i) lanes_[i].*part = buffer.bytes().subspan(i * stride, stride);
  };
  if (job.stage_input) allocate(staged_input_, shape_.input_bytes, &Lane::staged_input);
  if (job.stage_output) allocate(staged_output_, shape_.output_bytes, &Lane::staged_output);
}

void StagedPipeline::run(const Job& job) {
  allocate_staging(job);
  const int device = current_device();
  const auto lanes = static_cast<std::size_t>(shape_.lanes);
  const std::size_t threads = std::min<std::size_t>(shape_.threads, job.chunks);
  std::atomic<std::size_t> next{0};
  const auto work = [&](std::size_t thread, std::size_t) {
    check_cuda(cudaSetDevice(device), "selecting the GPU");
    drive(job, std::span(lanes_).subspan(thread * lanes, lanes), next);
  };
  try {
    parallel_for(threads, 1, work, shape_.threads);
  } catch (...) {
    drain();
    throw;
  }
}

void StagedPipeline::drive(const Job& job, std::span<Lane> lanes, std::atomic<std::size_t>& next) {
  std::size_t turn = 0;
  for (std::size_t index = next++; index < job.chunks; index = next++) send(job, index, lanes[turn++ % lanes.size()]);
  for (std::size_t used = std::min(turn, lanes.size()); used > 0; --used) {
    Lane& lane = lanes[(turn - used) % lanes.size()];
    synchronize(lane.stream);
    collect(lane);
  }
}

void StagedPipeline::send(const Job& job, std::size_t index, Lane& lane) const {
  const Chunk chunk = job.locate(index);
  if (chunk.input.size() > shape_.input_bytes || chunk.output.size() > shape_.output_bytes) {
    throw std::logic_error("a chunk is larger than the pipeline's buffers");
  }
  cudaStream_t stream = lane.stream;
  const Input input = stage({chunk.input}, job.stage_input, index, lane);
  collect(lane);

  upload(input, index, lane);
  if (job.stage_input) lane.uploaded.record(stream);
  const std::byte* result = job.process(index, lane.device.data(), stream);
  if (chunk.output.empty()) return;

  std::byte* output = job.stage_output ? lane.staged_output.data() : chunk.output.data();
  device_phase(*download_label_, stream, index, [&] { copy_async(output, result, chunk.output.size(), stream); });
  if (job.stage_output) lane.awaited_output = chunk.output;
  lane.awaited_batch = index;
}

void StagedPipeline::collect(Lane& lane) const {
  if (lane.awaited_output.empty()) return;
  synchronize(lane.stream);
  const Phase phase(*unstage_label_, lane.awaited_batch);
  stream_copy(lane.awaited_output.data(), lane.staged_output.data(), lane.awaited_output.size());
  lane.awaited_output = {};
}

}  // namespace breakeven
