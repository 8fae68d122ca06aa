#pragma once

#include <functional>

#include "harness/measure/request.hpp"

/// Cases of the mpi backend. The harness starts mpirun, and speaks the protocol for outside processes with the ranks.
/// It does not link MPI itself: what runs within a rank is in harness/mpi/ranks.hpp.
namespace breakeven {

/// A counter that an mpi case on GPUs reports: the ranks that work on a GPU, over the number of those GPUs.
inline constexpr const char* ranks_a_gpu_counter = "ranks_a_gpu";

/// A counter of a command on ranks: the most bytes that one of them has sent.
inline constexpr const char* rank_bytes_counter = "rank_bytes_sent";

/// The axes `ranks`, for their number, `ranks_on`, for whether they work on GPUs, and for commands `scaling`.
std::vector<Axis> rank_axes();

/// How often a command is given its input, which must be its first argument: with `scaling=weak`, once for each rank.
inline std::size_t copies_of(const Case& c) {
  return c.values.contains("scaling") && c.word("scaling") == "weak" ? c.count("ranks") : 1;
}

/// Makes a variant run under mpirun, with as many ranks as `count` says. `absence` is why this build has no MPI.
Variant on_ranks(Variant variant, const std::function<std::size_t(const Case&)>& count, const std::string& absence);

inline bool needs_gpu(const Case& c) {
  return c.backend() == Backend::cuda || (c.values.contains("ranks_on") && c.word("ranks_on") == "gpu");
}

/// The body of the command `rank`: reads the request, and hands it to the workload's run_rank.
void serve_rank_request(const Workloads& workloads, const std::filesystem::path& request_file);

}  // namespace breakeven
