// Stands in for the CUDA sources in a build without the CUDA toolkit.
#include "harness/runtime/gpu.hpp"
#include "impls/xml/core/backends.hpp"
#include "impls/xml/core/paper/tags.hpp"
#include "impls/xml/xml.hpp"

namespace breakeven::xml {

std::unique_ptr<TagParser> make_cuda_tag_parser(unsigned /*gpu_threads*/) { throw InputError(gpu::select(0)); }
std::unique_ptr<Scanner> make_cuda_scanner(const Options& /*options*/) { throw InputError(gpu::select(0)); }
std::unique_ptr<DeviceParser> make_device_parser(const Options& /*options*/) { throw InputError(gpu::select(0)); }
std::optional<Summary> count_on_gpu(const DeviceFeed& /*feed*/, const Options& /*options*/) {
  throw InputError(gpu::select(0));
}
bool thin_on_gpu(const DeviceFeed& /*feed*/, const Options& /*options*/, const Names& /*wanted*/,
                 const Take& /*take*/) {
  throw InputError(gpu::select(0));
}
Tree download(const DeviceTree& /*tree*/, StreamHandle /*stream*/) { throw InputError(gpu::select(0)); }

}  // namespace breakeven::xml
