#pragma once

#include <functional>

#include "harness/measure/workload.hpp"
#include "harness/runtime/phase.hpp"

/// Cases of the mpi backend. The harness starts mpirun and speaks the protocol for outside processes; the workload
/// alone links MPI.
namespace breakeven {

/// `ranks`, and `ranks_on`: whether they work on GPUs.
std::vector<Axis> rank_axes();

/// Makes a variant run under mpirun, with as many ranks as `count` says. `absence` is why this build has no MPI.
Variant on_ranks(Variant variant, const std::function<std::size_t(const Case&)>& count, const std::string& absence);

inline bool needs_gpu(const Case& c) { return c.backend() == Backend::cuda || c.word("ranks_on") == "gpu"; }

/// What the harness asks of each rank.
struct RankRequest {
  Case c;
  std::filesystem::path folder;
  std::filesystem::path output;
  std::filesystem::path response;
  std::size_t min_repetitions;
  std::size_t max_repetitions;
  double budget;
  int device;

  /// One rank decides for all, or they would wait for each other for ever.
  bool wants_more(std::size_t repetitions, double seconds_spent) const {
    return repetitions < min_repetitions || (repetitions < max_repetitions && seconds_spent < budget);
  }

  /// From one rank.
  void respond(const std::vector<double>& seconds, const std::map<std::string, double>& counters,
               const std::vector<PhaseTime>& phases, const std::string& note) const;
};

void serve_rank_request(const Workloads& workloads, const std::filesystem::path& request_file);

}  // namespace breakeven
