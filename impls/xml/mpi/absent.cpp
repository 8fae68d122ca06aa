// Stands in for world.cpp in a build without MPI, where no World can be made.
#include <cstdlib>

#include "harness/runtime/error.hpp"
#include "impls/xml/mpi_world.hpp"

namespace breakeven::xml {

World::World() { throw InputError(absence()); }
void World::finalize() {}
std::string World::absence() {
  return "this build has no MPI: install libopenmpi-dev and openmpi-bin, and run cmake --preset default";
}
void World::send(int /*to*/, std::string_view /*message*/) const {}
std::pair<int, std::string> World::receive(int /*from*/) const { return {}; }
Names World::exchange(std::string_view /*message*/) const { return {}; }
void World::barrier() const {}
void World::abort(int /*exit_code*/) const { std::abort(); }

}  // namespace breakeven::xml
