breakeven_workload_library(segment PRIVATE fmt::fmt PkgConfig::highway PkgConfig::utf8proc)
if(NOT BREAKEVEN_PROGRAM)
  return()
endif()

breakeven_workload_plugin(segment
  SOURCES bench/peers/$<IF:$<BOOL:${BREAKEVEN_HAS_DARTS}>,darts_peer.cpp,darts_peer_absent.cpp>
  PRIVATE PkgConfig::utf8proc)
if(BREAKEVEN_HAS_DARTS)
  target_include_directories(breakeven_segment_plugin SYSTEM PRIVATE "${DARTS_INCLUDE_DIR}")
endif()
