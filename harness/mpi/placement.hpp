#pragma once

#include <array>
#include <exception>

#include "harness/mpi/world.hpp"

namespace breakeven {

/// What a rank works on. `automatic` is a GPU where there is a usable one.
enum class RanksOn { automatic, cpu, gpu };
inline constexpr std::array<std::string_view, 3> ranks_on_names{"auto", "cpu", "gpu"};

struct RankPlacement {
  /// Whether this rank has a GPU selected.
  bool has_gpu = false;
  /// Counts for the whole World: its hosts, the GPUs that it uses, and the ranks that use one.
  int hosts = 0;
  int gpus = 0;
  int gpu_ranks = 0;
};

/// Selects a GPU for each rank that asks for one. The ranks of a host take its GPUs in turn, starting with
/// `first_device`. All ranks call it, each with its own `ranks_on`. Throws an InputError on a rank that demands a GPU
/// and cannot have one, or whose host has GPUs but no `first_device`; the caller must then abort the World. If
/// `refusal` is given, it gets that error instead, and all ranks return.
RankPlacement share_out_gpus(const World& world, RanksOn ranks_on, int first_device,
                             std::exception_ptr* refusal = nullptr);

}  // namespace breakeven
