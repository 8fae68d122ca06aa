// How the tuned variant moves host columns. Pinned ones are read and written by the kernel itself, or streamed by the
// copy engines. Pageable ones are staged by several host threads, as one cannot keep up with the bus.
#include <algorithm>
#include <array>
#include <limits>
#include <optional>

#include "harness/runtime/parallel.hpp"
#include "impls/recode/core/backends.hpp"
#include "impls/recode/cuda/engine.hpp"
#include "impls/recode/cuda/tuned_choice.hpp"

namespace breakeven::recode {
namespace {

constexpr std::size_t direct_buffer_bytes = std::size_t{16} << 20;
constexpr int direct_lanes = 3;
constexpr std::size_t staged_buffer_bytes = std::size_t{1} << 20;
constexpr int staged_lanes = 2;
constexpr int most_staging_threads = 16;
constexpr std::size_t least_chunk_bytes = std::size_t{256} << 10;
constexpr std::size_t least_race_bytes = std::size_t{256} << 20;

// Chunks of whole kernel tiles start on a 128-byte line at any width.
constexpr std::size_t chunk_unit = 1024;
constexpr std::size_t chunk_unit_bytes = chunk_unit * sizeof(std::uint32_t);

std::size_t wider_bytes(const Task& task) {
  return std::max(task.source.bytes().size(), task.destination.bytes().size());
}

class TunedEngine final : public CudaEngine {
 public:
  explicit TunedEngine(const Options& options) : options_(options), kernels_(options.lookup) {}

  std::size_t working_bytes() const override {
    const auto bytes_of = [](const auto& pipeline) { return pipeline ? pipeline->working_bytes() : 0; };
    return kernels_.working_bytes() + bytes_of(direct_) + bytes_of(staged_);
  }

 private:
  /// The faster transfer for one shape of task.
  struct RaceResult {
    std::array<std::size_t, 3> shape;
    Transfer winner;
  };

  std::size_t buffer_bytes(bool staged) const {
    if (options_.buffer_bytes == 0) return staged ? staged_buffer_bytes : direct_buffer_bytes;
    return std::max<std::size_t>(1, options_.buffer_bytes / chunk_unit_bytes) * chunk_unit_bytes;
  }

  StagedPipeline& pipeline(bool staged) {
    std::optional<StagedPipeline>& slot = staged ? staged_ : direct_;
    if (slot) return *slot;
    const std::size_t bytes = buffer_bytes(staged);
    const int lanes = options_.streams > 0 ? options_.streams : staged ? staged_lanes : direct_lanes;
    const int threads = options_.threads > 0 ? options_.threads : std::min(usable_threads(), most_staging_threads);
    return slot.emplace(StagedPipeline::Shape{bytes, bytes, 2 * bytes, lanes, staged ? threads : 1}, pipeline_labels);
  }

  void upload_map(std::span<const std::byte> map, std::byte* device_map) override {
    const std::size_t bytes = buffer_bytes(true);
    if (map.size() <= bytes || pinned_address(map) != nullptr) return CudaEngine::upload_map(map, device_map);
    const Phase phase(phases::copy_map);
    const auto piece = [&](std::size_t i) { return map.subspan(i * bytes, std::min(bytes, map.size() - i * bytes)); };
    pipeline(true).run({.chunks = divide_up(map.size(), bytes),
                        .stage_input = true,
                        .stage_output = false,
                        .locate =
                            [&](std::size_t i) {
                              return StagedPipeline::Chunk{piece(i), {}};
                            },
                        .process =
                            [&](std::size_t i, std::byte* device, cudaStream_t stream) {
                              copy_async(device_map + i * bytes, device, piece(i).size(), stream);
                              return device;
                            }});
  }

  void launch_resident(const Task& task, cudaStream_t stream) override { kernels_.launch_resident(task, stream); }

  Fault run_from_host(Source source, Destination destination) override {
    const Task task = task_for(source, destination);
    const bool stage_input = pinned_address(source.bytes()) == nullptr;
    const bool stage_output = pinned_address(destination.bytes()) == nullptr;
    if (stage_input || stage_output) {
      stream(task, stage_input, stage_output);
    } else if (options_.transfer == Transfer::automatic) {
      run_faster(task);
    } else {
      run_pinned(task, options_.transfer);
    }
    return take_fault();
  }

  void stream(const Task& task, bool stage_input, bool stage_output) {
    const bool staged = stage_input || stage_output;
    const std::size_t capacity = buffer_bytes(staged);
    // Nothing overlaps the first upload or the last download, so a short column gets smaller chunks.
    const std::size_t bytes =
        options_.buffer_bytes > 0 ? capacity : std::clamp(wider_bytes(task) / 32, least_chunk_bytes, capacity);
    const std::size_t unit_words = packed_words(chunk_unit, std::max(task.source.bits, task.destination.bits));
    const std::size_t chunk_size = bytes / sizeof(std::uint32_t) / unit_words * chunk_unit;
    stream_through(pipeline(staged), task, {chunk_size, capacity, stage_input, stage_output},
                   [this](const Task& chunk, cudaStream_t lane) { kernels_.launch_chunk(chunk, lane); });
  }

  void run_pinned(Task task, Transfer transfer) {
    if (transfer == Transfer::stream) return stream(task, false, false);
    task.source = task.source.at(pinned_address(task.source.bytes()));
    task.destination = task.destination.at(pinned_address(task.destination.bytes()));
    device_phase(phases::process, own_stream(), 0, [&] { kernels_.launch_zero_copy(task, own_stream()); });
    synchronize(own_stream());
  }

  /// Which way is faster depends on the host's chipset. The race is run on the first half of real work, and once.
  void run_faster(const Task& task) {
    if (wider_bytes(task) < least_race_bytes) return run_pinned(task, Transfer::zero_copy);
    const std::array<std::size_t, 3> shape{static_cast<std::size_t>(task.source.bits),
                                           static_cast<std::size_t>(task.destination.bits), task.map_bytes()};
    if (race_ && race_->shape == shape) return run_pinned(task, race_->winner);

    const std::size_t heat = task.source.size / 8 / chunk_unit * chunk_unit;
    std::size_t first = 0;
    double best = std::numeric_limits<double>::infinity();
    // Each runs twice, as its first heat also loads kernels and allocates buffers.
    for (const Transfer transfer : {Transfer::stream, Transfer::zero_copy, Transfer::stream, Transfer::zero_copy}) {
      const double start = now_seconds();
      run_pinned(task.slice(first, heat), transfer);
      if (const double seconds = now_seconds() - start; seconds < best) {
        best = seconds;
        race_ = {shape, transfer};
      }
      first += heat;
    }
    run_pinned(task.from(first), race_->winner);
  }

  Options options_;
  KernelChoice kernels_;
  std::optional<StagedPipeline> direct_;
  std::optional<StagedPipeline> staged_;
  std::optional<RaceResult> race_;
};

}  // namespace

std::unique_ptr<DeviceEngine> make_cuda_tuned(const Options& options) { return std::make_unique<TunedEngine>(options); }

}  // namespace breakeven::recode
