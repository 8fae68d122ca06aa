// Stands in for pugixml_peer.cpp in a build without pugixml.
#include "impls/xml/bench/instance.hpp"

namespace breakeven::xml {

std::string pugixml_obstacle() {
  return "this build has no pugixml: install libpugixml-dev, and run cmake --preset default";
}
std::unique_ptr<Engine> make_pugixml_engine() { throw InputError(pugixml_obstacle()); }

}  // namespace breakeven::xml
