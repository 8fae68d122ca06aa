#include "impls/segment/segment.hpp"

#include "harness/runtime/error.hpp"
#include "impls/segment/core/backends.hpp"
#include "impls/segment/paper_engine.hpp"

namespace breakeven::segment {

std::unique_ptr<Engine> make_engine(const Dictionary& dictionary, const Options& options) {
  if (options.backend == Backend::mpi) throw InputError("segment has no mpi backend");
  if (options.method == Method::paper) return std::make_unique<PaperEngine>(dictionary, options);
  if (options.backend == Backend::cuda) return make_device_engine(dictionary, options);
  return make_cpu_tuned(dictionary, options);
}

}  // namespace breakeven::segment
