// The paper's Figure 9: a task's tags go to the GPU, a thread parses a tag, and the results come back.
#include <cstring>

#include "harness/runtime/cuda/scopes.hpp"
#include "harness/runtime/device_array.hpp"
#include "harness/runtime/kernel.cuh"
#include "impls/xml/core/paper/tags.hpp"
#include "impls/xml/core/phases.hpp"

namespace breakeven::xml {
namespace {

constexpr unsigned block_threads = 128;

/// `place` is where the tag's bytes lie in the upload. Divided by shortest_attribute, it is also where its attributes
/// go, which leaves room for as many as the tag can hold.
struct PackedTag {
  Location location;
  std::uint64_t place;
};

__global__ void parse_tags(const PackedTag* tags, std::size_t count, const char* bytes, unsigned threads,
                           TagDetail* details, Attribute* attributes) {
  if (thread_index() >= threads) return;
  for (std::size_t i = thread_index(); i < count; i += threads) {
    Attribute* own = attributes + tags[i].place / shortest_attribute;
    details[i] = parse_tag(bytes + tags[i].place, tags[i].location,
                           [&](std::uint32_t index, const Attribute& attribute) { own[index] = attribute; });
  }
}

/// A buffer in pinned memory, and one of the same size on the GPU.
struct MirroredBuffer {
  HostArray<char> host;
  DeviceArray<char> device;

  void reserve(std::size_t bytes, cudaStream_t stream) {
    if (bytes <= host.size()) return;
    host.resize(bytes + bytes / 2);
    host.pin();
    device.fill(host.size(), 0, stream);
  }
};

class CudaTagParser final : public TagParser {
 public:
  explicit CudaTagParser(unsigned threads) : threads_(threads) {}

  Details parse(const Piece& text, std::span<const Location> task, std::size_t number) override {
    const Phase phase(phases::tags, number);
    const cudaStream_t stream = stream_.get();
    const DeviceScope scope(device_);
    const DrainOnException drain(std::array{stream});
    std::size_t tag_bytes = 0;
    for (const Location& tag : task) tag_bytes += tag.size;
    const std::size_t text_start = task.size() * sizeof(PackedTag);
    const std::size_t attributes_start = task.size() * sizeof(TagDetail);
    const std::size_t output_bytes = attributes_start + tag_bytes / shortest_attribute * sizeof(Attribute);
    input_.reserve(text_start + tag_bytes, stream);
    output_.reserve(output_bytes, stream);

    auto* packed = reinterpret_cast<PackedTag*>(input_.host.data());
    for (std::size_t i = 0, place = 0; i < task.size(); place += task[i++].size) {
      packed[i] = {task[i], place};
      std::memcpy(&input_.host[text_start + place], &text.text[task[i].offset - text.offset], task[i].size);
    }
    char* input = input_.device.data();
    char* output = output_.device.data();
    copy_async(input, input_.host.data(), text_start + tag_bytes, stream);
    device_phase(phases::tags, stream, number, [&] {
      launch("parse_tags", parse_tags, threads_for(threads_, std::min(threads_, block_threads)), stream,
             reinterpret_cast<const PackedTag*>(input), task.size(), input + text_start, threads_,
             reinterpret_cast<TagDetail*>(output), reinterpret_cast<Attribute*>(output + attributes_start));
    });
    copy_async(output_.host.data(), output, output_bytes, stream);
    synchronize(stream);

    const auto* tags = reinterpret_cast<const TagDetail*>(output_.host.data());
    const auto* attributes = reinterpret_cast<const Attribute*>(output_.host.data() + attributes_start);
    Details details{{tags, tags + task.size()}};
    for (std::size_t i = 0; i < task.size(); ++i) {
      const Attribute* own = attributes + packed[i].place / shortest_attribute;
      details.attributes.insert(details.attributes.end(), own, own + tags[i].attribute_count);
    }
    return details;
  }

 private:
  int device_ = current_device();
  unsigned threads_;
  Stream stream_;
  MirroredBuffer input_;
  MirroredBuffer output_;
};

}  // namespace

std::unique_ptr<TagParser> make_cuda_tag_parser(unsigned gpu_threads) {
  return std::make_unique<CudaTagParser>(gpu_threads);
}

}  // namespace breakeven::xml
