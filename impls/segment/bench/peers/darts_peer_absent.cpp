// Stands in for darts_peer.cpp in a build without darts.
#include "harness/runtime/error.hpp"
#include "impls/segment/bench/instance.hpp"

namespace breakeven::segment {

std::unique_ptr<Engine> make_darts_engine(const Dictionary& /*dictionary*/) { throw InputError(darts_obstacle()); }

std::string darts_obstacle() {
  return "this build has no darts: install the package darts, and run cmake --preset default";
}

}  // namespace breakeven::segment
