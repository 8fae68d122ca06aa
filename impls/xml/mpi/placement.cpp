#include <set>

#include "harness/runtime/gpu.hpp"
#include "impls/xml/cluster.hpp"
#include "impls/xml/mpi/message.hpp"

namespace breakeven::xml {

Placement share_out_gpus(const World& world, RanksOn ranks_on, int first_device) {
  const int devices = ranks_on == RanksOn::cpu ? 0 : gpu::count();
  const std::string seat = pack(world.host(), devices > 0);
  const Names seats = world.exchange(seat);
  const auto turn = static_cast<int>(std::count(seats.begin(), seats.begin() + world.rank(), seat));
  std::string gpu;
  if (devices > 0 || ranks_on == RanksOn::gpu) {
    const std::string obstacle = gpu::select(first_device < devices ? (first_device + turn) % devices : first_device);
    if (!obstacle.empty() && (ranks_on == RanksOn::gpu || first_device >= devices)) throw InputError(obstacle);
    if (obstacle.empty()) gpu = gpu::properties().pci_address;
  }

  Placement placement{.has_gpu = !gpu.empty()};
  std::set<int> hosts;
  std::set<std::string> gpus;
  for (const std::string& message : world.exchange(pack(world.host()) + gpu)) {
    int host = 0;
    const bool has_gpu = !unpack(message, host).empty();
    hosts.insert(host);
    if (has_gpu) gpus.insert(message);
    placement.gpu_ranks += static_cast<int>(has_gpu);
  }
  placement.hosts = static_cast<int>(hosts.size());
  placement.gpus = static_cast<int>(gpus.size());
  return placement;
}

}  // namespace breakeven::xml
