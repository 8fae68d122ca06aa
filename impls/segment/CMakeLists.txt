breakeven_workload_library(segment PRIVATE fmt::fmt PkgConfig::highway PkgConfig::utf8proc)
if(NOT BREAKEVEN_PROGRAM)
  return()
endif()

find_path(DARTS_INCLUDE_DIR darts.h)
if(DARTS_INCLUDE_DIR)
  # A compiler with a system root of its own, such as conda's, cannot use what lies in /usr/include.
  include(CheckIncludeFileCXX)
  set(CMAKE_REQUIRED_INCLUDES "${DARTS_INCLUDE_DIR}")
  check_include_file_cxx(darts.h BREAKEVEN_HAS_DARTS)
endif()
breakeven_workload_plugin(segment
  SOURCES bench/peers/$<IF:$<BOOL:${BREAKEVEN_HAS_DARTS}>,darts_peer.cpp,darts_peer_absent.cpp>
  PRIVATE PkgConfig::utf8proc)
if(BREAKEVEN_HAS_DARTS)
  target_include_directories(breakeven_segment_plugin SYSTEM PRIVATE "${DARTS_INCLUDE_DIR}")
endif()
