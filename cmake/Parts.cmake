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
  pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
  pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd>=1.4)
  find_package(pugixml QUIET)
else()
  breakeven_find_dependencies(QUIET)
endif()

# For run.json. A library that was not found has no version, and is dropped.
set(BREAKEVEN_LIBRARY_VERSIONS
  "benchmark=${benchmark_VERSION}" "boost=${Boost_VERSION}" "cli11=${CLI11_VERSION}" "fmt=${fmt_VERSION}"
  "highway=${highway_VERSION}" "libarchive=${LibArchive_VERSION}" "nlohmann_json=${nlohmann_json_VERSION}"
  "openmp=${OpenMP_CXX_VERSION}" "tomlplusplus=${tomlplusplus_VERSION}" "utf8proc=${utf8proc_VERSION}"
  "xxhash=${xxhash_VERSION}" "expat=${EXPAT_VERSION_STRING}" "mpi_standard=${MPI_CXX_VERSION}"
  "pugixml=${pugixml_VERSION}")
list(FILTER BREAKEVEN_LIBRARY_VERSIONS EXCLUDE REGEX "=$")
