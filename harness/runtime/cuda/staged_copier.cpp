#include "harness/runtime/cuda/staged_copier.hpp"

#include "harness/runtime/parallel.hpp"

namespace breakeven {
namespace {

constexpr std::size_t copied_chunk_bytes = std::size_t{1} << 20;
constexpr int copying_lanes = 2;

StagedPipeline& made(std::optional<StagedPipeline>& pipeline, const StagedPipeline::Shape& shape,
                     const StagedPipeline::Labels& labels) {
  return pipeline ? *pipeline : pipeline.emplace(shape, labels);
}

template <class Byte>
std::span<Byte> chunk_of(Byte* all, std::size_t bytes, std::size_t index) {
  const std::size_t first = index * copied_chunk_bytes;
  return {all + first, std::min(bytes - first, copied_chunk_bytes)};
}

}  // namespace

void StagedCopier::download(void* to, const void* from, std::size_t bytes, cudaStream_t stream) {
  const auto locate = [&](std::size_t index) {
    return StagedPipeline::Chunk{.output = chunk_of(static_cast<std::byte*>(to), bytes, index)};
  };
  const auto find_on_gpu = [&](std::size_t index, std::byte* /*lane*/, cudaStream_t /*lane_stream*/) {
    return chunk_of(static_cast<const std::byte*>(from), bytes, index).data();
  };
  synchronize(stream);
  made(downloads_, {.output_bytes = copied_chunk_bytes, .lanes = copying_lanes, .threads = threads_}, labels_)
      .run({.chunks = divide_up(bytes, copied_chunk_bytes),
            .stage_input = false,
            .stage_output = true,
            .locate = locate,
            .process = find_on_gpu});
}

void StagedCopier::upload(void* to, const void* from, std::size_t bytes, cudaStream_t stream) {
  const auto locate = [&](std::size_t index) {
    return StagedPipeline::Chunk{.input = chunk_of(static_cast<const std::byte*>(from), bytes, index)};
  };
  const auto put_in_place = [&](std::size_t index, std::byte* lane, cudaStream_t lane_stream) -> const std::byte* {
    const std::span place = chunk_of(static_cast<std::byte*>(to), bytes, index);
    copy_async(place.data(), lane, place.size(), lane_stream);
    return nullptr;
  };
  synchronize(stream);
  made(uploads_,
       {.input_bytes = copied_chunk_bytes,
        .device_bytes = copied_chunk_bytes,
        .lanes = copying_lanes,
        .threads = threads_},
       labels_)
      .run({.chunks = divide_up(bytes, copied_chunk_bytes),
            .stage_input = true,
            .stage_output = false,
            .locate = locate,
            .process = put_in_place});
}

}  // namespace breakeven
