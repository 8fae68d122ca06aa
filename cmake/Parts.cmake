# Finds what the parts link. The program needs everything. Without it, a part whose dependencies are missing is left out.
include(Dependencies)

if(BREAKEVEN_PROGRAM)
  breakeven_find_dependencies(REQUIRED)
  find_package(BZip2 REQUIRED)
  find_package(CURL REQUIRED)
  find_package(EXPAT 2.4 REQUIRED) # the first to cap the growth of entities
  find_package(Iconv REQUIRED)
  find_package(LibArchive REQUIRED)
  find_package(LibLZMA REQUIRED)
  pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd>=1.4)
  find_package(pugixml QUIET)
  find_path(DARTS_INCLUDE_DIR darts.h)
  if(DARTS_INCLUDE_DIR)
    # A compiler with a system root of its own, such as conda's, cannot use what lies in /usr/include.
    include(CheckIncludeFileCXX)
    set(CMAKE_REQUIRED_INCLUDES "${DARTS_INCLUDE_DIR}")
    check_include_file_cxx(darts.h BREAKEVEN_HAS_DARTS)
    unset(CMAKE_REQUIRED_INCLUDES)
  endif()
  if(BREAKEVEN_HAS_DARTS)
    file(STRINGS "${DARTS_INCLUDE_DIR}/darts.h" darts_definition REGEX "define DARTS_VERSION")
    string(REGEX MATCH "[0-9.]+" darts_VERSION "${darts_definition}")
  endif()
else()
  breakeven_find_dependencies(QUIET)
endif()

# For run.json. A library that was not found has no version, and is dropped.
set(BREAKEVEN_LIBRARY_VERSIONS
  "benchmark=${benchmark_VERSION}" "boost=${Boost_VERSION}" "cli11=${CLI11_VERSION}" "fmt=${fmt_VERSION}"
  "bzip2=${BZIP2_VERSION_STRING}" "highway=${highway_VERSION}" "libarchive=${LibArchive_VERSION}" "nlohmann_json=${nlohmann_json_VERSION}"
  "openmp=${OpenMP_CXX_VERSION}" "tomlplusplus=${tomlplusplus_VERSION}" "utf8proc=${utf8proc_VERSION}"
  "xxhash=${xxhash_VERSION}" "expat=${EXPAT_VERSION_STRING}" "mpi_standard=${MPI_CXX_VERSION}"
  "pugixml=${pugixml_VERSION}" "darts=${darts_VERSION}")
list(FILTER BREAKEVEN_LIBRARY_VERSIONS EXCLUDE REGEX "=$")
