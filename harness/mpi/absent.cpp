// Stands in for world.cpp in a build without MPI, where no World can be made.
#include <cstdlib>

#include "harness/mpi/world.hpp"
#include "harness/runtime/error.hpp"

namespace breakeven {

World::World() { throw InputError(absence()); }
World::World(int /*communicator*/) : World() {}
void World::leave() const {}
std::string World::absence() {
  return "this build has no MPI: install libopenmpi-dev and openmpi-bin, and build it again (docs/install.md, or for a "
         "wheel docs/python.md)";
}
void World::send(int /*to*/, std::string_view /*message*/) const {}
std::pair<int, std::string> World::receive(int /*from*/) const { return {}; }
std::vector<std::string> World::exchange(std::string_view /*message*/) const { return {}; }
std::vector<std::string> World::deal(std::vector<std::string> messages) const { return messages; }
void World::call_for_stop() const {}
bool World::is_stop_called_for() const { return false; }
void World::accept_stop(int /*caller*/) const {}
void World::barrier() const {}
void World::abort(int /*exit_code*/) const { std::abort(); }

}  // namespace breakeven
