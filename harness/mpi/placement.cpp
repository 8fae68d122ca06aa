#include "harness/mpi/placement.hpp"

#include <algorithm>
#include <set>

#include "harness/mpi/message.hpp"
#include "harness/runtime/error.hpp"
#include "harness/runtime/gpu.hpp"

namespace breakeven {
namespace {

/// Returns the PCI address of the GPU that this rank has selected, or an empty string if it has none.
std::string select_own_gpu(const World& world, RanksOn ranks_on, int first_device) {
  const int devices = ranks_on == RanksOn::cpu ? 0 : gpu::count();
  // A rank's turn is the number of lower ranks on its host that also want a GPU.
  const std::string wish = pack(world.host(), devices > 0);
  const std::vector<std::string> wishes = world.exchange(wish);
  const auto turn = static_cast<int>(std::count(wishes.begin(), wishes.begin() + world.rank(), wish));
  if (devices == 0 && ranks_on != RanksOn::gpu) return "";

  const bool has_first_device = first_device < devices;
  const std::string obstacle = gpu::select(has_first_device ? (first_device + turn) % devices : first_device);
  if (obstacle.empty()) return gpu::properties().pci_address;
  if (ranks_on == RanksOn::gpu || !has_first_device) throw InputError(obstacle);
  return "";
}

}  // namespace

RankPlacement share_out_gpus(const World& world, RanksOn ranks_on, int first_device, std::exception_ptr* refusal) {
  std::string own_gpu;
  try {
    own_gpu = select_own_gpu(world, ranks_on, first_device);
  } catch (const InputError&) {
    if (refusal == nullptr) throw;
    *refusal = std::current_exception();
  }
  std::set<int> hosts;
  std::set<std::pair<int, std::string>> gpus;
  int gpu_ranks = 0;
  for (const std::string& message : world.exchange(pack(world.host(), own_gpu))) {
    int host = 0;
    std::string address;
    unpack(message, host, address);
    hosts.insert(host);
    if (address.empty()) continue;
    gpus.emplace(host, address);
    ++gpu_ranks;
  }
  return {!own_gpu.empty(), static_cast<int>(hosts.size()), static_cast<int>(gpus.size()), gpu_ranks};
}

}  // namespace breakeven
