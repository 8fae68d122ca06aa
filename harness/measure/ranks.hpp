#pragma once

#include <functional>

#include "harness/measure/request.hpp"

/// Cases of the mpi backend. The harness starts mpirun and speaks the protocol for outside processes; the workload
/// alone links MPI.
namespace breakeven {

/// `ranks`, and `ranks_on`: whether they work on GPUs.
std::vector<Axis> rank_axes();

/// Makes a variant run under mpirun, with as many ranks as `count` says. `absence` is why this build has no MPI.
Variant on_ranks(Variant variant, const std::function<std::size_t(const Case&)>& count, const std::string& absence);

inline bool needs_gpu(const Case& c) {
  return c.backend() == Backend::cuda || (c.values.contains("ranks_on") && c.word("ranks_on") == "gpu");
}

void serve_rank_request(const Workloads& workloads, const std::filesystem::path& request_file);

}  // namespace breakeven
