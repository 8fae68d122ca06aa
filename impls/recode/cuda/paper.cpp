// The post's pipeline: one host thread, three small buffers, and four things at once. The CPU fills a pinned buffer,
// one copy engine uploads, the kernel works in place, and the other copy engine writes into the pinned destination.
#include <algorithm>
#include <optional>

#include "impls/recode/core/backends.hpp"
#include "impls/recode/cuda/engine.hpp"

namespace breakeven::recode {
namespace {

constexpr std::size_t post_buffer_bytes = std::size_t{128} << 10;
constexpr int post_buffers = 3;

void require_unpacked(Source source, Destination destination) {
  if (source.bits != 32 || destination.bits != 32) {
    throw InputError("the paper's CUDA variant takes 32-bit references only");
  }
}

class PaperEngine final : public CudaEngine {
 public:
  explicit PaperEngine(const Options& options) : options_(options) {}

  std::size_t working_bytes() const override { return pipeline_ ? pipeline_->working_bytes() : 0; }

 private:
  void launch_resident(const Task& task, cudaStream_t stream) override {
    require_unpacked(task.source, task.destination);
    launch_scalar(task, stream);
  }

  Fault run_from_host(Source source, Destination destination) override {
    require_unpacked(source, destination);
    const std::size_t asked = options_.buffer_bytes > 0 ? options_.buffer_bytes : post_buffer_bytes;
    const std::size_t chunk_size = std::max<std::size_t>(1, asked / sizeof(std::uint32_t) / group_size) * group_size;
    if (!pipeline_) {
      const std::size_t bytes = chunk_size * sizeof(std::uint32_t);
      const int lanes = options_.streams > 0 ? options_.streams : post_buffers;
      pipeline_.emplace(StagedPipeline::Shape{bytes, bytes, bytes, lanes, 1}, pipeline_labels);
    }
    // A pageable destination needs the fifth step that the post avoids.
    const Streaming streaming{.chunk_size = chunk_size,
                              .output_offset = 0,
                              .stage_input = options_.stage_input || pinned_address(source.bytes()) == nullptr,
                              .stage_output = pinned_address(destination.bytes()) == nullptr};
    stream_through(*pipeline_, task_for(source, destination), streaming,
                   options_.transfer_only ? nullptr : launch_scalar);
    return take_fault();
  }

  Options options_;
  std::optional<StagedPipeline> pipeline_;
};

}  // namespace

std::unique_ptr<DeviceEngine> make_cuda_paper(const Options& options) { return std::make_unique<PaperEngine>(options); }

}  // namespace breakeven::recode
