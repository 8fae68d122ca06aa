# Decides what is built. On its own the project needs everything; inside another, only what the harness links.
include(Dependencies)

breakeven_find_needs(harness REQUIRED)
set(BREAKEVEN_BUILT_WORKLOADS "")
foreach(workload IN LISTS BREAKEVEN_WORKLOADS)
  if(BREAKEVEN_PROGRAM)
    breakeven_find_needs(${workload} REQUIRED)
  else()
    breakeven_find_needs(${workload} QUIET)
  endif()
  if(BREAKEVEN_MISSING)
    message(STATUS "Leaving out breakeven::${workload}, which needs ${BREAKEVEN_MISSING}")
  else()
    list(APPEND BREAKEVEN_BUILT_WORKLOADS ${workload})
  endif()
endforeach()
breakeven_find_mpi()
if(BREAKEVEN_PROGRAM)
  breakeven_find_needs(program REQUIRED)
  find_package(pugixml QUIET)
endif()

# For run.json. A library that was not found has no version, and is dropped.
set(BREAKEVEN_LIBRARY_VERSIONS
  "benchmark=${benchmark_VERSION}" "boost=${Boost_VERSION}" "cli11=${CLI11_VERSION}" "fmt=${fmt_VERSION}"
  "highway=${highway_VERSION}" "libarchive=${LibArchive_VERSION}" "nlohmann_json=${nlohmann_json_VERSION}"
  "openmp=${OpenMP_CXX_VERSION}" "tomlplusplus=${tomlplusplus_VERSION}" "utf8proc=${utf8proc_VERSION}"
  "xxhash=${xxhash_VERSION}" "expat=${EXPAT_VERSION_STRING}" "mpi_standard=${MPI_CXX_VERSION}"
  "pugixml=${pugixml_VERSION}")
list(FILTER BREAKEVEN_LIBRARY_VERSIONS EXCLUDE REGEX "=$")
