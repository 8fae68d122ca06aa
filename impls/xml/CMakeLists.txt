breakeven_workload_library(xml PRIVATE fmt::fmt PkgConfig::highway PkgConfig::utf8proc)
breakeven_library(xml_cluster FOLDERS mpi HEADERS cluster.hpp PUBLIC breakeven::mpi breakeven::xml)

breakeven_workload_plugin(xml
  SOURCES bench/peers/expat_peer.cpp bench/peers/$<IF:$<BOOL:${pugixml_FOUND}>,pugixml_peer.cpp,pugixml_peer_absent.cpp>
  PUBLIC breakeven::xml_cluster
  PRIVATE breakeven::ranks EXPAT::EXPAT $<TARGET_NAME_IF_EXISTS:pugixml::pugixml>)
