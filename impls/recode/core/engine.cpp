#include "impls/recode/recode.hpp"

#include <fmt/format.h>

#include "harness/runtime/system.hpp"
#include "impls/recode/core/backends.hpp"
#include "impls/recode/core/phases.hpp"

namespace breakeven::recode {
namespace {

std::string describe(Fault fault, std::size_t map_entries) {
  const std::uint64_t position = position_of(fault);
  if (fault == outside_map(position)) {
    return fmt::format("the reference at position {} is out of range: the map has {} entries", position, map_entries);
  }
  return fmt::format("the reference at position {} maps to a value too large for the output's width", position);
}

class HostEngine final : public Engine {
 public:
  explicit HostEngine(const Options& options) : options_(options) {
    if (options_.threads <= 0) options_.threads = usable_threads();
  }

  void set_map(Map map) override { map_ = map; }

 private:
  std::size_t map_entries() const override { return map_.size(); }

  Fault run(Source source, Destination destination) override {
    const Phase phase(phases::process);
    const bool parallel = options_.backend == Backend::omp;
    if (options_.method == Method::paper) {
      return parallel ? plain_parallel_loop(source, destination, map_, options_.threads)
                      : plain_loop(source, destination, map_);
    }
    const SimdPlan plan = plan_simd(source, destination, map_, options_);
    return parallel ? simd_parallel_loop(source, destination, map_, plan, options_.threads)
                    : simd_loop(source, destination, map_, plan);
  }

  Options options_;
  Map map_;
};

}  // namespace

ReferenceError::ReferenceError(Fault fault, std::size_t map_entries)
    : InputError(describe(fault, map_entries)), position_(position_of(fault)) {}

bool Engine::accept(Source source, Destination destination, std::uint64_t first_position) const {
  for (const int bits : {source.bits, destination.bits}) {
    if (bits < 1 || bits > 32) throw InputError(fmt::format("a reference has 1 to 32 bits, not {}", bits));
  }
  if (source.size != destination.size) {
    throw InputError(fmt::format("the source has {} references and the destination {}", source.size, destination.size));
  }
  const std::less<const std::uint32_t*> before;
  const bool overlap = before(source.words, destination.words + destination.word_count()) &&
                       before(destination.words, source.words + source.word_count());
  if (overlap && (source.words != destination.words || source.bits != destination.bits)) {
    throw InputError("the source and the destination overlap, and are not the same column at the same width");
  }
  if (source.size > 0 && map_entries() == 0) throw ReferenceError(outside_map(first_position), 0);
  return source.size > 0;
}

void Engine::recode(Source source, Destination destination, std::uint64_t first_position) {
  if (!accept(source, destination, first_position)) return;
  const Fault fault = run(source, destination);
  if (fault != no_fault) throw ReferenceError(shifted(fault, first_position), map_entries());
}

std::unique_ptr<Engine> make_engine(const Options& options) {
  if (options.backend == Backend::mpi) throw InputError("recode has no mpi backend");
  if (options.backend == Backend::cuda) return make_device_engine(options);
  return std::make_unique<HostEngine>(options);
}

std::unique_ptr<DeviceEngine> make_device_engine(const Options& options) {
  return options.method == Method::paper ? make_cuda_paper(options) : make_cuda_tuned(options);
}

}  // namespace breakeven::recode
