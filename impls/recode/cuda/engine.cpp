#include "impls/recode/cuda/engine.hpp"

#include <algorithm>

#include "harness/runtime/cuda/scopes.hpp"
#include "harness/runtime/parallel.hpp"

namespace breakeven::recode {
namespace {

Map reachable_part(Map map) { return map.first(std::min(map.size(), std::size_t{1} << 32)); }

}  // namespace

CudaEngine::CudaEngine() : faulted_on_device_(reinterpret_cast<int*>(pinned_address(faulted_.bytes()))) {
  clear_fault();
}

void CudaEngine::set_map(Map map) {
  const DeviceScope scope(device_);
  map = reachable_part(map);
  map_ = {};
  own_map_.reserve(map.size_bytes());
  upload_map(std::as_bytes(map), own_map_.data());
  map_ = {own_map_.data<std::uint32_t>(), map.size()};
}

void CudaEngine::use_map_on_device(Map map) { map_ = reachable_part(map); }

void CudaEngine::upload_map(std::span<const std::byte> map, std::byte* device_map) {
  device_phase(phases::copy_map, own_stream(), 0,
               [&] { copy_async(device_map, map.data(), map.size(), own_stream()); });
  synchronize(own_stream());
}

Fault CudaEngine::run(Source source, Destination destination) {
  const DeviceScope scope(device_);
  return run_from_host(source, destination);
}

void CudaEngine::enqueue(Source source, Destination destination, StreamHandle stream) {
  if (!accept(source, destination, 0)) return;
  const DeviceScope scope(device_);
  device_phase(phases::process, stream, 0, [&] { launch_resident(task_for(source, destination), stream); });
}

void CudaEngine::wait(StreamHandle stream) {
  const DeviceScope scope(device_);
  synchronize(stream);
  if (const Fault fault = take_fault(); fault != no_fault) throw ReferenceError(fault, map_.size());
}

void CudaEngine::stream_through(StagedPipeline& pipeline, const Task& task, const Streaming& streaming,
                                const std::function<void(const Task&, cudaStream_t)>& launch) {
  const auto chunk_of = [&](std::size_t index) {
    const std::size_t first = index * streaming.chunk_size;
    return task.slice(first, std::min(streaming.chunk_size, task.source.size - first));
  };
  const auto locate = [&](std::size_t index) {
    const Task chunk = chunk_of(index);
    const std::span output(chunk.destination.words, chunk.destination.word_count());
    return StagedPipeline::Chunk{chunk.source.bytes(), std::as_writable_bytes(output)};
  };
  const auto process = [&](std::size_t index, std::byte* device, cudaStream_t stream) {
    Task chunk = chunk_of(index);
    chunk.source = chunk.source.at(device);
    chunk.destination = chunk.destination.at(device + streaming.output_offset);
    if (launch) device_phase(phases::process, stream, index, [&] { launch(chunk, stream); });
    return device + streaming.output_offset;
  };
  pipeline.run({divide_up(task.source.size, streaming.chunk_size), streaming.stage_input, streaming.stage_output,
                locate, process});
}

Task CudaEngine::task_for(Source source, Destination destination) const {
  return {.source = source,
          .destination = destination,
          .map = map_.data(),
          .last_entry = static_cast<std::uint32_t>(map_.size() - 1),
          .first_position = 0,
          .fault = fault_.data<Fault>(),
          .faulted = faulted_on_device_};
}

Fault CudaEngine::take_fault() {
  if (faulted_.as<int>()[0] == 0) return no_fault;
  Fault fault = no_fault;
  copy_async(&fault, fault_.data(), sizeof fault, own_stream());
  clear_fault();
  return fault;
}

void CudaEngine::clear_fault() {
  copy_async(fault_.data(), &no_fault, sizeof no_fault, own_stream());
  synchronize(own_stream());
  faulted_.as<int>()[0] = 0;
}

}  // namespace breakeven::recode
