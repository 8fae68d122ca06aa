#include "harness/runtime/pipeline.hpp"

#include <algorithm>
#include <cstring>

#include "harness/runtime/host/streaming.hpp"
#include "harness/runtime/parallel.hpp"

namespace breakeven {
namespace {

std::size_t lane_stride(std::size_t bytes) {
  constexpr std::size_t alignment = 4096;
  return divide_up(bytes, alignment) * alignment;
}

}  // namespace

StagedPipeline::StagedPipeline(const Shape& shape, const Labels& labels)
    : shape_(shape), labels_(labels), lanes_(static_cast<std::size_t>(shape.lanes) * shape.threads) {
  const std::size_t stride = lane_stride(shape.device_bytes);
  device_.reserve(lanes_.size() * stride);
  for (std::size_t i = 0; i < lanes_.size(); ++i) lanes_[i].device = device_.data() + i * stride;
}

std::size_t StagedPipeline::working_bytes() const {
  return device_.size() + staged_input_.size() + staged_output_.size();
}

void StagedPipeline::allocate_staging(const Job& job) {
  const auto allocate = [this](HostBuffer& buffer, std::size_t bytes, std::byte* Lane::*part) {
    if (buffer.size() > 0) return;
    buffer = pinned_buffer(lanes_.size() * lane_stride(bytes), shape_.threads);
    for (std::size_t i = 0; i < lanes_.size(); ++i) lanes_[i].*part = buffer.data() + i * lane_stride(bytes);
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
    // The caller may free its memory next, so nothing may still be on its way there.
    for (Lane& lane : lanes_) {
      cudaStreamSynchronize(lane.stream.get());
      lane.awaited_output = {};
    }
    throw;
  }
}

void StagedPipeline::drive(const Job& job, std::span<Lane> lanes, std::atomic<std::size_t>& next) {
  std::size_t turn = 0;
  for (std::size_t index = next++; index < job.chunks; index = next++) send(job, index, lanes[turn++ % lanes.size()]);
  for (std::size_t used = std::min(turn, lanes.size()); used > 0; --used) {
    Lane& lane = lanes[(turn - used) % lanes.size()];
    synchronize(lane.stream.get());
    collect(lane);
  }
}

void StagedPipeline::send(const Job& job, std::size_t index, Lane& lane) const {
  const Chunk chunk = job.locate(index);
  if (chunk.input.size() > shape_.input_bytes || chunk.output.size() > shape_.output_bytes) {
    throw std::logic_error("a chunk is larger than the pipeline's buffers");
  }
  cudaStream_t stream = lane.stream.get();

  const std::byte* input = chunk.input.data();
  if (job.stage_input) {
    lane.uploaded.wait();
    const Phase phase(labels_.stage, index);
    std::memcpy(lane.staged_input, input, chunk.input.size());
    input = lane.staged_input;
  }
  collect(lane);

  device_phase(labels_.upload, stream, index, [&] { copy_async(lane.device, input, chunk.input.size(), stream); });
  if (job.stage_input) lane.uploaded.record(stream);
  const std::byte* result = job.process(index, lane.device, stream);
  if (chunk.output.empty()) return;

  std::byte* output = job.stage_output ? lane.staged_output : chunk.output.data();
  device_phase(labels_.download, stream, index, [&] { copy_async(output, result, chunk.output.size(), stream); });
  if (job.stage_output) lane.awaited_output = chunk.output;
  lane.awaited_batch = index;
}

void StagedPipeline::collect(Lane& lane) const {
  if (lane.awaited_output.empty()) return;
  synchronize(lane.stream.get());
  const Phase phase(labels_.unstage, lane.awaited_batch);
  stream_copy(lane.awaited_output.data(), lane.staged_output, lane.awaited_output.size());
  lane.awaited_output = {};
}

}  // namespace breakeven
