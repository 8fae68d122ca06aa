#pragma once

#include "harness/runtime/system.hpp"
#include "impls/segment/segment.hpp"

namespace breakeven::segment {

inline int threads_of(const Options& options) {
  return options.backend == Backend::seq ? 1 : options.threads > 0 ? options.threads : usable_threads();
}

std::unique_ptr<Engine> make_cpu_tuned(const Dictionary& dictionary, const Options& options);

}  // namespace breakeven::segment
