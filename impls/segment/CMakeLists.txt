breakeven_workload_library(segment PRIVATE fmt::fmt PkgConfig::highway PkgConfig::utf8proc)
breakeven_library(segment_cluster FOLDERS mpi HEADERS cluster.hpp PUBLIC breakeven::mpi breakeven::segment)
if(NOT BREAKEVEN_PROGRAM)
  return()
endif()

breakeven_workload_plugin(segment
  SOURCES bench/peers/$<IF:$<BOOL:${BREAKEVEN_HAS_DARTS}>,darts_peer.cpp,darts_peer_absent.cpp>
  PUBLIC breakeven::segment_cluster
  PRIVATE PkgConfig::utf8proc)
if(BREAKEVEN_HAS_DARTS)
  target_include_directories(breakeven_segment_plugin SYSTEM PRIVATE "${DARTS_INCLUDE_DIR}")
endif()
