breakeven_workload_library(xml PRIVATE fmt::fmt PkgConfig::highway PkgConfig::utf8proc)

if(MPI_FOUND)
  set(world SOURCES mpi/world.cpp PRIVATE MPI::MPI_CXX)
else()
  set(world SOURCES mpi/absent.cpp)
endif()
breakeven_library(xml_cluster SOURCES mpi/paper.cpp mpi/placement.cpp mpi/tuned.cpp ${world} HEADERS cluster.hpp PUBLIC breakeven::xml)

breakeven_workload_plugin(xml
  SOURCES bench/peers/expat_peer.cpp bench/peers/$<IF:$<BOOL:${pugixml_FOUND}>,pugixml_peer.cpp,pugixml_peer_absent.cpp>
  PUBLIC breakeven::xml_cluster
  PRIVATE EXPAT::EXPAT $<TARGET_NAME_IF_EXISTS:pugixml::pugixml>)
